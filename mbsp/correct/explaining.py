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
from mbsp.data.batch import Batch
from mbsp.data.spans import span_of_each, write_spans
from mbsp.doc.document import Doc
from mbsp.doc.facts import Fact
from mbsp.errors import InputError, ModelError, SettingsError
from mbsp.io.files import FilePath
from mbsp.learn.labeling.evidence import ADAPTATION
from mbsp.pipeline import Lessons, Pipeline, as_pipeline
from mbsp.stages.language import language_of
from mbsp.stages.learned import LearnedStage
from mbsp.tokenizer import tokenize

MOST_CHARACTERS = 1_000_000
MOST_ALTERNATIVES = 3
UNLIKELY, RULED_OUT = 1e-3, 1e-6
FACTS = "facts"
ON_REQUEST = ("pos", "links")  # The one mostly renames the tags, and the other prepares for facts.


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
    wanted = _stage_names(pipeline, full, stages)
    batch = replace(tokenize(text, tokenized=tokenized, splitter=pipeline.splitter), profile=pipeline.profile)
    chosen = _chosen_tokens(batch, word, at)
    if not len(batch):
        return iter(())
    records: dict[str, Record] = {}
    for stage in (pipeline if set(wanted) <= set(pipeline.names) else full).active:
        is_needed = stage.name in wanted or (stage.name == "relations" and FACTS in wanted)
        if isinstance(stage, LearnedStage) and is_needed:
            records[stage.name] = Record(stage, batch, text)
        else:
            stage(batch)
    found: list[
        tuple[int, Callable[[], Decision]]
    ] = []  # each decision's first token, and the call that makes it
    for record in (record for name, record in records.items() if name in wanted):
        recalled, firsts = _take_earlier_names(record), record.tokens("")[0]
        found += [(firsts[row], partial(_decision, record, row, recalled)) for row in record.rows(chosen)]
    for row, fact in enumerate(Doc(text, batch).facts if FACTS in wanted else ()):
        if chosen is None or chosen[batch.facts.ints["token"][row]]:
            make = partial(_fact_decision, fact, batch, row, records.get("relations"))
            found.append((batch.facts.ints["token"][row], make))
    return (make() for _, make in sorted(found, key=lambda item: item[0]))


def _with_any_facts(pipeline: Pipeline) -> Pipeline:
    try:
        return pipeline.with_facts() if language_of(pipeline.profile).knows_negation else pipeline
    except ModelError:
        return pipeline


def _stage_names(pipeline: Pipeline, full: Pipeline, stages: str | Iterable[str]) -> Collection[str]:
    known = [stage.name for stage in full.active if isinstance(stage, LearnedStage) or stage.name == FACTS]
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


def _take_earlier_names(record: Record) -> dict[int, int]:
    """Give the entity tagger's record the labels that earlier names changed, and return each one's entity."""
    entities, size = record.batch.entities, len(record.batch)
    if record.stage.layer != "entity" or not entities.ints.get("recalled", np.zeros(0)).any():
        return {}
    owners, final = span_of_each(entities, size), write_spans(entities, size, "IBES")
    recalled = (owners >= 0) & (entities.ints["recalled"][owners] > 0)
    recalled &= final.names.hashes[final.codes] != record.labels.names.hashes[record.labels.codes]
    record.labels = record.labels.followed_by(final).take(np.arange(size) + size * recalled)
    return {token: int(owners[token]) for token in np.flatnonzero(recalled).tolist()}


def _decision(record: Record, row: int, recalled: dict[int, int]) -> Decision:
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
    if row in recalled:
        decided_by, notes = EARLIER_NAME, [earlier_name(record, recalled[row])]
    else:
        decided_by, notes = overruled_by(record, row)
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


def _fact_decision(fact: Fact, batch: Batch, row: int, relations: Record | None) -> Decision:
    token = int(batch.facts.ints["token"][row])
    start, end = (int(batch.tokens.ints[edge][token]) for edge in ("start", "end"))
    reasons = list(_argument_reasons(relations, token, row)) if relations else []
    summary, notes = fact_summary(fact), list(fact_notes(fact, batch, row))
    return Decision(
        FACTS, batch.tokens.labels["word"][token], start, end, None, fact.status, fact.confidence,
        summary=summary, decided_by=RULES, notes=notes, reasons=reasons,
    )  # fmt: skip


def _argument_reasons(relations: Record, verb: int, fact: int) -> Iterator[Reason]:
    """The best reason for each of the relations that give a fact its subject and object."""
    for part in ("subject_head", "object_head"):
        for row in relations.links_between(verb, relations.batch.facts.ints[part][fact]):
            link = _decision(relations, row, {})
            claim = f"{quoted(link.focus)} is {link_said(link.label, 'relation', quoted(link.head or ''))}."
            for reason in [reason for reason in link.reasons if reason.weight > 0][:1]:
                yield reason._replace(text=f"{claim} {reason.text}")
