"""The columns that stages read and write: many sentences, and no object per token."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mbsp.data.relay import Relay
from mbsp.data.strings import Column, Floats, Ints


@dataclass
class Table:
    """Equally long columns. A row that points at nothing holds -1; an absent label is ""."""

    ints: dict[str, Ints] = field(default_factory=dict)
    labels: dict[str, Column] = field(default_factory=dict)
    scores: dict[str, Floats] = field(default_factory=dict)


@dataclass
class Batch:
    """A run of sentences and all that is known of them. Any table or column but `word` may be absent.

    Token and chunk numbers count from the start of the batch, and every `end` is exclusive.

    table      ints                                   labels                    scores
    tokens     start, end (offsets in the text)       word, tag, lemma,         tag
                                                      chunk, entity (IOB2)
    chunks     start, end, head (tokens),             type, function, sense     confidence
               pnp (the PP chunk that opens the
               PNP this chunk is in),
               anchor (on a PNP's first chunk: the
               chunk that the PNP attaches to),
               antecedent (of a relative pronoun),
               modifies (a bare adverbial's verb),
               governor (chunk)                       link                      link
    relations  verb, argument (chunks)                type, role                confidence
    entities   start, end (tokens)                    type                      confidence
    triples    subject, verb, object, agent,          status
               antecedent (tokens), time, place
               (chunks), negated, passive (0 or 1)
    facts      token (the verb, or an apposition's    subject, predicate,       confidence
               head), verb, and subject_start,        object, source, status,
               subject_end, subject_head and the      subject_type and the
               like for object and source (tokens),   like; and as written,
               cue and negator (the tokens behind     left, relation, right
               its status and polarity),
               negated, passive (0 or 1)
    extras     fact, start, end (tokens)              text, role

    Rows are in text order: by `start`, or for relations and triples by `verb`. A relation of type "" has
    only a role.
    """

    sentence_bounds: Ints  # (n_sentences + 1,) token numbers; no sentence is empty
    tokens: Table
    chunks: Table = field(default_factory=Table)
    relations: Table = field(default_factory=Table)
    entities: Table = field(default_factory=Table)
    triples: Table = field(default_factory=Table)
    facts: Table = field(default_factory=Table)
    extras: Table = field(default_factory=Table)
    # The language profile that its stages go by; None for English.
    profile: Mapping[str, Any] | None = field(default=None, repr=False)
    # Each text's first token, and the number of tokens; None if all sentences are of one text.
    text_bounds: Ints | None = None
    relay: Relay | None = field(
        default=None, repr=False
    )  # if it is a piece of a long text, until it is parsed
    memo: dict[str, Any] = field(default_factory=dict, repr=False)  # the text, for stages that read it

    def __len__(self) -> int:
        return int(self.sentence_bounds[-1])

    def tolist(self, key: str) -> list[Any] | None:
        """The column "TABLE KIND NAME", such as "tokens labels tag", if it is there."""
        table, kind, name = key.split()
        column = (
            self.sentence_bounds if table == "sentences" else getattr(getattr(self, table), kind).get(name)
        )
        return None if column is None else column.tolist()

    def chunk_bounds(self) -> Ints:
        """Each sentence's first chunk, and the number of chunks."""
        return np.searchsorted(self.chunks.ints["start"], self.sentence_bounds).astype(np.int32)
