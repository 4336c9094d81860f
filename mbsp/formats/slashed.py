"""The columns of the original MBSP: word, tag, chunk, pnp, relation, anchor and lemma."""

from collections.abc import Sequence

from mbsp.formats.fields import escapes
from mbsp.kernels.cascade._block import Block
from mbsp.kernels.io._columns import SlashWriter, TableWriter

COLUMNS = ("word", "tag", "chunk", "pnp", "relation", "anchor", "lemma", "entity")
_IN_SLASHES, _ALONE, _IN_TABLE = escapes(" ", {"/": "&slash;"}), escapes(" "), escapes()


def slash(block: Block, columns: Sequence[str] = COLUMNS) -> SlashWriter:
    """One sentence a line, with slashes between a token's labels."""
    return SlashWriter(block, columns, ["entity"], _IN_SLASHES if len(columns) > 1 else _ALONE)


def table(block: Block) -> TableWriter:
    """The same labels in aligned columns."""
    return TableWriter(block, COLUMNS, ["entity"], _IN_TABLE)
