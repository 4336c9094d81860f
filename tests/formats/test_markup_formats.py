import json
import random
from html.parser import HTMLParser
from itertools import permutations
from xml.etree import ElementTree

import numpy as np
from toy_stages import TOY

from mbsp.formats.html import levels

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


class Drawing(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.elements = []
        self.feed(page)

    def handle_starttag(self, name, attributes):
        self.elements.append(dict(attributes, name=name))

    def of_class(self, name):
        return [element for element in self.elements if element.get("class") == name]


def test_html_draws_everything_and_keeps_text_as_text():
    doc = random_doc()
    drawing = Drawing(doc.format("html"))
    assert {element["name"] for element in drawing.elements[6:]} == {"div", "span", "small"}
    assert [word["title"] for word in drawing.of_class("word")] == [token.lemma for token in doc]
    assert [chunk["data-type"] for chunk in drawing.of_class("chunk")] == [chunk.type for chunk in doc.chunks]
    assert len(drawing.of_class("entity")) == len(doc.entities)
    assert [arc["data-to"] == "right" for arc in drawing.of_class("arc")] == [
        relation.argument.start > relation.verb.start for relation in doc.relations
    ]


def test_a_notebook_gets_the_same_drawing_of_the_first_sentences():
    doc = random_doc()
    assert (
        Drawing(doc.sentences[3]._repr_html_()).elements[1:]
        == Drawing(doc.sentences[3].format("html")).elements[6:]
    )
    assert len(Drawing(doc._repr_html_()).of_class("sentence")) == 50
    assert f"and {len(doc.sentences) - 50} more" in doc._repr_html_()
    assert not Drawing(TOY("")._repr_html_()).of_class("sentence")


def test_an_arc_passes_above_the_shorter_ones_that_it_overlaps():
    rng = random.Random(0)
    for _ in range(50):
        arcs = [sorted(rng.sample(range(12), 2)) for _ in range(rng.randrange(1, 8))]
        heights = levels(*np.array(arcs, dtype=np.int32).T)
        assert set(heights) == set(range(1, max(heights) + 1))
        for ((a, b), first), ((c, d), second) in permutations(zip(arcs, heights, strict=True), 2):
            if a < d and c < b:
                assert first > second if b - a > d - c else first != second
