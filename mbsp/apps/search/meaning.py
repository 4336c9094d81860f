"""What the words and labels of a pattern mean for a model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

from mbsp.apps.search.steps import WORD_KINDS, Step, Test
from mbsp.apps.search.syntax import Atom, Element, PatternError
from mbsp.apps.search.words import PhraseSet, WordSet
from mbsp.data.strings import Strings
from mbsp.pipeline import Pipeline
from mbsp.tags import LABELS
from mbsp.tokenizer import Splitter, tokenize_many

# The columns that each kind of test reads. A label that is of several kinds counts as the first.
COLUMNS = {
    "tag": ("tag",),
    "chunk": ("chunk",),
    "pnp": ("chunk",),
    "entity": ("entity",),
    "relation": ("relations", "function"),
    "pos": ("pos", "tag", "lemma", "chunk"),
    "word": (),
    "lemma": ("lemma",),
    "either": ("lemma",),
}
_UNIVERSAL_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()


def labels_of(pipeline: Pipeline) -> dict[str, list[str]]:
    """The labels of each kind that the model can give. A stage that does not tell is taken to be English."""
    labels: dict[str, list[str]] = {}
    for kind in ("tag", "chunk", "pnp", "entity", "relation"):
        stages: list[Any] = [stage for stage in pipeline.active if set(stage.provides) & set(COLUMNS[kind])]
        found = []
        for stage in stages:
            if kind == "pnp":
                found.append("PNP")
            elif not hasattr(stage, "labels"):
                found += LABELS[kind]
            else:
                found += (label[2:] if kind in ("chunk", "entity") else label for label in stage.labels)
        labels[kind] = sorted(set(found) - {"", "PNP" * (kind == "chunk")})
    return labels | {"pos": _UNIVERSAL_TAGS if labels["tag"] else []}


class Meaning:
    """Turns the elements of one pattern into steps."""

    def __init__(self, source: str, pipeline: Pipeline, lists: Mapping[str, Iterable[str]]) -> None:
        self._source, self._lists, self._splitter = source, lists, pipeline.splitter
        self._labels = labels_of(pipeline)
        self._has_lemmas = any("lemma" in stage.provides for stage in pipeline.active)
        self._entries: dict[str, list[str]] = {}

    def steps(self, element: Element) -> list[Step]:
        """The steps, any one of which matches the element."""
        exclusions = tuple(test for atom in element.exclusions for test in self._tests(atom))
        steps = _merged([step for atoms in element.options for step in self._option(atoms)])
        return [replace(step, tests=step.tests + exclusions) for step in steps or [Step()]]

    def _error(self, atom: Atom, cause: str) -> PatternError:
        return PatternError.at(self._source, atom.place, cause)

    def _option(self, atoms: tuple[Atom, ...]) -> list[Step]:
        tests = [test for atom in atoms for test in self._tests(atom)]
        if len(tests) == 1 and tests[0].kind in WORD_KINDS and not tests[0].negated:
            whole_phrases = [Step(phrases=phrases, phrase_kind=tests[0].kind) for phrases in tests[0].phrases]
            return [Step((replace(tests[0], phrases=()),)), *whole_phrases]
        words = [
            atom for atom in atoms if not (atom.kind or atom.wild or atom.negated or self._is_label(atom))
        ]
        if len(words) > 1:
            raise self._error(
                atoms[0], "/ asks for both at once. For either write |, and for a slash write \\/."
            )
        span = next((test for test in tests if test.is_span), None)
        return [Step(tuple(test for test in tests if test is not span), span)]

    def _tests(self, atom: Atom) -> list[Test]:
        if atom.wild and not atom.text.strip("*") and not atom.kind and not atom.negated:
            return []
        if self._is_label(atom):
            return self._label_tests(atom)
        if atom.kind == "lemma" and not self._has_lemmas:
            raise self._error(atom, "this model gives no lemmas.")
        keep_case = atom.kind != "list" and (atom.quoted or atom.text != atom.text.lower())
        kind = atom.kind if atom.kind in WORD_KINDS else "word" if keep_case else "either"
        texts = self._texts(atom)
        if atom.wild:
            return [Test(kind, WordSet([], texts, keep_case=keep_case), atom.negated)]
        phrases = tuple(PhraseSet(alike, keep_case=keep_case) for alike in _phrases(texts, self._splitter))
        return [Test(kind, WordSet(texts, keep_case=keep_case), atom.negated, phrases)]

    def _texts(self, atom: Atom) -> list[str]:
        if atom.kind != "list":
            return [atom.text]
        if atom.text not in self._entries:
            try:
                entries = self._lists[atom.text]
            except KeyError:
                cause = f'there is no word list {atom.text}. For the word itself, write "@{atom.text}".'
                raise self._error(atom, cause) from None
            if isinstance(entries, str):
                raise TypeError(f"the word list {atom.text} must be a list of words, not a string")
            self._entries[atom.text] = [entry.strip() for entry in entries if entry.strip()]
        return self._entries[atom.text]

    def _is_label(self, atom: Atom) -> bool:
        if atom.kind or atom.quoted or atom.text == atom.text.lower():
            return atom.kind in self._labels
        return atom.text.isupper() or any(atom.text in labels for labels in self._labels.values())

    def _label_tests(self, atom: Atom) -> list[Test]:
        kinds = [kind for kind in self._labels if atom.kind in ("", "chunk" if kind == "pnp" else kind)]
        if test := self._label_test(atom, atom.text, kinds):
            return [test]
        chunk_type, _, relation_type = atom.text.rpartition("-")
        chunk = self._label_test(atom, chunk_type, ["chunk", "pnp"])
        relation = self._label_test(atom, relation_type, ["relation"])
        if chunk and relation:
            if atom.negated:
                raise self._error(atom, f"! takes one label, as in {chunk_type}/!{relation_type}.")
            return [chunk, relation]
        known = [label for kind in kinds for label in self._labels[kind]]
        close = get_close_matches(atom.text, known, 1)
        hint = f" Did you mean {close[0]}?" if close else ""
        what = atom.kind or "tag, chunk, entity or relation"
        raise self._error(
            atom, f'the model has no {what} {atom.text}.{hint} For the word itself, write "{atom.text}".'
        )

    def _label_test(self, atom: Atom, text: str, kinds: list[str]) -> Test | None:
        values = (
            WordSet([], [text], keep_case=True) if atom.wild and text else WordSet([text], keep_case=True)
        )
        for kind in kinds:
            if values.has(Strings.of(self._labels[kind])).any():
                return Test(kind, values, atom.negated)
        return None


def _phrases(texts: list[str], splitter: Splitter) -> list[list[list[str]]]:
    """The texts that are several tokens, such as "New York" and "don't", grouped by their number."""
    batch, bounds = tokenize_many(texts, splitter=splitter)
    words = batch.tokens.labels["word"].tolist()
    by_length = defaultdict(list)
    for first, end in pairwise(batch.sentence_bounds[bounds].tolist()):
        if end - first > 1:
            by_length[end - first].append(words[first:end])
    return list(by_length.values())


def _merged(steps: list[Step]) -> list[Step]:
    """Make one step of the options that only list values for the same column, as `buy|acquire` does."""
    others, alike = [], defaultdict(list)
    for step in steps:
        if len(step.tests) == 1 and not step.span and not step.tests[0].negated:
            alike[step.tests[0].kind, step.tests[0].values.keep_case].append(step.tests[0].values)
        else:
            others.append(step)
    for (kind, keep_case), sets in alike.items():
        words = [word for values in sets for word in values.words]
        wildcards = [wildcard for values in sets for wildcard in values.wildcards]
        others.append(Step((Test(kind, WordSet(words, wildcards, keep_case=keep_case)),)))
    return others
