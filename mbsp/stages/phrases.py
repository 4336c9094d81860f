"""Structure that follows from the chunks alone: their heads, and prepositional noun phrases (PNPs)."""

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.stages.tokens import VERB_TAGS, is_one_of, with_prefix

NEVER_HEAD_A_NOUN = ("POS", "RB", "PUNCT", "CC", ",", ".", ":", "''", "``", "-RRB-", ")", "NFP", "UH")


def last_in(mask: NDArray[np.bool_], starts: Ints, ends: Ints) -> Ints:
    """The last place in each span where the mask is set, or -1."""
    last = np.maximum.accumulate(np.where(mask, np.arange(len(mask), dtype=np.int32), np.int32(-1)))[ends - 1]
    return np.where(last >= starts, last, np.int32(-1))


def heads_of(batch: Batch) -> Ints:
    """A chunk's last word; for a verb chunk its last verb, and for a noun chunk its last nominal word."""
    starts, ends, types = batch.chunks.ints["start"], batch.chunks.ints["end"], batch.chunks.labels["type"]
    heads = ends - 1
    if (tags := batch.tokens.labels.get("tag")) is not None:
        for kind, mask in (
            ("VP", with_prefix(tags, VERB_TAGS)),
            ("NP", ~with_prefix(tags, NEVER_HEAD_A_NOUN)),
        ):
            odd = np.flatnonzero(is_one_of(types, kind) & ~mask[heads])
            found = last_in(mask, starts[odd], ends[odd])
            heads[odd[found >= 0]] = found[found >= 0]
    return heads


def adjoining(batch: Batch) -> NDArray[np.bool_]:
    """Whether each chunk directly follows another in its sentence, but for an opening quote."""
    starts, ends = batch.chunks.ints["start"], batch.chunks.ints["end"]
    touching = np.zeros(len(starts) + 1, dtype=np.bool_)
    gaps = starts[1:] - ends[:-1]
    touching[1:-1] = (gaps == 0) | (
        (gaps == 1) & is_one_of(batch.tokens.labels["form"].take(ends[:-1]), "“", "‘")
    )
    touching[batch.chunk_bounds()] = False
    return touching[:-1]


def possessed(batch: Batch, touching: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The noun chunks that continue the one before: [Maria] ['s tea]."""
    nouns = is_one_of(batch.chunks.labels["type"], "NP")
    if (tags := batch.tokens.labels.get("tag")) is None:
        return np.zeros_like(nouns)
    return touching & nouns & np.roll(nouns, 1) & is_one_of(tags.take(batch.chunks.ints["start"]), "POS")


def prepositional_phrases(batch: Batch) -> Ints:
    """For each chunk of a PNP, the chunk that opens it; otherwise -1."""
    types, touching = batch.chunks.labels["type"], adjoining(batch)
    prepositions, nouns = is_one_of(types, "PP"), is_one_of(types, "NP")
    joined = (touching & np.roll(prepositions, 1) & (nouns | prepositions)) | possessed(batch, touching)
    firsts = np.flatnonzero(~joined).astype(np.int32)
    lasts = np.append(firsts[1:], len(joined))[: len(firsts)] - 1
    return np.where(prepositions[firsts] & nouns[lasts], firsts, np.int32(-1))[np.cumsum(~joined) - 1]
