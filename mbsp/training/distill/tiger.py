"""Turn the TIGER trees of spaCy's German pipelines into Universal Dependencies.

In TIGER an auxiliary, a preposition or a conjunction heads its phrase. In UD it depends on a content word.
"""

from mbsp.training.distill.teacher import Sentence, Word

TELLING_LABELS = frozenset({"sb", "nk"})
VERBS = ("VERB", "AUX")
NOMINALS = ("NOUN", "PROPN", "PRON", "NUM", "DET", "X")
PREPOSITIONS = ("APPR", "APPRART", "APPO")
LABELS = {
    "ROOT": "root", "sb": "nsubj", "ep": "expl", "ph": "expl", "oa": "obj", "oa2": "obj", "og": "obj",
    "da": "iobj", "pd": "xcomp", "oc": "xcomp", "op": "obl:arg", "sbp": "obl:agent", "cvc": "obl",
    "ams": "obl", "cc": "obl", "mo": "advmod", "ng": "advmod", "ag": "nmod", "pg": "nmod", "mnr": "nmod",
    "app": "appos", "rc": "acl:relcl", "re": "ccomp", "rs": "parataxis", "par": "parataxis", "cj": "conj",
    "cd": "cc", "ju": "cc", "cp": "mark", "pm": "mark", "cm": "case", "ac": "case", "svp": "compound:prt",
    "pnc": "compound", "nmc": "compound", "adc": "compound", "uc": "compound", "avc": "fixed",
    "vo": "vocative", "dm": "discourse",
}  # fmt: skip
CLAUSE_LABELS = {"sb": "csubj", "mo": "advcl", "cc": "advcl", "mnr": "acl"}
NOUN_PART_LABELS = {
    "DET": "det",
    "PRON": "det",
    "ADJ": "amod",
    "VERB": "amod",
    "NUM": "nummod",
    "ADV": "advmod",
}


def make_universal(sentence: Sentence) -> None:
    """Change the heads and labels of a sentence in place."""
    for place, word in enumerate(sentence):
        if word.label == "cd" and (conjuncts := _dependents(sentence, place, "cj")):
            word.label = "cj"
            _demote(sentence, place, conjuncts[0], "cd")
    for place, word in enumerate(sentence):
        if word.tag in PREPOSITIONS and (parts := _dependents(sentence, place, "nk")):
            nouns = [part for part in parts if sentence[part].pos in ("NOUN", "PROPN")]
            _demote(sentence, place, nouns[0] if nouns else parts[-1], "ac")
    for place in sorted(range(len(sentence)), key=lambda place: -_depth(sentence, place)):
        if sentence[place].pos == "AUX":
            _demote_auxiliary(sentence, place)
    labels = [_universal_label(sentence, place) for place in range(len(sentence))]
    for word, label in zip(sentence, labels, strict=True):
        if word.label == "ng":
            word.features = "Polarity=Neg"
        word.label = label


def _dependents(sentence: Sentence, head: int, *labels: str) -> list[int]:
    return [place for place, word in enumerate(sentence) if word.head == head and word.label in labels]


def _depth(sentence: Sentence, place: int) -> int:
    depth = 0
    while (place := sentence[place].head) >= 0:
        depth += 1
    return depth


def _demote(sentence: Sentence, old: int, new: int, label: str) -> None:
    """Let the dependent `new` take the place, the label and the other dependents of its head `old`."""
    for word in sentence:
        if word.head == old:
            word.head = new
    sentence[new].head, sentence[new].label = sentence[old].head, sentence[old].label
    sentence[old].head, sentence[old].label = new, label


def _demote_auxiliary(sentence: Sentence, place: int) -> None:
    auxiliary = sentence[place]
    for verb in _dependents(sentence, place, "oc", "pd"):
        if not _is_finite_clause(sentence, verb) and (label := _auxiliary_label(auxiliary, sentence[verb])):
            _demote(sentence, place, verb, label)
            return


def _auxiliary_label(auxiliary: Word, main: Word) -> str:
    is_becoming = auxiliary.lemma == "werden"
    if main.tag == "VVPP" and (is_becoming or main.label == "pd"):
        return "aux:pass"
    if main.label == "oc":
        return "aux"
    return "cop" if auxiliary.lemma == "sein" else ""


def _is_finite_clause(sentence: Sentence, verb: int) -> bool:
    verbs = [verb, *_dependents(sentence, verb, "aux", "aux:pass", "cop")]
    return any(sentence[place].tag.endswith("FIN") for place in verbs)


def _universal_label(sentence: Sentence, place: int) -> str:
    word = sentence[place]
    head = sentence[word.head]
    if word.label == "nk":
        return NOUN_PART_LABELS.get(word.pos, "compound") if place < word.head else "appos"
    if word.label in CLAUSE_LABELS and (word.pos in VERBS or _dependents(sentence, place, "cop")):
        return CLAUSE_LABELS[word.label]
    if word.label == "oc" and _is_finite_clause(sentence, place):
        return "ccomp"
    if word.label == "oc" and head.pos == "NOUN":
        return "acl"
    if word.label == "mo" and (word.pos in NOMINALS or _dependents(sentence, place, "ac")):
        return "obl"
    if word.label in ("op", "mnr") and word.pos == "ADV":  # "darauf"
        return "advmod"
    if word.label == "sb" and _dependents(sentence, word.head, "aux:pass"):
        return "nsubj:pass"
    return LABELS.get(word.label, word.label)
