"""The table of phrases and their shorter equivalents."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib import resources

from mbsp.apps.compress.edits import Edit
from mbsp.apps.compress.structure import Structure
from mbsp.apps.compress.words import CLITICS, is_negation, plain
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
        self._shorter = {
            tuple(words[starts[n] : starts[n + 1]]): " ".join(shorter.split())
            for n, (_, shorter) in enumerate(table)
        }
        self._lengths = sorted(set(map(len, self._shorter)))

    def edits(self, sentence: Structure, tokenized: bool) -> Iterator[Edit]:
        forms = sentence.forms
        for start, end in (
            (n, n + length) for length in self._lengths for n in range(len(forms) - length + 1)
        ):
            if (shorter := self._shorter.get(tuple(forms[start:end]))) is None:
                continue
            in_name = sentence.entities[start].endswith(("PERSON", "ORG")) and shorter.islower()
            stranded = end < len(forms) and forms[end] in CLITICS
            # "I know who it's" is not English.
            dangling = (
                shorter.endswith(("'s", "'m", "'re", "'ll")) and not "".join(forms[end : end + 1]).isalnum()
            )
            if not (in_name or stranded or dangling) and (shorter or sentence.may_delete(start, end)):
                if sentence.words[start].istitle() and forms[start] != "i":
                    shorter = shorter[:1].upper() + shorter[1:]
                if tokenized:
                    shorter = _in_tokens(shorter)
                yield Edit(start, (shorter, *[""] * (end - start - 1)), COST)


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
    if any(map(is_negation, phrase.split())) and not any(map(is_negation, shorter.split())):
        return f"{shorter!r} would drop the negation of {phrase!r}. Keep a word such as 'not' or 'no'."
    return None


@cache
def _built_in() -> dict[str, str]:
    return tomllib.loads((resources.files(__package__) / "paraphrases.toml").read_text("utf-8"))
