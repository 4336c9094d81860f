import json
import random

import conllu
import numpy as np
import pytest
from toy_stages import TOY, Tagger

from mbsp import Pipeline, SettingsError
from mbsp.data.strings import Column
from mbsp.formats import FORMATS, Origin, Passage, render
from mbsp.formats.fields import AS_IS
from mbsp.kernels.io import _render

TEXT = "Mary ate the pizza with a fork. Stop/go"
ODD_WORDS = ['"', "\\", "a b", "\t", "\n", "\u2028", "\x85", "\0", "é", "€", "😀", "[", "/", "#", "a|b=c"]


def test_slash():
    assert TOY(TEXT).format("slash").splitlines() == [
        "Mary/NN/B-NP/O/NP-SBJ-1/O/mary/B-PERSON ate/VBD/B-VP/O/VP-1/A1/ate/O the/DT/B-NP/O/NP-OBJ-1/O/the/O "
        "pizza/NN/I-NP/O/NP-OBJ-1/O/pizza/O with/IN/B-PP/B-PNP/O/P1/with/O a/DT/B-NP/I-PNP/O/P1/a/O "
        "fork/NN/I-NP/I-PNP/O/P1/fork/O ././O/O/O/O/./O",
        "Stop&slash;go/NN/B-NP/O/O/O/stop&slash;go/O",
    ]


def test_slash_joins_labels_and_numbers_each_sentence_anew():
    line = TOY("Al ate with Bo. Al ate Bo gave to Cy with Di").format().splitlines()[1]
    assert [tuple(token.split("/")[4:6]) for token in line.split()] == [
        ("NP-SBJ-1", "O"), ("VP-1", "O"), ("NP-OBJ-1*NP-SBJ-2", "O"), ("VP-2", "A1-A2"),
        ("O", "P1"), ("O", "P1"), ("O", "P2"), ("O", "P2"),
    ]  # fmt: skip


def test_table():
    assert TOY.without("entities")("Everybody ate.").format("table") == (
        "WORD       TAG  CHUNK  PNP  RELATION  ANCHOR  LEMMA\n"
        "Everybody  NN   B-NP   O    NP-SBJ-1  O       everybody\n"
        "ate        VBD  B-VP   O    VP-1      O       ate\n"
        ".          .    O      O    O         O       .\n\n"
    )


@pytest.mark.parametrize(
    ("enabled", "expected"),
    [
        ((), "[NP The cook] [VP gave] [NP a pie] [PP to] [NP Mary] [NP \\]] .\n"),
        (("senses",), "[NP The cook] [VP gave] [NP a pie] [PP to] [NP-PERSON Mary] [NP \\]] .\n"),
        (("roles",), "[giver The cook] [gave] [thing given a pie] [entity given to to Mary] [NP \\]] .\n"),
    ],
)
def test_brackets(enabled, expected):
    assert TOY.enable(*enabled)("The cook gave a pie to Mary].").format("brackets") == expected


def test_conll():
    assert TOY("Mary ate").format("conll") == "Mary\tNN\tB-NP\tB-PERSON\nate\tVBD\tB-VP\tO\n\n"


def test_conllu_is_read_by_the_conllu_package():
    first, second = conllu.parse(TOY(TEXT).format("conllu"))
    assert first.metadata == {"sent_id": "1", "text": "Mary ate the pizza with a fork."}
    assert second.metadata["sent_id"] == "2"
    assert [token["upos"] for token in first] == "NOUN VERB DET NOUN ADP DET NOUN PUNCT".split()
    assert first[6]["misc"] == {
        "Chunk": "I-NP",
        "PNP": "I-PNP",
        "Anchor": "P1",
        "NER": "O",
        "SpaceAfter": "No",
    }


@pytest.mark.parametrize(("tag", "upos"), [("N(soort)", "_"), ("ADJ", "ADJ")])
def test_conllu_with_other_tag_sets(tag, upos):
    line = Pipeline([Tagger(tag)])("Huis").format("conllu").splitlines()[2]
    assert line.split("\t") == [
        "1",
        "Huis",
        "huis",
        upos,
        "_" if tag == upos else tag,
        "_",
        "0",
        "root",
        "_",
        "_",
    ]


def as_json(sentence):
    def chunk_number(chunk):
        return chunk and chunk.index - sentence.chunks[0].index

    def present(**values):
        return {key: value for key, value in values.items() if value is not None}

    def span(view):
        return {"type": view.type, "start": view.start, "end": view.end, "confidence": view.confidence}

    names = ("text", "start", "end", "lemma", "tag", "chunk", "entity", "confidence")
    return {
        "tokens": [{name: getattr(token, name) for name in names} for token in sentence],
        "chunks": [
            span(chunk)
            | present(
                head=chunk.head.index - sentence[0].index,
                pnp=chunk_number(chunk.pnp),
                anchor=chunk_number(chunk.anchor),
                sense=chunk.sense,
            )
            for chunk in sentence.chunks
        ],
        "relations": [
            {"type": link.type, "verb": chunk_number(link.verb), "argument": chunk_number(link.argument)}
            | {"role": link.role, "confidence": link.confidence}
            for link in sentence.relations
        ],
        "entities": [span(entity) for entity in sentence.entities],
        "triples": [
            dict(zip(("subject", "verb", "object"), (token and token.text for token in triple), strict=True))
            | {"negated": triple.negated, "passive": None, "place": chunk_number(triple.place)}
            for triple in sentence.triples
        ],
    }


def test_jsonl_agrees_with_the_views():
    rng = random.Random(0)
    words = [*ODD_WORDS, "\ud800", *"the a with to ate gave Mary .".split() * 4]
    doc = TOY.enable("roles", "senses").parse_words(
        rng.choices(words, k=rng.randrange(9)) for _ in range(200)
    )
    assert list(map(json.loads, doc.format("jsonl").splitlines())) == list(map(as_json, doc.sentences))


def test_jsonl_says_where_a_batch_came_from():
    line = json.loads(render(TOY("Mary").batch, "jsonl", Origin([Passage(1, file='a"b')], 2**33)).data)
    assert (line["file"], line["tokens"][0]["start"], line["entities"][0]["end"]) == ('a"b', 2**33, 2**33 + 4)


def test_odd_words_cannot_break_lines_or_fields():
    doc = TOY.parse_words([ODD_WORDS])
    assert [token.count("/") for token in doc.format("slash").split()] == [7] * len(ODD_WORDS)
    assert [len(line.split()) for line in doc.format("conll").splitlines()] == [4] * len(ODD_WORDS) + [0]
    assert len(conllu.parse(doc.format("conllu"))[0]) == len(ODD_WORDS)
    assert len(doc.format("table").splitlines()) == len(ODD_WORDS) + 2
    assert len(doc.format("brackets").splitlines()) == 1


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("left_out", [(), ("chunker",), ("tagger",), ("tagger", "entities")])
def test_any_column_may_be_absent(name, left_out):
    pipeline = TOY.without(*left_out)
    doc = pipeline(TEXT + "\n\n.\n\nword")
    assert "pizza" in doc.format(name)
    header, footer = FORMATS[name].header(), FORMATS[name].footer
    parts = (sentence.format(name).removeprefix(header).removesuffix(footer) for sentence in doc.sentences)
    assert header + "".join(parts) + footer == doc.format(name)
    assert pipeline(" \n").format(name) == header + footer


def test_unknown_format():
    with pytest.raises(SettingsError, match="slash"):
        TOY("a").format("docx")


def test_the_kernel_rounds_scores_and_checks_its_rows():
    scores = _render.score([0, 0.0004, 0.0456, 0.9996, 7, np.nan])
    assert _render.render([_render.Section([0, 6], [scores], separator=" ")])[0] == (
        b"0.000 0.000 0.046 1.000 1.000 0.000"
    )
    with pytest.raises(ValueError, match="shorter"):
        _render.Section([0, 7], [scores])
    with pytest.raises(ValueError, match="no name"):
        _render.text(Column(np.array([1], np.int32), Column.of("a").names), AS_IS)
