from collections.abc import Mapping

from mbsp.kernels.cascade._block import Block
from mbsp.kernels.io._output import Escapes
from mbsp.kernels.io._writing import Writer

class DrawingWriter(Writer):
    """`meanings` has the plain names of the labels of each kind: tag, chunk, entity and relation."""

    def __init__(self, block: Block, meanings: Mapping[str, dict[str, str]], escapes: Escapes) -> None: ...
