"""Derive CoNLL-2000 chunks and links from a dependency tree, in Universal Dependencies or spaCy's English."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from mbsp.data.corpus import Link

SUBJECTS = frozenset({"nsubj", "nsubjpass", "expl"})
OBJECTS = frozenset({"obj", "dobj"})
AUXILIARIES = frozenset({"aux", "auxpass"})
PREPOSITIONS = frozenset({"prep", "agent", "case"})
NOMINAL_ROLES = SUBJECTS | OBJECTS | {"pobj", "iobj"}
NAME_PARTS = frozenset({"flat", "name", "goeswith"})
CLAUSE_PARTS = SUBJECTS | AUXILIARIES | {"mark", "csubj", "advcl", "cc", "neg", "discourse", "parataxis"}
PREMODIFIERS = {
    "NP": {"det", "predet", "amod", "compound", "nummod", "nmod", "poss", "quantmod", "advmod", "punct"},
    "VP": AUXILIARIES | {"neg", "advmod", "mark"},
    "ADJP": {"advmod", "amod", "compound"},
    "ADVP": {"advmod", "amod"},
}
TYPE_OF_CLASS = dict.fromkeys(("NOUN", "PROPN", "PRON", "NUM", "DET"), "NP") | {
    "VERB": "VP", "AUX": "VP", "ADJ": "ADJP", "ADV": "ADVP", "INTJ": "INTJ", "ADP": "PP", "SCONJ": "ADVP",
}  # fmt: skip
# Labels whose subtype changes their meaning. The "se" of "il se lève" is no subject.
SUBTYPES = {"compound:prt": "prt", "nmod:poss": "poss", "acl:relcl": "relcl"} | dict.fromkeys(
    ("expl:pv", "expl:pass", "expl:impers", "expl:comp", "expl:poss"), "clitic"
)
FUNCTIONS = {"obl:agent": "LGS", "nmod:agent": "LGS", "obl:tmod": "TMP", "obl:lmod": "LOC", "obl:arg": "CLR"}
FIXED_PAIRS = frozenset(
    {
        ("such", "as"),
        ("rather", "than"),
        ("instead", "of"),
        ("even", "if"),
        ("even", "though"),
        ("so", "that"),
    }
)
# With a clause as its object, what such a verb addresses is its indirect object.
ADDRESSING_VERBS = frozenset(
    {"tell", "ask", "teach", "show", "promise", "remind", "warn", "inform", "assure", "convince", "persuade"}
)


@dataclass
class Tree:
    """Heads count from 0, and the root's is -1. `tags` and `lemmas` refine English; any will do otherwise."""

    classes: list[str]  # universal parts of speech
    tags: list[str]
    lemmas: list[str]
    heads: list[int]
    labels: list[str]  # lose their subtypes
    features: list[str] = field(default_factory=list)  # UD's FEATS, if the tree has them
    deprels: list[str] = field(init=False)  # the labels as they were given

    def __post_init__(self) -> None:
        self.heads, self.deprels = list(self.heads), self.labels
        self.labels = [SUBTYPES.get(label, label.partition(":")[0]) for label in self.labels]
        if self.features:
            self._read_features()
        for copula in [index for index, label in enumerate(self.labels) if label == "cop"]:
            self._promote(copula)

    def _read_features(self) -> None:
        self.classes = list(self.classes)
        for index, (head, label) in enumerate(zip(self.heads, self.labels, strict=True)):
            if label in AUXILIARIES and head >= 0 and self.has(head, "VerbForm", "Part"):
                self.classes[head] = "VERB"  # Slavic treebanks tag a passive participle ADJ.
            elif label == "advmod" and self.has(index, "Polarity", "Neg"):
                self.labels[index] = "neg"

    def _promote(self, copula: int) -> None:
        """Make a copula the verb of its clause, as it is among chunks."""
        predicate = self.heads[copula]
        if predicate < 0:
            return
        self.heads[copula], self.labels[copula] = self.heads[predicate], self.labels[predicate]
        for index, head in enumerate(self.heads):
            if head == predicate and (self.labels[index] in CLAUSE_PARTS or index < copula < predicate):
                self.heads[index] = copula
        self.heads[predicate], self.labels[predicate] = copula, "attr"

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in range(len(self.heads) + 1)]
        for index, head in enumerate(self.heads):
            children[head].append(index)
        return children

    def dependents(self, head: int, labels: frozenset[str] | set[str]) -> list[int]:
        return [child for child in self.children[head] if self.labels[child] in labels]

    def has(self, index: int, name: str, value: str) -> bool:
        """Whether a word has this feature, alone or as in PronType=Int,Rel."""
        features = self.features[index] if self.features else ""
        values = f"|{features}".partition(f"|{name}=")[2].partition("|")[0]
        return value in values.split(",")

    def is_verb(self, index: int) -> bool:
        return index >= 0 and self.classes[index] in ("VERB", "AUX")

    def is_postposition(self, index: int) -> bool:
        """Whether a word marks the case of what precedes it. It then ends that word's chunk."""
        return self.labels[index] == "case" and 0 <= self.heads[index] < index and self.tags[index] != "POS"

    def conjuncts(self, index: int) -> list[int]:
        found = [index]
        for member in found:  # The list grows as it is read.
            later = self.dependents(member, {"conj"})
            found += [
                other for other in later if other > member and self.is_verb(other) == self.is_verb(index)
            ]
        return found


def chunk_type(tree: Tree, index: int) -> str:
    label, word_class = tree.labels[index], tree.classes[index]
    if label == "prt":
        return "PRT"
    if tree.features and word_class == "VERB" and label in NOMINAL_ROLES:
        return "VP"  # A verbal noun has arguments of its own.
    if tree.tags[index] == "POS" or (label in NOMINAL_ROLES and word_class != "PUNCT"):
        return "NP"
    if label in PREPOSITIONS:
        return "PP"
    if label == "mark" and word_class != "PART":
        return "SBAR"
    if label == "neg" and tree.features:
        return "ADVP"  # In many languages it stands far from its verb, and only a chunk can be linked.
    if label in ("cc", "preconj", "neg") and tree.lemmas[index] != "never":
        return ""
    if label in AUXILIARIES:  # Cut off from its verb: by the subject, in a question.
        subjects = tree.dependents(tree.heads[index], SUBJECTS)
        return "" if any(subject > index for subject in subjects) else "VP"
    return "NP" if tree.tags[index] == "$" else TYPE_OF_CLASS.get(word_class, "")


def branch(tree: Tree, index: int, head: int) -> int:
    """The dependent of `head` that `index` lies under, or -1."""
    for _ in range(8):
        if index < 0 or tree.heads[index] == head:
            return index
        index = tree.heads[index]
    return -1


def chunk_start(tree: Tree, head: int, kind: str) -> int:
    start = head
    while start > 0 and tree.tags[start] != "POS":
        before = start - 1
        if (
            kind == "VP"
            and tree.labels[head] == "xcomp"
            and tree.heads[head] == before
            and tree.is_verb(before)
        ):
            head = before  # "wants to buy" is one chunk.
        else:
            top = branch(tree, before, head)
            if top < 0 or tree.labels[top] not in PREMODIFIERS.get(kind, ()):
                break
            if (
                tree.tags[before] != "POS"
                and tree.labels[before] in PREPOSITIONS | {"mark"}
                and (kind != "VP" or tree.classes[before] != "PART")
            ):
                break
            if kind == "VP" and tree.classes[before] not in ("AUX", "VERB", "PART", "ADV"):
                break
        start = before
    loose = ("PUNCT", "CCONJ", "ADV") if kind == "VP" else ("PUNCT", "CCONJ")
    while start < head and (tree.classes[start] in loose or (kind == "VP" and tree.labels[start] == "neg")):
        start += 1
    return start


def phrase_head(tree: Tree, last: int) -> int:
    """The head of the chunk that ends at `last`: itself, but for dates, names and fixed phrases."""
    while tree.features and tree.is_postposition(last):
        last -= 1
    head, label = tree.heads[last], tree.labels[last]
    if 0 <= head < last and (
        label in NAME_PARTS | {"fixed", "mwe"} or (label == "nummod" and head == last - 1)
    ):
        between = range(head + 1, last)
        if all(tree.heads[index] == head and tree.labels[index] == label for index in between):
            return head
    if head == last - 1 >= 0 and label == "pcomp" and tree.classes[last] == "ADP":
        return head  # "because of"
    if 0 <= head < last and tree.is_verb(head) and tree.features:
        helpers = range(head + 1, last + 1)
        if all(tree.heads[index] == head and tree.labels[index] in AUXILIARIES for index in helpers):
            return head  # Auxiliaries follow their verb where verbs come last.
    return last


def chunks(tree: Tree) -> list[str]:
    """IOB2 chunk tags."""
    tags = ["O"] * len(tree.heads)
    last = len(tags) - 1
    while last >= 0:
        head = phrase_head(tree, last)
        kind = chunk_type(tree, head)
        start = chunk_start(tree, head, kind) if kind else last
        if kind:
            tags[start : last + 1] = [f"B-{kind}"] + [f"I-{kind}"] * (last - start)
        last = start - 1
    for index in range(1, len(tags)):
        kind = tags[index][2:]
        if (tree.lemmas[index - 1].lower(), tree.lemmas[index]) in FIXED_PAIRS and kind in ("PP", "SBAR"):
            tags[index - 1 : index + 1] = f"B-{kind}", f"I-{kind}"
        elif tags[index][0] == "B" and is_flat_conjunct(tree, index) and tags[index - 2][2:] == kind:
            tags[index - 1] = tags[index] = f"I-{kind}"
    return tags


def is_flat_conjunct(tree: Tree, index: int) -> bool:
    """A bare second conjunct stays in the first's chunk: [cats and dogs], [Baring & Co.]."""
    first = tree.heads[index]
    if tree.labels[index] != "conj" or first != index - 2 or first < 0 or tree.labels[index - 1] != "cc":
        return False
    return tree.lemmas[index - 1] == "&" or tree.classes[first] == tree.classes[index] in (
        "NOUN",
        "ADJ",
        "ADV",
        "NUM",
    )


def is_nonfinite(tree: Tree, index: int) -> bool:
    first = min([index, *tree.dependents(index, AUXILIARIES)])
    return tree.tags[first] in ("TO", "VB", "VBG", "VBN") or not tree.is_verb(index)


def relation_type(tree: Tree, verb: int, index: int) -> str:
    label = tree.labels[index]
    if label in SUBJECTS:
        return "SBJ"
    if label in OBJECTS:
        addressed = tree.lemmas[verb] in ADDRESSING_VERBS and tree.dependents(verb, {"ccomp", "xcomp"})
        return "IOBJ" if addressed else "OBJ"
    if label in ("iobj", "dative") and tree.classes[index] != "ADP":
        return "IOBJ"
    if label in ("attr", "acomp", "oprd") or (label == "xcomp" and not tree.is_verb(index)):
        existential = any(tree.tags[other] == "EX" for other in tree.children[verb])
        return "SBJ" if existential and label == "attr" else "PRD"
    if label == "neg" and tree.features:
        return "ADV"
    if label in ("advmod", "npadvmod", "obl") and all(
        map(tree.is_postposition, tree.dependents(index, {"case"}))
    ):
        return "ADV"
    return ""


def arguments(tree: Tree, verb: int) -> Iterator[tuple[int, str]]:
    for child in tree.children[verb]:
        if kind := relation_type(tree, verb, child):
            yield child, kind
        elif tree.labels[child] == "ccomp" and child > verb and is_nonfinite(tree, child):
            # spaCy makes "him" only a subject in "saw him leave" and "made him happy".
            if tree.dependents(child, {"mark"}):
                continue
            yield from ((word, "OBJ") for word in tree.dependents(child, SUBJECTS) if verb < word < child)
            if not tree.is_verb(child):
                yield child, "PRD"


def relations(tree: Tree) -> list[Link]:
    """Every conjunct has the role of the first, and a conjoined verb shares its subject."""
    links = []
    subjects: dict[int, list[int]] = {}
    for verb in filter(tree.is_verb, range(len(tree.heads))):
        found = [(member, kind) for child, kind in arguments(tree, verb) for member in tree.conjuncts(child)]
        if tree.labels[verb] == "conj" and all(kind != "SBJ" for _, kind in found):
            found += [(subject, "SBJ") for subject in subjects.get(tree.heads[verb], ())]
        subjects[verb] = [member for member, kind in found if kind == "SBJ"]
        links += [Link(verb, member, kind) for member, kind in found]
    return links


def attachments(tree: Tree) -> list[Link]:
    links = []
    for index, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True)):
        if head < 0:
            continue
        if label in ("prep", "agent", "dative") and tree.dependents(index, {"pobj", "pcomp", "prep"}):
            links += [Link(head, member, "PP") for member in tree.conjuncts(index)]
        elif label == "case" and index < head and tree.heads[head] >= 0:
            phrase = tree.heads[head] if tree.labels[head] == "conj" else head
            if tree.heads[phrase] >= 0:
                links.append(Link(tree.heads[phrase], index, "PP"))
        elif label == "relcl" or (label == "acl" and tree.features):
            pronouns = (word for word in range(head + 1, index) if is_relative(tree, word))
            links += [Link(head, word, "REL") for word in pronouns if branch(tree, word, index) >= 0][:1]
    return links


def is_relative(tree: Tree, index: int) -> bool:
    return tree.tags[index] in ("WDT", "WP", "WP$") or tree.has(index, "PronType", "Rel")


def functions(tree: Tree) -> list[Link]:
    """What the subtypes of UD's labels tell of each oblique phrase, which is linked by its preposition."""
    links = []
    for index, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True)):
        if label in ("obl", "nmod") and tree.is_verb(head):
            marker = min([index, *tree.dependents(index, {"case"})])
            links.append(Link(head, marker, FUNCTIONS.get(tree.deprels[index], "")))
    return links
