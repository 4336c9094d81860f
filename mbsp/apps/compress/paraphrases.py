"""The table of phrases and their shorter equivalents."""

import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import resources
from itertools import pairwise

import numpy as np

from mbsp.apps.compress.edits import Edits
from mbsp.apps.compress.guards import Guards
from mbsp.apps.compress.structure import Structure, where
from mbsp.apps.compress.words import Phrasebook, has_negation, plain
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import FilePath
from mbsp.tokenizer import tokenize, tokenize_many

COST = 0.1  # below that of deleting any word, since nothing is lost
HEADERS = frozenset(
    """
    phrase paraphrase long short longer shorter from to source target original replacement find replace
    """.split()
)


class Paraphrases:
    """The built-in table, extended or overruled by `extra`."""

    def __init__(self, extra: Mapping[str, str]) -> None:
        for phrase, shorter in extra.items():
            if fault := _fault(phrase, shorter):
                raise SettingsError(fault)
        table = [*_built_in().items(), *extra.items()]
        batch, bounds = tokenize_many([phrase for phrase, _ in table])
        words, starts = batch.tokens.labels["word"].renamed(plain).tolist(), batch.sentence_bounds[bounds]
        self._book = Phrasebook(words[first:stop] for first, stop in pairwise(starts))
        self._shorter = np.array([" ".join(shorter.split()) for _, shorter in table], object)

    def edits(self, s: Structure, guards: Guards, tokenized: bool) -> Edits:
        """Every place where a paraphrase can stand."""
        found = [(np.zeros(0, np.int32), 0, np.zeros(0, np.int32)), *self._book.find(s.forms, s.tokens.stop)]
        starts = np.concatenate([starts for starts, _, _ in found])
        ends = np.concatenate([starts + length for starts, length, _ in found])
        words = self._shorter[np.concatenate([phrases for _, _, phrases in found])]
        is_lower, is_contraction = (
            np.array([test(word) for word in words], np.bool_)
            for test in (str.islower, lambda word: word.endswith(("'s", "'m", "'re", "'ll")))
        )
        in_name = s.entity("PERSON", "ORG")[starts] & is_lower | s.is_name[ends - 1] & guards.joined[ends]
        in_name |= s.is_name[starts] & guards.joined[starts]
        stranding = s.tokens.at(s.word("clitic"), 1)[ends - 1]
        dangling = is_contraction & ~s.tokens.at(s.is_word, 1)[ends - 1]  # "I know who it's" is not English.
        usable = ~(in_name | stranding | dangling) & ((words != "") | guards.allow(starts, ends))
        starts, ends, words = starts[usable], ends[usable], words[usable]
        for row in where((s.is_capitalized & ~s.form("i"))[starts]):
            words[row] = words[row][:1].upper() + words[row][1:]
        if tokenized:
            words[:] = list(map(_in_tokens, words))
        return Edits(starts, ends, np.full(len(starts), COST), words, np.zeros(len(starts), np.bool_))


def read_paraphrases(path: FilePath, encoding: str = "utf-8") -> dict[str, str]:
    """Read CSV or TSV whose first columns are a phrase and what may stand for it. A header is optional."""
    from mbsp.classify.tabular.spreadsheet import Spreadsheet

    sheet = Spreadsheet.read(path, encoding, has_header=False)
    table: dict[str, str] = {}
    for line, phrase, shorter in zip(sheet.lines, *sheet.columns[:2], strict=True):
        if {phrase.lower(), shorter.lower()} <= HEADERS:
            continue
        phrase = " ".join(plain(phrase).split())
        fault = _fault(phrase, shorter)
        if table.setdefault(phrase, shorter) != shorter:
            fault = f"{phrase!r} already has the paraphrase {table[phrase]!r}. Keep one of the two."
        if fault:
            raise InputError(f"{sheet.source}:{line}: {fault}")
    return table


@lru_cache(maxsize=1024)
def _in_tokens(phrase: str) -> str:
    return " ".join(tokenize(phrase).tokens.labels["word"].tolist())


def _fault(phrase: str, shorter: str) -> str | None:
    if not phrase.strip():
        return f"the phrase that {shorter!r} stands for is missing."
    if len(shorter) > len(phrase) and len(shorter.split()) >= len(phrase.split()):
        return f"{shorter!r} is longer than {phrase!r}. Put the phrase first, and then its shorter form."
    if has_negation(phrase) and not has_negation(shorter):
        return f"{shorter!r} would drop the negation of {phrase!r}. Keep a word such as 'not' or 'no'."
    return None


@cache
def _built_in() -> dict[str, str]:
    return tomllib.loads((resources.files(__package__) / "paraphrases.toml").read_text("utf-8"))
