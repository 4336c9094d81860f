"""What the memory-based extractor reads besides the cascade's token labels: links, lines and the document."""

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.spans import span_of_each
from mbsp.data.strings import Column, Ints, Strings
from mbsp.extract.layout import LINE, bounds_at
from mbsp.kernels.text import _hashtable
from mbsp.learn.labeling.features import respell, sequence_of
from mbsp.learn.labeling.labeler import Guesses
from mbsp.learn.labeling.vocabulary import distinct
from mbsp.stages.tokens import token_columns

COUNTS = Strings.of(["1", "2", "3", "4", "5-6", "7-9", "10+"])
_COUNT_CODES = np.array([0, 0, 1, 2, 3, 4, 4, 5, 5, 5, 6], dtype=np.int32)

# The columns that exist only if the cascade provides something else.
NEEDS = {"name": "entity", "head": "chunk", "relation": "relations", "verb": "relations"}


def cascade_columns(batch: Batch) -> dict[str, Column]:
    labels = token_columns(batch)
    if "entity" in labels:  # The extractor's spans are about to take that column's place.
        labels.setdefault("name", labels["entity"])
    columns, forms = dict(labels), labels["form"]
    if "head" in batch.chunks.ints:
        heads, chunks = batch.chunks.ints["head"], span_of_each(batch.chunks, len(batch))
        columns["head"] = forms.take(heads).at(chunks)
        if "type" in batch.relations.labels:
            links = np.full(len(heads) + 1, -1, dtype=np.int32)
            links[batch.relations.ints["argument"]] = np.arange(len(batch.relations.ints["argument"]))
            verbs = labels.get("lemma", forms).take(heads[batch.relations.ints["verb"]])
            columns["relation"] = batch.relations.labels["type"].at(links[chunks])
            columns["verb"] = verbs.at(links[chunks])
    return columns


def line_columns(batch: Batch) -> dict[str, Column]:
    forms, bounds = token_columns(batch)["form"], bounds_at(batch, LINE)
    lines, firsts = sequence_of(bounds), bounds[:-1]
    return {
        "opener": forms.take(firsts).take(lines),
        "place": _counted(np.arange(1, len(batch) + 1, dtype=np.int32) - firsts[lines]),
        "length": _counted(np.diff(bounds)).take(lines),
    }


def mentions_of(forms: Column, texts: Ints) -> tuple[Ints, Ints]:
    """Give the tokens of a text that are one word, in any letter case, one number; and find each's first."""
    return _hashtable.number_pairs(texts, distinct(Column(forms.codes, respell(forms.names, "lower"))).codes)


def mention_columns(opener: Column, mentions: Ints, firsts: Ints) -> dict[str, Column]:
    earlier = firsts[mentions]
    earlier[firsts] = -1
    return {
        "first_opener": opener.at(earlier),
        "mentions": _counted(np.bincount(mentions)).take(mentions),
    }


def guess_columns(mentions: Ints, texts: Ints, guesses: Guesses) -> dict[str, Column]:
    """`elsewhere` is the field most surely guessed for the same word at another place in the text, and
    `rival` says whether another word of the text has this token's likeliest field more surely."""
    labels = Column(np.arange(len(guesses.labels), dtype=np.int32), guesses.labels)
    fields = labels.renamed(lambda label: label[2:])
    is_field = fields.map(bool)
    rows = np.flatnonzero(is_field[guesses.best])
    rows = rows[np.argsort(guesses.confidence[rows], kind="stable")]
    found = fields.take(guesses.best)

    def surest(groups: Ints, among: np.ndarray, size: int) -> Ints:
        leaders = np.full(size, -1, dtype=np.int32)
        np.maximum.at(leaders, groups[among], among.astype(np.int32))
        return np.append(rows, np.int32(-1)).astype(np.int32)[leaders]

    each = np.arange(len(rows))
    leaders = surest(mentions[rows], each, len(mentions))
    others = leaders[mentions]
    leading = leaders[mentions[rows]] == rows
    others[rows[leading]] = surest(mentions[rows], each[~leading], len(mentions))[mentions[rows[leading]]]

    n_fields = len(fields.names)
    winners = surest(texts[rows] * n_fields + found.codes[rows], each, (int(texts[-1]) + 1) * n_fields)
    hopes = np.where(is_field[guesses.best], guesses.best, guesses.second)
    rivals = winners[texts * n_fields + fields.codes[hopes]]
    near = np.abs(rivals - np.arange(len(texts))) < 4
    standing = np.where(rivals < 0, 0, np.where(near, 1, 2 + (guesses.confidence[rivals] > 0.9)))
    return {
        "elsewhere": found.at(others),
        "rival": Column(standing.astype(np.int32), Strings.of(["none", "here", "likely", "sure"])),
    }


def _counted(counts: np.ndarray) -> Column:
    return Column(_COUNT_CODES.take(counts, mode="clip"), COUNTS)
