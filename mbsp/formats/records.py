"""The members that JSON Lines and XML both give for each row of a table."""

from typing import NamedTuple


class Member(NamedTuple):
    """One key of a row. If the model lacks its column or the row has no value, it is left out.

    kind     the column holds
    text     a label
    offset   a place in the text
    score    a probability
    flag     0 or 1
    word     a token, which is written as typed
    typed    a word, written as its token if it has that token's offsets; `spelled` is the word in that case
    start    a token, and `end` the token after a span; both are written as places in the text
    token    a token, and `chunk` a chunk; both are counted within their sentence
    """

    key: str
    kind: str
    column: str = ""  # if it is not the key
    nullable: bool = False  # whether JSON has the key, with null, for a row without a value
    always: bool = False  # and even if the model lacks the column


def _optional(kind: str, keys: str) -> list[Member]:
    return [Member(key, kind) for key in keys.split()]


def _nullable(kind: str, keys: str, *, always: bool = False) -> list[Member]:
    return [Member(key, kind, nullable=True, always=always) for key in keys.split()]


_TYPE = _nullable("text", "type", always=True)
_SPAN = [*_TYPE, Member("start", "start"), Member("end", "end")]
_CONFIDENCE = Member("confidence", "score")

# A table's first member is always written, and the first two tables are the tokens and the chunks.
MEMBERS = {
    "tokens": [
        Member("text", "typed", "word", nullable=True),
        Member("word", "spelled", "multiword"),
        *_optional("offset", "start end"),
        *_nullable("text", "lemma tag pos morph chunk entity"),
        Member("confidence", "score", "tag"),
    ],
    "chunks": [
        *_SPAN,
        Member("head", "token"),
        *_optional("chunk", "pnp anchor antecedent modifies"),
        *_optional("text", "function sense"),
        _CONFIDENCE,
    ],
    "relations": [*_TYPE, *_optional("chunk", "verb argument"), Member("role", "text"), _CONFIDENCE],
    "entities": [*_SPAN, Member("id", "text"), _CONFIDENCE],
    "triples": [
        *_nullable("word", "subject verb object", always=True),
        *_nullable("flag", "negated passive", always=True),
        Member("status", "text"),
        *_nullable("word", "agent antecedent"),
        *_nullable("chunk", "time place"),
    ],
}
