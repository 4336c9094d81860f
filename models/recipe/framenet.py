"""Adverbial functions in everyday text, from the frame elements that FrameNet marks around verbs."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from html import unescape
from pathlib import Path

import nltk

from mbsp.data.corpus import Example, Link

ELEMENTS = {
    "TMP": "Time Duration Frequency Period_of_iterations Event_time Landmark_event Duration_of_final_state",
    "LOC": "Place Location Area Fixed_location Ground Holding_location Location_of_perceiver",
    "DIR": "Goal Source Path Direction Final_value Initial_value",
    "MNR": "Manner Means Instrument Speed Mode_of_transportation",
    "PRP": "Purpose Explanation Reason",
    "EXT": "Distance Difference",
}
FUNCTIONS = {element: function for function, elements in ELEMENTS.items() for element in elements.split()}
ADVERBIAL_PHRASES = ("PP", "PPing", "AVP", "Sub", "NP")
# FrameNet has a goal in "arrived at the port" and "put it on the shelf", where the Treebank has a place.
STATIC_PREPOSITIONS = frozenset("in at on under beneath behind beside near inside outside between".split())

SENTENCE = re.compile(r"<text>(.*?)</text>(.*?)</sentence>", re.DOTALL)
LAYER = re.compile(r'<layer rank="1" name="(FE|GF|PT|Target)">(.*?)</layer>', re.DOTALL)
LABEL = re.compile(r'end="(\d+)" start="(\d+)" name="(\w+)"')
Layers = dict[str, dict[tuple[int, int], str]]  # layer -> first and last character -> label


@cache  # NLTK checks every file in the folder at each look-up.
def folder() -> Path:
    return Path(nltk.data.find("corpora/framenet_v17"))


@cache
def core_elements(frame: str) -> frozenset[str]:
    text = (folder() / "frame" / f"{frame}.xml").read_text(encoding="utf-8")
    return frozenset(re.findall(r'<FE [^>]*coreType="Core[^>]* name="(\w+)"', text))


def layers_of(annotation: str) -> Layers:
    return {
        layer: {(int(start), int(end)): name for end, start, name in LABEL.findall(labels)}
        for layer, labels in LAYER.findall(annotation)
    }


def function_links(text: str, layers: Layers, frame: str, subjects: set[str]) -> Iterator[Link]:
    """`subjects` are the elements that can be the verb's subject, and so an agent after "by"."""
    starts = [match.start() for match in re.finditer(r"\S+", text)]
    verb = bisect_right(starts, min(layers["Target"])[0]) - 1
    yield Link(verb, verb, "")
    for span, element in layers.get("FE", {}).items():
        phrase = layers.get("PT", {}).get(span)
        if layers.get("GF", {}).get(span) != "Dep" or phrase not in ADVERBIAL_PHRASES:
            continue
        if element in FUNCTIONS:
            opener = text[span[0] :].partition(" ")[0].lower()
            static = FUNCTIONS[element] == "DIR" and phrase == "PP" and opener in STATIC_PREPOSITIONS
            function = "LOC" if static else FUNCTIONS[element]
        elif element in subjects and phrase == "PP" and text.startswith("by ", span[0]):
            function = "LGS"
        else:
            function = "CLR" if element in core_elements(frame) and phrase.startswith("PP") else ""
        if phrase != "NP" or function:
            yield Link(verb, bisect_right(starts, span[phrase == "AVP"]) - 1, function)


def examples_in(path: Path) -> Iterator[Example]:
    """The sentences with an annotated verb, from the file of one verb or of a running text."""
    content = path.read_text(encoding="utf-8")
    verb_frame = re.search(r'<lexUnit [^>]* frame="([^"]+)"', content)
    sentences = []
    for text, body in SENTENCE.findall(content):
        annotations = []
        for annotation in body.split("<annotationSet")[2:]:  # The first holds only tags.
            frame = verb_frame or re.search(r'luName="[^"]+\.v"[^>]* frameName="([^"]+)"', annotation)
            if frame and (layers := layers_of(annotation)).get("Target"):
                annotations.append((layers, frame[1]))
        sentences.append((unescape(text), annotations))
    subjects = {
        element
        for _, annotations in sentences
        for layers, _ in annotations
        for span, element in layers.get("FE", {}).items()
        if layers.get("GF", {}).get(span) == "Ext"
    }
    for text, annotations in sentences:
        found = [
            link for layers, frame in annotations for link in function_links(text, layers, frame, subjects)
        ]
        if links := [link for link in found if min(link.head, link.dependent) >= 0]:
            yield Example(text.split(), links={"function": links}, source="framenet")


def running_texts() -> list[Path]:
    """Without those from the Wall Street Journal, whose text is the Treebank's."""
    paths = sorted((folder() / "fulltext").glob("*.xml"))
    return [path for path in paths if not re.search("PropBank|wsj", path.name, re.IGNORECASE)]


def verb_entries() -> list[Path]:
    """The files of example sentences for each sense of a verb."""
    index = (folder() / "luIndex.xml").read_text(encoding="utf-8")
    numbers = re.findall(r'hasAnnotation="true"[^>]* name="[^"]+\.v" ID="(\d+)"', index)
    return [folder() / "lu" / f"lu{number}.xml" for number in numbers]


def examples(paths: Iterable[Path]) -> list[Example]:
    return [example for path in paths for example in examples_in(path)]
