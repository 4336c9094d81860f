"""Derive the links that facts need from a dependency tree, in Universal Dependencies or spaCy's English.

COMP   a clause that completes a verb or an adjective     said [that it rained]
OPEN   the same, with its subject understood              asked him [to leave]
ADV    any other clause under a verb or an adjective      left [because it rained], left [without paying]
SUBJ   a clause that is a subject                         [smoking cigars] is costly
REL    a relative clause                                  the firm [that she founded]
NOUN   any other clause under a noun                      a firm [founded in 1990], the claim [that it rained]
CONJ   a conjunct, linked to the one before it            Peru and [Chile]
APPOS  an apposition                                      Okoro, [the chief executive]
PRT    a verb's particle                                  laid [off]
"""

from mbsp.corpus.dependencies import OBJECTS, SUBJECTS, Tree
from mbsp.data.corpus import Link

LINK_OF_LABEL = {
    "ccomp": "COMP", "xcomp": "OPEN", "oprd": "OPEN", "acomp": "OPEN", "advcl": "ADV", "pcomp": "ADV",
    "prep": "ADV", "csubj": "SUBJ", "csubjpass": "SUBJ", "relcl": "REL", "acl": "NOUN",
}  # fmt: skip
NOMINAL_CLASSES = ("NOUN", "PROPN", "PRON", "NUM", "DET")
COMPLEMENTS = OBJECTS | {"ccomp", "xcomp", "attr", "acomp"}
SENTENCE_JOINTS = (";", "--", "—")


def clause_links(tree: Tree) -> list[Link]:
    """At most one link for each word, to the word that governs it."""
    links: dict[int, Link] = {}
    for word, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True)):
        if head < 0:
            continue
        if label == "conj":
            earlier = [other for other in tree.dependents(head, {"conj"}) if other < word]
            links[word] = Link(max(earlier, default=head), word, "CONJ")
        elif label in ("appos", "prt"):
            links[word] = Link(head, word, label.upper())
        elif tree.is_verb(word) and (link := _clause_link(tree, word)):
            links[word] = link
    for word, head in enumerate(tree.heads):
        if _is_aside(tree, word) and head not in links:
            links[head] = Link(word, head, "COMP")
    return list(links.values())


def _clause_link(tree: Tree, verb: int) -> Link | None:
    head, kind = tree.heads[verb], LINK_OF_LABEL.get(tree.labels[verb])
    if tree.labels[verb] == "pcomp":  # spaCy hangs "paying" on "without".
        while (
            head >= 0 and tree.labels[head] in ("prep", "agent", "pcomp", "conj") and not tree.is_verb(head)
        ):
            head = tree.heads[head]
    if kind is None or head < 0:
        return None
    if kind == "COMP" and any(tree.lemmas[word] in SENTENCE_JOINTS for word in range(verb, head)):
        return None  # spaCy makes the first of two joined sentences a complement of the second.
    if kind != "REL" and tree.classes[head] in NOMINAL_CLASSES:
        kind = "NOUN"
    return Link(head, verb, kind)


def _is_aside(tree: Tree, word: int) -> bool:
    """Whether this is "said" in "The town, he said, has fallen", which governs its own head."""
    return (
        tree.labels[word] == "parataxis"
        and tree.is_verb(word)
        and tree.is_verb(tree.heads[word])
        and bool(tree.dependents(word, SUBJECTS))
        and not tree.dependents(word, COMPLEMENTS)
    )
