import pickle
import random
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pytest
from toy_stages import TOY

import mbsp
from mbsp.apps.search import PatternError
from mbsp.apps.search.filtering import WordFilter
from mbsp.data.strings import Column
from mbsp.tokenizer import tokenize

WORDS = "the a Mary Al pie pies ate gave with to".split()
SENTENCES = [
    "Google bought YouTube in 2006.",
    "The white mice went home, and the children were better.",
    "Mary will buy a large red cell phone.",
    "He said \"no\" and ``yes'' twice.",
    "She doesn't sell cars in New York.",
    "Nothing happened to the ﬁles of the cafe\u0301s.",
    "It is what they are buying.",
    "He's taken it, and she'd gone.",
]


def found(source, text, model=None, **options):
    (matches,) = mbsp.Pattern(source, model, **options).search_many([text])
    return [match.text for match in matches]


def token_step(passes):
    return lambda sentence, at: {at + 1} if at < len(sentence) and passes(sentence[at]) else set()


def span_step(spans):
    return lambda sentence, at: {
        at + len(span.tokens) for span in spans(sentence) if span.tokens[0].index - sentence[0].index == at
    }


def phrase_step(*phrases):
    return lambda sentence, at: {
        at + len(words) for words in phrases if [t.lemma for t in sentence[at : at + len(words)]] == words
    }


# What each element means, said plainly: from a sentence and a place to the places where it can end.
ELEMENTS = {
    "pie": token_step(lambda t: t.text.lower() == "pie"),
    "mary|al": token_step(lambda t: t.text in ("Mary", "Al")),
    '"the"': token_step(lambda t: t.text == "the"),
    "p*e*": token_step(lambda t: fnmatchcase(t.text, "p*e*")),
    "*": token_step(lambda t: True),
    "NN": token_step(lambda t: t.tag == "NN"),
    "V*|a": token_step(lambda t: t.tag == "VBD" or t.lemma == "a"),
    "!DT": token_step(lambda t: t.tag != "DT"),
    "!pie|NN": token_step(lambda t: t.tag == "NN" and t.lemma != "pie"),
    "DT/!the": token_step(lambda t: t.lemma == "a"),
    "!NP": token_step(lambda t: not t.chunk.endswith("NP")),
    "NP": span_step(lambda s: [c for c in s.chunks if c.type == "NP"]),
    "NP/pie": span_step(lambda s: [c for c in s.chunks if c.type == "NP" and c.head.lemma == "pie"]),
    "NP-OBJ": span_step(lambda s: [r.argument for r in s.relations if r.type == "OBJ"]),
    "SBJ": span_step(lambda s: [r.argument for r in s.relations if r.type == "SBJ"]),
    "PNP": span_step(lambda s: s.pnps),
    "PERSON": span_step(lambda s: s.entities),
    '!"the pie"': lambda s, at: token_step(
        lambda t: "the pie" not in (s[at : at + 2].text, s[at - 1 : at + 1].text)
    )(s, at),
    "@food": phrase_step(["pies"], ["the", "pie"], ["a", "pie"], ["the", "pie", "ate"]),
}
LISTS = {"food": ["pies", "The pie", "a pie", "", "the pie ate"]}


def random_pattern(rng, groups, depth=0):
    """Its text, and a function from states (a place, and the groups' spans so far) to the states after it."""
    items = [random_item(rng, groups, depth) for _ in range(rng.randint(1, 3 - bool(depth)))]

    def sequence(sentence, states):
        for _, item in items:
            states = item(sentence, states)
        return states

    return " ".join(source for source, _ in items), sequence


def random_item(rng, groups, depth):
    kind = rng.choice(["element"] * 4 + ["group", "choice"] * (depth < 2))
    if kind == "element":
        source, inside = rng.choice(list(ELEMENTS)), [n for n, is_open in enumerate(groups) if is_open]
        ends = ELEMENTS[source]

        def once(sentence, states):
            return {
                (
                    end,
                    frozenset(
                        {**dict(spans), **{n: (dict(spans).get(n, [at])[0], end) for n in inside}}.items()
                    ),
                )
                for at, spans in states
                for end in ends(sentence, at)
            }
    elif kind == "group":
        number = len(groups)
        groups.append(True)
        inner, once = random_pattern(rng, groups, depth + 1)
        source, groups[number] = f"{{{inner}}}", False
    else:
        (left, first), (right, second) = (random_pattern(rng, groups, depth + 1) for _ in range(2))
        source = f"[{left} | {right}]"

        def once(sentence, states):
            return first(sentence, states) | second(sentence, states)

    marks = rng.choice(["", "", "", "?", "+", "?+"])

    def item(sentence, states):
        reached = new = once(sentence, states)
        while "+" in marks and (new := once(sentence, new) - reached):
            reached = reached | new
        return reached | states if "?" in marks else reached

    return source + marks, item


@pytest.mark.parametrize("seed", range(6))
def test_matches_agree_with_a_plain_matcher(seed, effort):
    rng, total = random.Random(seed), 0
    for _ in range(40 * effort):
        source, plain = random_pattern(rng, [])
        anchored = rng.random() < 0.1
        pattern = mbsp.Pattern("^" * anchored + source, TOY, lists=LISTS)
        text = "\n\n".join(" ".join(rng.choices(WORDS, k=rng.randint(1, 7))) for _ in range(6))
        doc = TOY(text)
        matches = pattern.search(doc)
        assert [(m.start, m.end) for m in next(pattern.search_many([text], threads=1))] == [
            (m.start, m.end) for m in matches
        ], source
        total += len(matches)
        for sentence in doc.sentences:
            at, first = 0, sentence[0].index
            while at < (1 if anchored else len(sentence)):
                states = plain(sentence, {(at, frozenset())})
                end = max((end for end, _ in states), default=at)
                if end > at:
                    match = matches.pop(0)
                    assert match.tokens == sentence[at:end], source
                    groups = enumerate(match.groups)
                    spans = {(n, (g[0].index - first, g[-1].index + 1 - first)) for n, g in groups if g}
                    assert (end, frozenset(spans)) in states, source
                at = max(end, at + 1)
        assert not matches, source
    assert total > 50


def test_matches_agree_with_the_matcher_of_spacy(effort):
    spacy = pytest.importorskip("spacy")
    elements = {
        "DT": {"TAG": "DT"},
        "NN*": {"TAG": {"REGEX": "^NN"}},
        "JJ|VBD": {"TAG": {"IN": ["JJ", "VBD"]}},
        "!IN": {"TAG": {"NOT_IN": ["IN"]}},
        "VERB": {"POS": "VERB"},
        "lemma=buy|lemma=be": {"LEMMA": {"IN": ["buy", "be"]}},
        "word=the": {"LOWER": "the"},
        '"The"': {"ORTH": "The"},
        "*": {},
    }
    operators = {"": "1", "?": "?", "+": "+", "?+": "*"}
    rng, docs = random.Random(0), [(doc, doc.to_spacy()) for doc in mbsp.parse_many(SENTENCES[:3])]
    for _ in range(150 * effort):
        items = [(rng.choice(list(elements)), rng.choice(["", *operators])) for _ in range(rng.randint(1, 3))]
        pattern = mbsp.Pattern(" ".join(name + marks for name, marks in items))
        matcher = spacy.matcher.Matcher(docs[0][1].vocab, validate=False)
        matcher.add("rule", [[elements[name] | {"OP": operators[marks]} for name, marks in items]])
        for doc, converted in docs:
            expected = []  # spaCy gives every match; take the leftmost and longest.
            for _, first, end in sorted(matcher(converted), key=lambda match: (match[1], -match[2])):
                if end > first and (not expected or first >= expected[-1][1]):
                    expected.append((first, end))
            assert [(m.tokens[0].index, m.tokens[-1].index + 1) for m in pattern.search(doc)] == expected, (
                pattern
            )


def test_a_pattern_that_makes_backtracking_explode_is_harmless():
    assert found("[[*?+ pie?]+ *?+]+ ate", " ".join(["pie"] * 20_000) + "\n\npie ate", TOY) == ["pie ate"]


def test_groups():
    pattern = mbsp.Pattern("{who:NP} ate {DT?} {what: NN+} {NN?}", TOY)
    match = pickle.loads(pickle.dumps(pattern)).match("A pie. Mary ate pies  pies.")
    assert [group and group.text for group in match.groups] == ["Mary", None, "pies  pies", None]
    assert (match["what"].start, match.group(1)[0].tag, match.group().text) == (16, "NN", match.text)
    assert match.sentence.text == "Mary ate pies  pies."
    with pytest.raises(IndexError, match="no group 'why'"):
        match["why"]


def test_docs_sentences_and_texts_give_the_same_matches():
    pattern, texts = mbsp.Pattern("{NP} ate", TOY), ["Al gave. Mary ate.", "", "pie", "The pie ate. Al ate"]
    expected = [["Mary"], [], [], ["The pie", "Al"]]
    assert [[m[1].text for m in matches] for matches in pattern.search_many(texts)] == expected
    docs = list(TOY.parse_many(texts))
    assert [[m[1].text for m in pattern.search(doc)] for doc in docs] == expected
    assert [[m[1].text for m in pattern.search(text)] for text in texts] == expected
    assert [m.start for m in pattern.search("No. " * 1000 + "Al ate")] == [4000]
    assert pattern.match(docs[3].sentences[1]).start == 13
    assert pickle.loads(pickle.dumps(pattern.search(docs[3])[1]))[1].text == "Al"
    with pytest.raises(mbsp.SettingsError, match="parsed without"):
        pattern.search(TOY.without("chunker")("Al ate"))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("buy", ["bought", "buy", "buying"]),
        ("JJ cell|mouse", ["white mice", "red cell"]),
        ("JJ cell | mouse", ["white mice", "red cell"]),
        ("(JJ)+ cell", ["large red cell"]),
        ("RB?|JJ?+ cell", ["large red cell"]),
        ('"buy"', ["buy"]),
        ("Google|Buying", ["Google"]),
        ("doesn’t sell", ["doesn't sell"]),
        ('"New York"', ["New York"]),
        ("caf\xe9s", ["cafe\u0301s"]),
        ('NP/"cell phone"', ["a large red cell phone"]),
        ("twice .", ["twice."]),
        ("VP/buy NP", ["bought YouTube", "will buy a large red cell phone"]),
    ],
)
def test_patterns_read_as_documented(source, expected):
    assert found(source, " ".join(SENTENCES)) == expected


@pytest.mark.parametrize(
    ("source", "place", "cause"),
    [
        ("", 0, "missing"),
        ("JJ {NN", 3, "not closed"),
        ("JJ NN]", 5, "closes nothing"),
        ("JJ NNX", 3, "Did you mean NN"),
        ("IBM buy", 0, 'write "IBM"'),
        ("NP-XYZ", 0, "no tag, chunk"),
        ("cell|", 5, "missing"),
        ("+ NN", 0, "missing"),
        ("{a:NN} {a:NN}", 8, "two groups"),
        ("{who=NN}", 1, "{who:...}"),
        ('a "New York', 2, "not closed"),
        ("and/or", 0, "both at once"),
        ("[a]*", 3, r"write \?\+"),
        ("{a}|{b}", 3, "square brackets"),
        ("a @drugs", 2, "no word list"),
        ("[" * 30, 20, "nested"),
    ],
)
def test_a_message_points_at_the_place(source, place, cause):
    with pytest.raises(PatternError, match=cause) as raised:
        mbsp.Pattern(source, TOY)
    assert str(raised.value).splitlines()[1:] == ["  " + source, "  " + " " * place + "^"]


def test_any_typing_is_a_pattern_or_gets_a_message(effort):
    rng, doc = random.Random(0), TOY("Mary ate the pie.")
    pieces = [*'{}[]()|/?+!^"*\\@:=- .', " ", "NP", "pie", "tag", "SBJ", "\ud800"]
    for _ in range(1500 * effort):
        try:
            pattern = mbsp.Pattern("".join(rng.choices(pieces, k=rng.randint(1, 6))), TOY)
        except PatternError as error:
            assert str(error).endswith("^")
        else:
            assert all(match.text for match in pattern.search(doc))


def test_a_model_with_tags_of_its_own():
    class Tagger:
        name, requires, provides, optional, labels = (
            "tagger",
            ("word",),
            ("tag",),
            False,
            ("Nc", "v", "WW(pv)"),
        )

        def __call__(self, batch):
            tags = {"kat": "Nc", "zit": "WW(pv)"}
            batch.tokens.labels["tag"] = batch.tokens.labels["word"].renamed(lambda word: tags.get(word, "v"))

    model = mbsp.Pipeline([Tagger()])
    assert found('tag=v Nc tag="WW(pv)" 好', "de kat zit 好", model) == ["de kat zit 好"]
    with pytest.raises(PatternError, match="no tag"):
        mbsp.Pattern("NN", model)


def test_only_the_needed_stages_run():
    assert mbsp.Pattern('"IBM"').pipeline.names == ()
    assert mbsp.Pattern("JJ NN").pipeline.names[-1] == "tagger"
    assert {"chunker", "entities"}.isdisjoint(mbsp.Pattern("JJ cell").pipeline.names)
    assert "relations" not in mbsp.Pattern("NP").pipeline.names


def test_the_filter_passes_every_sentence_that_has_a_lemma():
    model, text = mbsp.load(), " ".join(SENTENCES)
    doc, batch = model(text), tokenize(text)
    for word in {token.lemma for token in doc}:
        having = np.array([any(token.lemma == word for token in sentence) for sentence in doc.sentences])
        for wanted in (word, word[:2] + "*"):
            assert WordFilter(model, [wanted])(batch)[having].all(), wanted
    assert np.flatnonzero(WordFilter(model, ["buy"])(batch)).tolist() == [0, 2, 6]
    assert np.flatnonzero(mbsp.Pattern("[buy a? youtube | mouse] !cell").candidates(batch)).tolist() == [0, 1]


def test_a_lemmatizer_that_may_read_the_sentence_is_not_second_guessed():
    class Echo:
        name, requires, provides, optional = "lemmatizer", ("word",), ("lemma",), False

        def __call__(self, batch):
            words = batch.tokens.labels["word"]
            batch.tokens.labels["lemma"] = replace(words, codes=np.roll(words.codes, 1))

    assert found("lemma=pie", "a pie ate", mbsp.Pipeline([Echo()])) == ["ate"]


def test_a_stage_that_reads_beyond_the_sentence_sees_whole_texts():
    seen = []

    class FirstWord:
        """Tags every token with the first word of its text."""

        name, requires, provides, optional, context = "tagger", ("word",), ("tag",), False, 10_000

        def __call__(self, batch):
            words, bounds = batch.tokens.labels["word"], batch.text_bounds
            seen.append(len(batch))
            batch.tokens.labels["tag"] = Column(
                words.codes[np.repeat(bounds[:-1], np.diff(bounds))], words.names
            )

    pattern = mbsp.Pattern('"pie"/NN', mbsp.Pipeline([FirstWord()]))
    texts = ["NN first. No more.", "NN first. A pie.", "JJ first. NN pie."]
    assert [len(matches) for matches in pattern.search_many(texts)] == [0, 1, 0]
    assert seen == [12]
