import json
import random
from itertools import permutations
from xml.etree import ElementTree

from toy_stages import TOY

from mbsp.tags import LABELS

WORDS = [
    *"<script> </word> &amp; ]]> \" ' é 😀".split(),
    "a\tb",
    *"the a with to ate gave Mary .".split() * 3,
]


def random_doc():
    rng = random.Random(0)
    return TOY.enable("roles", "senses").parse_words(
        rng.choices(WORDS, k=rng.randrange(9)) for _ in range(100)
    )


def as_attributes(row):
    spelled = {bool: json.dumps, float: "{:.3f}".format}
    return {key: spelled.get(type(value), str)(value) for key, value in row.items() if value is not None}


def test_xml_says_what_json_lines_say():
    doc = random_doc()
    root = ElementTree.fromstring(doc.format("xml").encode())
    for number, (sentence, line) in enumerate(zip(root, doc.format("jsonl").splitlines(), strict=True), 1):
        rows = {name: list(map(as_attributes, table)) for name, table in json.loads(line).items()}
        assert sentence.attrib == {"id": str(number)}
        assert [word.attrib | {"text": word.text} for word in sentence.iter("word")] == rows["tokens"]
        for name, table in [("relation", "relations"), ("entity", "entities"), ("triple", "triples")]:
            assert [element.attrib for element in sentence.iter(name)] == rows[table]
        for index, (chunk, row) in enumerate(zip(sentence.iter("chunk"), rows["chunks"], strict=True)):
            assert chunk.attrib == row | {"index": str(index)}
            assert (chunk[0].get("start"), chunk[-1].get("end")) == (row["start"], row["end"])


def test_characters_that_xml_forbids_are_spelled_out():
    root = ElementTree.fromstring(TOY.parse_words([["\0", "\ud800", "\uffff"]]).format("xml").encode())
    assert [word.text for word in root.iter("word")] == [r"\u0000", r"\ud800", r"\uffff"]


def drawing_in(page):
    """The drawing is well-formed, so a strict parser can read it."""
    return ElementTree.fromstring(page[page.index('<div class="mbsp">') : page.rindex("</div>") + 6])


def of_class(element, name):
    return [found for found in element.iter() if name in found.get("class", "").split()]


def test_html_draws_everything_and_keeps_text_as_text():
    doc = random_doc()
    drawing = drawing_in(doc.format("html"))
    assert {element.tag for element in drawing.iter()} == {"div", "span", "abbr"}
    assert [(word.text, word.get("title"), word[0].text) for word in of_class(drawing, "word")] == [
        (f"{token.text} ", token.lemma, token.tag) for token in doc
    ]
    assert [(chunk.get("data-type"), len(chunk)) for chunk in of_class(drawing, "chunk")] == [
        (chunk.type, len(chunk.tokens)) for chunk in doc.chunks
    ]
    assert [entity[0].text for entity in of_class(drawing, "entity")] == [e.type for e in doc.entities]
    assert len(of_class(drawing, "entity-rest")) == sum(len(entity.tokens) - 1 for entity in doc.entities)


def test_labels_have_their_plain_names():
    drawing = drawing_in(random_doc().format("html"))
    for name, kind in {"word": "tag", "phrase": "chunk", "entity": "entity", "relation": "relation"}.items():
        labels = [label for element in of_class(drawing, name) for label in element]
        assert labels
        for label in labels:
            known = LABELS[kind].get(label.text)
            assert label.get("title") == (known and known.description)


def test_a_notebook_gets_the_same_drawing_of_the_first_sentences():
    doc = random_doc()
    sentence = doc.sentences[3]
    assert sentence._repr_html_().partition("</style>\n")[2] in sentence.format("html")
    assert len(of_class(drawing_in(doc._repr_html_()), "sentence")) == 50
    assert f"and {len(doc.sentences) - 50} more" in doc._repr_html_()
    assert not of_class(drawing_in(TOY("")._repr_html_()), "sentence")


def arcs_in(sentence):
    """Each arc's verb, argument and level, found by following its pieces from cell to cell."""
    arcs, under_way = [], {}
    for place, cell in enumerate(of_class(sentence, "cell")):
        pieces = [(set(arc.get("class").split()), int(arc.get("style")[8:])) for arc in of_class(cell, "arc")]
        assert sorted(level for kinds, level in pieces if "opens" not in kinds) == sorted(under_way)
        for kinds, level in sorted(pieces, key=lambda piece: "opens" in piece[0]):
            if "closes" in kinds:
                left = under_way.pop(level)
                arcs.append((place, left, level) if "verb" in kinds else (left, place, level))
            elif "opens" in kinds:
                assert under_way.setdefault(level, place) == place
    assert not under_way
    return arcs


def test_an_arc_joins_its_words_above_the_shorter_ones_that_it_overlaps():
    doc, highest = random_doc(), 0
    drawn = of_class(drawing_in(doc.format("html")), "sentence")
    for sentence, line in zip(drawn, map(json.loads, doc.format("jsonl").splitlines()), strict=True):
        arcs, heads = arcs_in(sentence), [chunk["head"] for chunk in line["chunks"]]
        expected = [(heads[relation["verb"]], heads[relation["argument"]]) for relation in line["relations"]]
        assert sorted(arc[:2] for arc in arcs) == sorted(expected)
        for (*one, first), (*other, second) in permutations(arcs, 2):
            (a, b), (c, d), highest = sorted(one), sorted(other), max(highest, first)
            if a < d and c < b and b - a > d - c:
                assert first > second
    assert highest > 1
