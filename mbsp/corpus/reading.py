"""Read annotated sentences from files, folders and NLTK, whatever their format."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from mbsp.corpus import bracketed, conllu, jsonl, objects, tagged
from mbsp.corpus.columns import read_columns
from mbsp.corpus.roles import given_roles
from mbsp.data.corpus import Example
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import FilePath, input_name, is_gzip, read_lines

FORMATS = ("conllu", "conll", "mbt", "tagged", "slash", "trees", "jsonl")
SAMPLE_LINES = 500
NOT_A_CORPUS = re.compile(
    r"\..*|(readme|licen[cs]e|copying|contents|changes)(\..*)?|.*\.(md|xml|mbsp|toml)", re.I
)


def read_corpus(
    corpus: Any,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    encoding: str = "utf-8",
    tag_column: str | None = None,
) -> Iterator[Example]:
    """Yield the sentences of a file, a folder, an NLTK reader, a list of sentences, or a list of those.

    A file's `format` and the roles of its `columns`, like "word,tag,_,entity", are recognised unless given.
    `tag_column` chooses "xpos" or "upos" in CoNLL-U; the default is XPOS if the file has it.
    """
    if format not in (None, *FORMATS):
        raise SettingsError(f"unknown corpus format {format!r}. Choose from {', '.join(FORMATS)}.")
    if tag_column not in (None, *conllu.TAG_COLUMNS):
        raise SettingsError(f"the tag column is xpos or upos, not {tag_column!r}.")
    roles = given_roles(columns) if columns else None

    def read_file(path: FilePath) -> Iterator[Example]:
        name, lines = input_name(path), list(read_lines(path, encoding))
        stem = Path(Path(name).stem if is_gzip(name) else name).stem
        return _from(stem, read_corpus_lines(name, lines, format, roles, tag_column))

    def read_part(part: Any) -> Iterator[Example]:
        if objects.is_reader(part):
            name = Path(str(part.root)).name
            found = _from(name, objects.read_objects(name, objects.richest_view(part), roles))
        else:
            name, found = input_name(part), chain.from_iterable(map(read_file, corpus_files(part)))
        if (first := next(found, None)) is None:
            raise InputError(f"{name}: there are no sentences in it.")
        return chain([first], found)

    def read_all() -> Iterator[Example]:
        for named, parts in groupby([corpus] if _is_named(corpus) else corpus, _is_named):
            if named:
                yield from chain.from_iterable(map(read_part, parts))
            else:
                yield from _from("sentences", objects.read_objects("sentence", parts, roles))

    return read_all()


def _is_named(part: Any) -> bool:
    return isinstance(part, str | os.PathLike) or objects.is_reader(part)


def _from(source: str, examples: Iterable[Example]) -> Iterator[Example]:
    return (item if item.source else replace(item, source=source) for item in examples if item.words)


def corpus_files(path: FilePath) -> list[FilePath]:
    if str(path) == "-" or not Path(path).is_dir():
        return [path]
    entries = sorted(entry for entry in Path(path).iterdir() if not NOT_A_CORPUS.fullmatch(entry.name))
    return [file for entry in entries for file in corpus_files(entry)]


def recognised_format(lines: Sequence[str]) -> str:
    sample = lines[:SAMPLE_LINES]
    first = next((line for line in sample if line.strip() and not bracketed.COMMENT.match(line)), "")
    if re.match(r'\s*(\[\s*)?\{\s*"\w|\[?\s*\{?\s*$', first) and first:
        return "jsonl"
    if conllu.looks_like_conllu(sample):
        return "conllu"
    # A column file may open with a bracket too, but has no tagged words inside brackets.
    if bracketed.OPENING.match(first) and any(re.search(r"\([^\s()]+ [^\s()]+\)", line) for line in sample):
        return "trees"
    return "tagged" if tagged.separator_of(sample) else "conll"


def read_corpus_lines(
    name: str,
    lines: list[str],
    format: str | None = None,
    roles: Sequence[str] | None = None,
    tag_column: str | None = None,
) -> Iterable[Example]:
    """The sentences in these lines of text. Messages call them `name`."""
    for number, line in enumerate(lines[:SAMPLE_LINES], 1):
        if "\0" in line:
            raise InputError(f"{name}:{number}: this is not text. If it is UTF-16, pass --encoding utf-16.")
    format = format or recognised_format(lines)
    if format == "jsonl":
        return jsonl.read_jsonl(name, lines)
    if format == "trees":
        return bracketed.read_trees(name, lines)
    if format == "conllu" and not roles:
        return conllu.read_conllu(name, lines, tag_column)
    if format in ("tagged", "slash"):
        return tagged.read_tagged(name, lines, roles)
    return read_columns(name, lines, roles)
