"""Seeded fuzzing of the English model and every format."""

import json
import os
import random
import unicodedata
from xml.etree import ElementTree

import conllu
import pytest

import mbsp
from mbsp.formats import FORMATS

PIECES = [
    *"The woman will give Mary a book on 3 May , . who was not seen by U.S. n't 's İ ß ǅ _ # <b> &".split(),
    *"\"'()/\\|=-\0\t\r\n\x85\u2028\u2029\u200d\u0301\ufe0f\ufeff\ufffe\ud800\U0010ffff😀",
]


def random_text(rng):
    def piece():
        kind = rng.random()
        if kind < 0.2:  # Low surrogates stay out: after a high one, JSON would read the two as one.
            code = rng.randrange(rng.choice([0x250, 0x3100, 0x110000]))
            return chr(code) if not 0xDC00 <= code < 0xE000 else ""
        return rng.choice(PIECES) * (rng.randrange(400) if kind > 0.998 else 1) + rng.choice(["", " ", " "])

    return "".join(piece() for _ in range(rng.choice([0, 1, 3, 20, 100])))


@pytest.mark.parametrize("seed", range(2 * int(os.environ.get("MBSP_FUZZ_ROUNDS", "1"))))
def test_any_string_parses_with_exact_offsets_in_every_format(seed):
    rng, tokenized = random.Random(seed), seed % 2 == 1
    texts = [random_text(rng) for _ in range(60)]
    for number, doc in enumerate(mbsp.parse_many(texts, tokenized=tokenized, threads=1)):
        text, written = doc.text, {name: doc.format(name) for name in FORMATS}
        lengths = list(map(len, doc.sentences))
        sentences = list(map(json.loads, written["jsonl"].splitlines()))
        tokens = [token for sentence in sentences for token in sentence["tokens"]]
        assert [text[token["start"] : token["end"]] for token in tokens] == [token.text for token in doc]
        assert [token["text"] for token in tokens] == [token.text for token in doc]
        assert [len(line.split()) for line in written["slash"].splitlines()] == lengths
        assert {token.count("/") for token in written["slash"].split()} <= {7}
        assert list(map(len, conllu.parse(written["conllu"]))) == lengths
        assert [len(list(s.iter("word"))) for s in ElementTree.fromstring(written["xml"].encode())] == lengths
        assert written["html"].count('<span class="word"') == len(doc)
        assert len(written["brackets"].splitlines()) == len(lengths)
        assert len(written["conll"].splitlines()) == len(doc) + len(lengths)
        assert len(written["table"].splitlines()) == len(doc) + 2 * len(lengths)
        if number < 10:
            assert mbsp.parse(text, tokenized=tokenized).format("jsonl") == written["jsonl"]


def test_decomposed_accents_parse_like_composed_ones():
    text = "Zoë’s fiancé É. Dubois opened a café in Besançon. Émile didn't. Él. Ångström met naïve Å. Berg."
    composed, decomposed = (mbsp.parse(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    assert unicodedata.normalize("NFC", decomposed.format()) == composed.format()
