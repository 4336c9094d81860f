"""The last check on a shortened sentence: parse it, and compare its facts with those of the whole one."""

import numpy as np

from mbsp.apps.compress.structure import Flags, Structure, count, where
from mbsp.data.batch import Batch, Table
from mbsp.data.strings import Ints
from mbsp.pipeline import Pipeline
from mbsp.stages.tokens import is_one_of

NO_FACT, HOLDS, IN_DOUBT, NEGATED = 0, 1, 2, 4


def misstated(s: Structure, deleted: Flags, parser: Pipeline) -> Ints:
    """The verbs that these deletions would make certain, or whose negation they would change."""
    before = _stances(s.batch)
    at_risk = s.tokens.anywhere((before > HOLDS) & ~deleted) & s.tokens.anywhere(deleted)
    kept = at_risk & ~deleted
    tokens, sentence_bounds = where(kept), s.batch.sentence_bounds
    if not len(tokens):
        return tokens
    bounds = np.unique(count(kept, np.zeros_like(sentence_bounds), sentence_bounds)).astype(np.int32)
    offsets = {name: s.batch.tokens.ints[name][tokens] for name in ("start", "end")}
    after = _stances(parser.run(Batch(bounds, Table(offsets, {"word": s.labels["word"].take(tokens)}))))
    before = before[tokens]
    differs = ((before ^ after) & NEGATED > 0) | (before & IN_DOUBT > 0) & (after & HOLDS > 0)
    return tokens[differs & (before != NO_FACT) & (after != NO_FACT)]


def _stances(batch: Batch) -> Ints:
    stances, facts = np.full(len(batch), NO_FACT, np.int32), batch.facts
    certain = is_one_of(facts.labels["status"], "asserted", "negated")
    stances[facts.ints["token"]] = np.where(certain, HOLDS, IN_DOUBT) + NEGATED * (facts.ints["negated"] > 0)
    return stances
