"""Why each decision about a text fell as it did."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from mbsp.correct.decision import EXAMPLES, Decision, Reason
from mbsp.correct.naming import is_said, link_said, quoted
from mbsp.correct.overruling import EARLIER_NAME, RULES, earlier_name, overruled_by
from mbsp.correct.reasons import reasons_for
from mbsp.correct.record import Record
from mbsp.correct.statuses import fact_notes, fact_summary
from mbsp.data.batch import Batch, Table
from mbsp.data.spans import span_of_each, write_spans
from mbsp.data.strings import Column, Ints, ranges
from mbsp.doc.document import Doc
from mbsp.errors import InputError, ModelError, SettingsError
from mbsp.io.files import FilePath
from mbsp.learn.labeling.evidence import ADAPTATION
from mbsp.learn.labeling.features import sequence_of
from mbsp.pipeline import Lessons, Pipeline, as_pipeline
from mbsp.stages.language import language_of
from mbsp.stages.learned import LearnedStage
from mbsp.tokenizer import tokenize

MOST_CHARACTERS = 1_000_000
AT_ONCE = 100  # sentences that are traced together
MOST_ALTERNATIVES = 3
UNLIKELY, RULED_OUT = 1e-3, 1e-6
FACTS = "facts"
ON_REQUEST = ("pos", "inflection", "links")  # These mostly rename the tags, or prepare for a later stage.


class AbsentWordError(InputError):
    """The text lacks the word that was to be explained."""


def explain(
    text: str,
    model: Pipeline | FilePath | None = None,
    *,
    stages: str | Iterable[str] = (),
    word: str | None = None,
    at: int | None = None,
    tokenized: bool = False,
    lessons: Lessons = None,
) -> list[Decision]:
    """Every label and fact of a text, or all that was decided about a `word` or the one `at` an offset."""
    return list(decisions(text, as_pipeline(model, lessons), stages, word, at, tokenized))


def decisions(
    text: str,
    pipeline: Pipeline,
    stages: str | Iterable[str],
    word: str | None,
    at: int | None,
    tokenized: bool,
) -> Iterator[Decision]:
    """In the order of the text, and for each word in that of the cascade."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a text to explain may have {MOST_CHARACTERS:,} characters at most.")
    full = _with_any_facts(pipeline)
    wanted = _stage_names(full, stages)
    tokens = tokenize(text, tokenized=tokenized, splitter=pipeline.splitter)
    chosen = _chosen_tokens(tokens, word, at)
    explainer = _Explainer(text, pipeline if set(wanted) <= set(pipeline.names) else full, wanted, tokens)
    sentences = np.unique(explainer.sentence_of[slice(None) if chosen is None else chosen])
    groups = (sentences[start : start + AT_ONCE] for start in range(0, len(sentences), AT_ONCE))
    return (decision for group in groups for decision in explainer.decisions(group, chosen))


class _Explainer:
    """Parses a whole text, since names reach across it, and then traces a few sentences at a time."""

    def __init__(self, text: str, pipeline: Pipeline, wanted: Collection[str], tokens: Batch) -> None:
        self.text, self.pipeline, self.wanted = text, pipeline, wanted
        self.sentence_of = sequence_of(tokens.sentence_bounds)
        self.whole = pipeline.run(tokens)
        self.facts = Doc(text, self.whole).facts if FACTS in wanted and len(tokens) else []
        entities, size = self.whole.entities, len(tokens)
        self.recalled = np.full(size, -1)  # each token's entity, if that has its type from an earlier name
        if "recalled" in entities.ints and entities.ints["recalled"].any():
            owners, self.final = span_of_each(entities, size), write_spans(entities, size, "IBES")
            self.recalled = np.where(entities.ints["recalled"][owners] > 0, owners, -1)

    def decisions(self, sentences: Ints, chosen: np.ndarray | None) -> Iterator[Decision]:
        """Those in some of the sentences; if tokens are `chosen`, only about these."""
        bounds = self.whole.sentence_bounds
        _, tokens = ranges(bounds[sentences], bounds[sentences + 1])
        records = self._records(tokens, np.diff(bounds)[sentences])
        found: list[tuple[int, Callable[[], Decision]]] = []  # each one's first token, and its maker
        for record in (record for name, record in records.items() if name in self.wanted):
            notes, firsts = self._take_earlier_names(record, tokens), tokens[record.tokens("")[0]]
            rows = record.rows(None if chosen is None else chosen[tokens])
            found += [(firsts[row], partial(_decision, record, row, notes.get(row))) for row in rows]
        verbs = self.whole.facts.ints["token"] if self.facts else tokens[:0]
        for row in np.flatnonzero(np.isin(verbs, tokens if chosen is None else tokens[chosen[tokens]])):
            found.append((verbs[row], partial(self._fact, int(row), records.get("relations"), tokens)))
        return (make() for _, make in sorted(found, key=lambda item: item[0]))

    def _records(self, tokens: Ints, lengths: Ints) -> dict[str, Record]:
        offsets = {edge: self.whole.tokens.ints[edge][tokens] for edge in ("start", "end")}
        table = Table(offsets, {"word": Column.of(self.whole.tokens.labels["word"].take(tokens).tolist())})
        batch = Batch(np.append(0, np.cumsum(lengths)).astype(np.int32), table, profile=self.pipeline.profile)
        records = {}
        for stage in self.pipeline.active:
            is_needed = stage.name in self.wanted or (stage.name == "relations" and FACTS in self.wanted)
            if isinstance(stage, LearnedStage) and is_needed:
                records[stage.name] = Record(stage, batch, self.text)
            elif stage.name != FACTS:
                stage(batch)
        return records

    def _take_earlier_names(self, record: Record, tokens: Ints) -> dict[int, str]:
        """Give the entity tagger's record the labels that earlier names changed, and say why for each."""
        if record.stage.layer != "entity":
            return {}
        labels, notes = record.labels.tolist(), {}
        for row in np.flatnonzero(self.recalled[tokens] >= 0).tolist():
            if labels[row] != self.final[tokens[row]]:
                labels[row] = self.final[tokens[row]]
                notes[row] = earlier_name(self.whole, self.text, self.recalled[tokens[row]])
        record.labels = Column.of(labels)
        return notes

    def _fact(self, row: int, relations: Record | None, tokens: Ints) -> Decision:
        """Its reasons are the best ones for the relations that give it its subject and object."""
        fact, ints = self.facts[row], self.whole.facts.ints
        verb, reasons = ints["token"][row], list[Reason]()
        for head in (ints["subject_head"][row], ints["object_head"][row]):
            if relations and head in tokens:
                reasons += _link_reasons(relations, *np.searchsorted(tokens, [verb, head]))
        start, end = (int(self.whole.tokens.ints[edge][verb]) for edge in ("start", "end"))
        summary, notes = fact_summary(fact), list(fact_notes(fact, self.whole, row))
        return Decision(
            FACTS, self.text[start:end], start, end, None, fact.status, fact.confidence,
            summary=summary, decided_by=RULES, notes=notes, reasons=reasons,
        )  # fmt: skip


def _with_any_facts(pipeline: Pipeline) -> Pipeline:
    try:
        return pipeline.with_facts() if language_of(pipeline.profile).knows_negation else pipeline
    except ModelError:
        return pipeline


def _stage_names(pipeline: Pipeline, stages: str | Iterable[str]) -> Collection[str]:
    known = [
        stage.name for stage in pipeline.active if isinstance(stage, LearnedStage) or stage.name == FACTS
    ]
    names = stages.replace(",", " ").split() if isinstance(stages, str) else list(stages)
    if unknown := [name for name in names if name not in known]:
        raise SettingsError(f"there is no stage {unknown[0]!r} to explain. Choose from {', '.join(known)}.")
    return names or [name for name in known if name not in ON_REQUEST]


def _chosen_tokens(batch: Batch, word: str | None, at: int | None) -> np.ndarray | None:
    if word is not None:
        chosen = batch.tokens.labels["word"].map(lambda name: name.casefold() == word.casefold())
        if not chosen.any():
            raise AbsentWordError(f"the text has no word {word!r}.")
        return chosen
    return None if at is None else (batch.tokens.ints["start"] <= at) & (at < batch.tokens.ints["end"])


def _decision(record: Record, row: int, recalled: str | None = None) -> Decision:
    place, label = record.frame.anchors[""][row], record.labels[row]
    start, end = record.offsets(place, place)
    chances = dict(zip(record.guesses.labels, np.exp(record.guesses.scores[row]).tolist(), strict=True))
    confidence = chances.pop(label, 0.0)
    ranked = enumerate(sorted(chances.items(), key=lambda item: -item[1])[:MOST_ALTERNATIVES])
    alternatives = {other: p for rank, (other, p) in ranked if p > (UNLIKELY if rank else RULED_OUT)}
    head = record.words(row, "head") if record.is_pair else None
    decision = Decision(
        record.stage.name, record.text[start:end], start, end, head, label, confidence, alternatives
    )
    for neighbor in sorted(record.neighbors(row), key=decision.lead, reverse=True):
        if neighbor.counts:
            decision.neighbors.append(neighbor)
            continue
        for name in (label, *alternatives):
            decision.prior[name] = decision.prior.get(name, 0) + neighbor.votes.get(name, 0)
    decided_by, notes = (EARLIER_NAME, [recalled]) if recalled else overruled_by(record, row)
    summary, reasons = _summary(record, row, decision, decided_by), reasons_for(record, row, decision)
    return replace(decision, summary=summary, decided_by=decided_by, notes=notes, reasons=reasons)


def _summary(record: Record, row: int, decision: Decision, decided_by: str) -> str:
    layer, label = record.stage.layer, decision.label
    said = is_said(label, layer) if decision.head is None else link_said(label, layer, quoted(decision.head))
    summary = f"{quoted(record.words(row))} is {said}{f' ({label})' * bool(label)}"
    if decided_by not in (EXAMPLES, ADAPTATION):
        return f"{summary}."
    summary += f", {_percent(decision.confidence)} sure."
    if rival := next(iter(decision.alternatives.items()), None):
        summary += f" Next guess: {is_said(rival[0], layer)} ({_percent(rival[1])})."
    return summary


def _percent(chance: float) -> str:
    return "over 99.9%" if chance > 0.999 else "under 0.1%" if chance < 0.001 else f"{chance:.1%}"


def _link_reasons(relations: Record, verb: int, argument: int) -> Iterator[Reason]:
    for row in relations.links_between(verb, argument):
        link = _decision(relations, row)
        claim = f"{quoted(link.focus)} is {link_said(link.label, 'relation', quoted(link.head or ''))}."
        for reason in [reason for reason in link.reasons if reason.weight > 0][:1]:
            yield reason._replace(text=f"{claim} {reason.text}")
