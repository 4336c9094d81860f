"""Test sets for roles and senses, from NLTK's PropBank and SemCor. No model that ships learns from them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from html import unescape
from pathlib import Path
from typing import NamedTuple

from common import nltk_corpus
from mbsp.models.recipe.propbank import NAMES
from mbsp.models.recipe.senses import noun_senses

from mbsp.corpus.constituents import CLAUSES, Node, unescaped
from mbsp.data.corpus import Example, Link

NOT_PHRASES = CLAUSES | {"SBAR", "VP"}
TOKEN = re.compile(r"<(?:wf|punc)([^>]*)>([^<]+)<")
ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')


class Proposition(NamedTuple):
    terminal: int  # the verb's; empty elements count
    arguments: list[tuple[str, list[tuple[int, int]]]]  # label; first terminal and height of each mention


@cache
def propositions() -> dict[tuple[str, int], list[Proposition]]:
    """By file and sentence."""
    found = defaultdict(list)
    for line in nltk_corpus("propbank").raw("prop.txt").splitlines():
        path, sentence, terminal, _, _, _, *fields = line.split()
        arguments = []
        for pointer, label, *rest in (field.split("-") for field in fields):
            if (label := rest[0] if label == "ARGM" and rest else label) in NAMES:
                arguments.append(
                    (label, [(int(n), int(up)) for n, up in re.findall(r"(\d+):(\d+)", pointer)])
                )
        found[path.rpartition("/")[2], int(sentence)].append(Proposition(int(terminal), arguments))
    return found


def ancestries(node: Node, above: tuple[Node, ...] = ()) -> Iterator[tuple[Node, ...]]:
    """For each terminal, the nodes from it up to the root."""
    if node.word:
        yield (node, *above)
    for child in node.children:
        yield from ancestries(child, (node, *above))


def role_links(proposition: Proposition, terminals: list[tuple[Node, ...]]) -> Iterator[Link]:
    """A role goes to the overt member of its chain that is nearest the verb. Clauses get none."""
    verb = terminals[proposition.terminal][0].start
    yield Link(verb, verb, "")
    for label, places in proposition.arguments:
        nodes = [terminals[first][height] for first, height in places]
        # "a director" has the role in "was named [* a director]".
        nodes = [node.parts[0] if node.category == "S" and len(node.parts) == 1 else node for node in nodes]
        overt = [node for node in nodes if node.is_overt and not node.start <= verb < node.end]
        nearest = min(overt, key=lambda node: abs(node.head.start - verb), default=None)
        if nearest and nearest.category not in NOT_PHRASES:
            yield from (Link(verb, member.head.start, label) for member in nearest.conjuncts())


def role_examples(files: Iterable[str]) -> Iterator[Example]:
    """From files of the Treebank sample."""
    for file in files:
        for number, root in enumerate(map(Node.of, nltk_corpus("treebank").parsed_sents(file))):
            terminals = list(ancestries(root))
            links = [link for item in propositions()[file, number] for link in role_links(item, terminals)]
            yield Example([unescaped(leaf.word) for leaf in root.leaves()], links={"role": links})


def semcor_files() -> list[Path]:
    """Those in which nouns are annotated."""
    return sorted(Path(str(nltk_corpus("semcor").root)).glob("brown[12]/tagfiles/*.xml"))


def sense_examples(paths: Iterable[Path]) -> Iterator[Example]:
    for sentence in (part for path in paths for part in path.read_text(encoding="utf-8").split("<s ")[1:]):
        words: list[str] = []
        senses: list[str] = []
        for attributes, text in TOKEN.findall(sentence):
            marks, parts = dict(ATTRIBUTE.findall(attributes)), list(filter(None, unescape(text).split("_")))
            key = f"{marks.get('lemma')}%{marks.get('lexsn', '').partition(';')[0]}"
            sense = noun_senses().get(key, (0, ""))[1]
            head = parts.index("of") - 1 if "of" in parts[1:] else len(parts) - 1
            words += parts
            senses += [sense * (place == head) for place in range(len(parts))]
        yield Example(words, {"sense": senses})
