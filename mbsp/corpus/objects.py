"""Corpora that are already in memory: NLTK's readers, and lists of trees or of tagged sentences."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mbsp.corpus.roles import by_role, recognised_roles
from mbsp.corpus.sheet import Sheet
from mbsp.data.corpus import Example
from mbsp.errors import InputError

VIEWS = ("parsed_sents", "iob_sents", "chunked_sents", "tagged_sents")  # the richest first


def is_reader(corpus: object) -> bool:
    return hasattr(corpus, "fileids")


def richest_view(reader: Any) -> Iterable[Any]:
    for view in (getattr(reader, name) for name in VIEWS if hasattr(reader, name)):
        try:
            sentences = view()
            first = next(iter(sentences), None)
        except ValueError:  # A CoNLL reader has every view, and refuses those that it has no columns for.
            continue
        if isinstance(first, list) and (
            not hasattr(first, "label") or _is_parse(first) or _is_chunked(first)
        ):
            return sentences
    raise InputError(f"{reader!r} has no tagged, chunked or parsed sentences.")


def _is_parse(tree: Any) -> bool:
    return all(isinstance(leaf, str) for leaf in tree.leaves()) and all(
        isinstance(node.label(), str)
        and (len(node) == 1 or not any(isinstance(child, str) for child in node))
        for node in tree.subtrees()
    )


def _is_chunked(tree: Any) -> bool:
    return tree.height() <= 3 and all(isinstance(leaf, tuple) for leaf in tree.leaves())


def read_objects(name: str, sentences: Iterable[Any], roles: Sequence[str] | None) -> Iterator[Example]:
    """Messages give a sentence's number where they would give a file's line."""
    sheet = Sheet(name)
    for number, sentence in enumerate(sentences, 1):
        if isinstance(sentence, Example):
            yield _checked(sentence, f"{name}:{number}")
            continue
        if hasattr(sentence, "leaves"):
            from nltk.chunk import tree2conlltags

            from mbsp.corpus.trees import example_of

            if _is_parse(sentence):
                yield example_of(sentence)
                continue
            sentence = tree2conlltags(sentence) if _is_chunked(sentence) else None
        if not isinstance(sentence, list | tuple) or not all(
            isinstance(row, list | tuple) for row in sentence
        ):
            raise InputError(
                f"{name}:{number}: a sentence is an Example, a tree or a list like [(word, tag)]."
            )
        sheet.add_sentence(number, (["" if cell is None else str(cell) for cell in row] for row in sentence))
    if sheet.rows:
        width = len(roles or sheet.rows[0])
        for row, cells in enumerate(sheet.rows):
            if len(cells) != width:
                raise sheet.error(row, f"expected {width} values for each token, but found {tuple(cells)}.")
        yield from sheet.examples(by_role(sheet, roles or recognised_roles(sheet)))


def _checked(example: Example, place: str) -> Example:
    size = len(example.words)
    for layer, values in example.labels.items():
        if len(values) != size:
            raise InputError(f"{place}: there are {size} words, but {len(values)} labels for {layer}.")
    for layer, found in example.links.items():
        if not all(0 <= head < size and 0 <= dependent < size for head, dependent, _ in found):
            raise InputError(f"{place}: a link for {layer} points outside the sentence's {size} words.")
    return example
