"""Universal part-of-speech tags from Penn Treebank tags."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Column, Strings
from mbsp.formats.fields import is_among

_PENN_TAGS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "CONJ": "",  # its name in version 1
    "DET": "DT PDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ WDT EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' ( ) -LRB- -RRB- HYPH NFP",
    "SCONJ": "",
    "SYM": "SYM $ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW LS ADD GW XX",
}
_NAMES = Strings.of([*_PENN_TAGS, ""])
_CODES = {tag: code for code, (name, tags) in enumerate(_PENN_TAGS.items()) for tag in (name, *tags.split())}


def universal_tags(labels: Mapping[str, Column]) -> Column:
    """The column `pos` if the model gives it. Otherwise universal tags stay and foreign ones give "".

    Lemmas and chunks settle what Penn leaves open.
    """

    if "pos" in labels:
        return labels["pos"]

    def has(name: str, *values: str) -> NDArray[np.bool_]:
        return is_among(labels[name], *values) if name in labels else np.zeros(len(codes), dtype=bool)

    codes = labels["tag"].map(lambda tag: _CODES.get(tag, len(_PENN_TAGS)), np.int32)
    verb = has("tag", *_PENN_TAGS["VERB"].split())
    # "have" and "do" are auxiliaries if their verb chunk goes on, other than with "to".
    goes_on = np.append((has("chunk", "I-VP") & ~has("tag", "TO"))[1:], False)
    codes[verb & (has("lemma", "be") | has("lemma", "have", "do") & goes_on)] = _CODES["AUX"]
    codes[has("tag", "IN") & has("chunk", "B-SBAR", "I-SBAR")] = _CODES["SCONJ"]
    codes[has("tag", "TO") & has("chunk", "B-PP", "I-PP")] = _CODES["ADP"]
    codes[has("tag", "RB") & has("lemma", "not")] = _CODES["PART"]
    return Column(codes, _NAMES)


def own_tags(labels: Mapping[str, Column]) -> Column:
    """The treebank's own tags; "" where a model has only universal ones."""
    if "xpos" in labels or "pos" in labels:
        return labels.get("xpos", labels["tag"])
    return labels["tag"].renamed(lambda tag: "" if tag in _PENN_TAGS and tag != "SYM" else tag)
