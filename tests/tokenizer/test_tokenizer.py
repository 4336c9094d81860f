import json
import random
import re
import unicodedata
from itertools import pairwise
from pathlib import Path

import pytest

from mbsp.errors import InputError
from mbsp.tokenizer import MAX_SENTENCE_TOKENS, from_words, tokenize, tokenize_many, tokenize_stream

CASES = [json.loads(line) for line in Path(__file__).with_name("hard-cases.jsonl").read_bytes().splitlines()]
PIECES = [
    *"The the I It Mary A b No etc U.S Dr a.m 1 2 42 n't 's cannot said www. http:// x@y Dear".split(),
    *".........,,!?:;()[]\"'“”’-–—/\\*#$&_+<•…。😀🇧🇪\u200d\ufe0f\u20e3\u0301\u00ad\0\ud800\f\r\t\u2029",
    *"vitamin D. Fed Civ Step Inc After kg ~/ -- __ :: ² § · <b> treat- 1. 2.".split(),
    *[" "] * 30,
    *["\n"] * 4,
]


def sentences(batch):
    words = batch.tokens.labels["word"].tolist()
    return [words[start:end] for start, end in pairwise(batch.sentence_bounds)]


def spans(batch, offset=0):
    pairs = [(offset + a, offset + b) for a, b in zip(*map(list, batch.tokens.ints.values()), strict=True)]
    return [pairs[start:end] for start, end in pairwise(batch.sentence_bounds)]


def noise(rng, length, pieces=PIECES):
    return "".join(rng.choices(pieces, k=length))


@pytest.mark.parametrize("case", [case for case in CASES if "sentences" in case], ids=lambda case: case["id"])
def test_hard_cases(case):
    assert sentences(tokenize(case["text"])) == case["sentences"]


# Tokens are separated by spaces and sentences by " | ".
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Im sure thats an IM ive seen", "I m sure that s an IM i ve seen"),
        ("I cannot, and shouldn't've; THEY'RE gonna.", "I can not , and should n't 've ; THEY 'RE gon na ."),
        ("The boys' O'Neill's 'big' '90s.", "The boys ' O'Neill 's ' big ' '90s ."),
        ("‘Stop!’ Maria shouted. ‘Why?’ He left.", "‘ Stop ! ’ Maria shouted . | ‘ Why ? ’ | He left ."),
        ('He said " go . " We went .', 'He said " go . " | We went .'),
        ("Steps:\n1. Open it\n2. Shut it\n3) go", "Steps : | 1. Open it | 2. Shut it | 3) go"),
        ("* eggs\n* milk\n+ tea", "* eggs | * milk | + tea"),
        ("a) red\nb) green", "a) red | b) green"),
        ("A. Red\nB. Green\nC. Blue", "A. Red | B. Green | C. Blue"),
        ("The total rose to\n25. It fell.", "The total rose to 25 . | It fell ."),
        ("The plan\n- if any - failed.", "The plan - if any - failed ."),
        ("Results\nThe pump failed.", "Results | The pump failed ."),
        ("Dear Tom,\nI came.\nBest wishes,\nAnn", "Dear Tom , | I came . | Best wishes , | Ann"),
        ("Title\n=====\nsome text", "Title | ===== | some text"),
        ("one\r\rtwo\u2029three\n \t\nfour\n\ffive", "one | two | three | four five"),
        ("Mail jo.b+x@mail.example.org. Or @jo #now.", "Mail jo.b+x@mail.example.org . | Or @jo #now ."),
        ("See <http://a.org/b_(c)>, a.org/?q=1.", "See < http://a.org/b_(c) > , a.org/?q=1 ."),
        ("It is $1,200.50, €3, US$4 or -5.5%.", "It is $ 1,200.50 , € 3 , US$ 4 or -5.5 % ."),
        ("Nice :-) We won! :D Bye <3", "Nice :-) | We won ! :D | Bye <3"),
        ("🇧🇪🇳🇱1️⃣2️⃣❤️ok", "🇧🇪 🇳🇱 1️⃣ 2️⃣ ❤️ ok"),
        ("Well... maybe… Then no?! ok", "Well ... maybe … | Then no ?! | ok"),
        ("We left the U.S. They stayed.", "We left the U.S. | They stayed ."),
        ("We met there at 9 a.m. Helen left.", "We met there at 9 a.m. | Helen left ."),
        ("We met there at 9 a.m. Monday.", "We met there at 9 a.m. Monday ."),
        ("Say no. No. 5 won. Try plan B. It won.", "Say no . | No. 5 won . | Try plan B . | It won ."),
        ("i came. it rained. dr. li left", "i came . | it rained . | dr. li left"),
        ("It ended.The U.S.-led AT&T used C++.", "It ended . | The U.S.-led AT&T used C++ ."),
        ("It works (see it. Or not) well.[1] Good.", "It works ( see it . Or not ) well . [ 1 ] | Good ."),
        ("cafe\u0301 co\u00adop a\u200bb \u200ec\0d", "cafe\u0301 co\u00adop a b c d"),
        ("Add 2 lbs. of it at 20°C. Stir.", "Add 2 lbs. of it at 20 ° C . | Stir ."),
        ("In Tulsa, Ok., it rained.", "In Tulsa , Ok. , it rained ."),
        ("你好。再见！", "你好 。 | 再见 ！"),
    ],
)  # fmt: skip
def test_rules(text, expected):
    assert " | ".join(map(" ".join, sentences(tokenize(text)))) == expected


@pytest.mark.parametrize("tokenized", [False, True])
def test_every_visible_character_is_in_one_token(tokenized):
    rng = random.Random(0)
    for _ in range(300):
        text = noise(rng, 40) + "".join(chr(rng.randrange(0x11000)) for _ in range(10)) + noise(rng, 5)
        batch = tokenize(text, tokenized=tokenized)
        pairs = [pair for sentence in spans(batch) for pair in sentence]
        assert all(spans(batch))
        assert [text[start:end] for start, end in pairs] == batch.tokens.labels["word"].tolist()
        assert all(
            start < end and not re.search(r"(?<![-\xad\s\0])\s", text[start:end]) for start, end in pairs
        )
        for (_, end), (start, _) in pairwise([(0, 0), *pairs, (len(text), 0)]):
            assert end <= start
            assert all(unicodedata.category(c) in ("Zs", "Zl", "Zp", "Cc", "Cf") for c in text[end:start])


@pytest.mark.parametrize("tokenized", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_a_stream_splits_like_the_whole_text(seed, tokenized):
    rng = random.Random(seed)
    banned = ["", "\u2029\r\f", "\u2029\r\n\f", "\u2029\r\n\f.!?。…"][seed % 4]
    text = noise(rng, 4000, [piece for piece in PIECES if piece not in banned])
    cuts = [0, *sorted(rng.sample(range(len(text)), 300)), len(text)]
    pieces = tokenize_stream((text[a:b] for a, b in pairwise(cuts)), tokenized=tokenized)
    streamed = [sentence for offset, batch in pieces for sentence in spans(batch, offset)]
    assert streamed == spans(tokenize(text, tokenized=tokenized))


def test_a_stream_without_blank_lines_is_not_held_back():
    blocks = iter(["One more word. " * 1000] * 10)
    next(tokenize_stream(blocks))
    assert len(list(blocks)) == 9


def test_a_stream_without_white_space_comes_in_parts():
    text = "a," * 70_000
    pieces = list(tokenize_stream([text]))
    assert max(len(batch) for _, batch in pieces) < 60_000
    assert [found for offset, batch in pieces for found in spans(batch, offset)] == spans(tokenize(text))


def test_many_texts_split_as_each_does_alone():
    rng = random.Random(1)
    texts = [noise(rng, rng.randrange(12)) for _ in range(2000)]
    batch, bounds = tokenize_many(texts)
    together = spans(batch)
    assert [together[a:b] for a, b in pairwise(bounds)] == [spans(tokenize(text)) for text in texts]


@pytest.mark.parametrize("tokenized", [False, True])
def test_run_on_text_is_cut_at_its_strongest_break(tokenized):
    text = "word " * 100 + "; " + "word " * 50 + ", " + "word " * 600
    lengths = list(map(len, sentences(tokenize(text, tokenized=tokenized))))
    assert lengths[:3] == [101, 51, MAX_SENTENCE_TOKENS]
    assert max(lengths) == MAX_SENTENCE_TOKENS


@pytest.mark.parametrize("text", ["It fell.²", "It fell. [sic]", "Steps: 1. ", "treat-"])
def test_nothing_beyond_a_blank_line_matters(text):
    alone = sentences(tokenize(text))
    for word in ("then", "Then"):
        assert sentences(tokenize(f"{text}\n\n{word}")) == [*alone, [word]]


def test_tokenized_text_is_taken_as_it_is():
    assert sentences(tokenize("don't stop. Go\r\n\n1 . b", tokenized=True)) == [
        ["don't", "stop.", "Go"],
        ["1", ".", "b"],
    ]


def test_lists_of_words():
    batch = from_words([["New York", "won"], [], ["!"]])
    assert sentences(batch) == [["New York", "won"], ["!"]]
    assert spans(batch) == [[(0, 8), (9, 12)], [(13, 14)]]
    assert len(from_words([])) == 0
    with pytest.raises(InputError, match="word 2 is empty"):
        from_words([["a", ""]])
    with pytest.raises(TypeError, match="list of words"):
        from_words(["a b"])
