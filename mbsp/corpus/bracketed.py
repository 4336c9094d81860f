"""Penn Treebank trees, on one line each or on many."""

import re
from collections.abc import Iterator, Sequence

from mbsp.data.corpus import Example
from mbsp.errors import InputError

OPENING = re.compile(r"\s*\(\s*(\(|[^\s()]+\s*\(|[^\s()]*\s*$)")
COMMENT = re.compile(r"\s*(#|;|\*x\*|%)")
DEEPEST = 200


def tree_example(text: str) -> Example:
    from nltk import Tree

    from mbsp.corpus.trees import example_of

    try:
        tree = Tree.fromstring(text)
    except ValueError:
        raise InputError("this is not one tree in brackets.") from None
    for node in tree.subtrees():
        if not len(node) or (len(node) > 1 and any(isinstance(child, str) for child in node)):
            found = " ".join(str(node).split())[:60]
            raise InputError(f"each word of a tree needs its own tag, as in (NN dog), unlike {found}.")
    return example_of(tree)


def read_trees(name: str, lines: Sequence[str]) -> Iterator[Example]:
    parts: list[str] = []
    depth = first = 0
    for number, line in enumerate(lines, 1):
        if not depth and COMMENT.match(line):
            continue
        for part in re.findall(r"[()]|[^()]+", line + " "):
            if not depth:
                if part.isspace():
                    continue
                if part != "(":
                    raise InputError(f"{name}:{number}: {part.strip()[:40]!r} stands outside any tree.")
                parts, first = [], number
            parts.append(part)
            depth += (part == "(") - (part == ")")
            if depth > DEEPEST:
                raise InputError(f"{name}:{first}: this tree is over {DEEPEST} brackets deep.")
            if not depth:
                try:
                    yield tree_example("".join(parts))
                except InputError as error:
                    raise InputError(f"{name}:{first}: {error}") from None
    if depth:
        raise InputError(f"{name}:{first}: the tree that starts here lacks {depth} of its closing brackets.")
