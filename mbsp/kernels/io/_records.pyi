from collections.abc import Mapping, Sequence
from typing import Any

from mbsp.kernels.cascade._block import Block
from mbsp.kernels.io._output import Escapes
from mbsp.kernels.io._writing import Writer

class RecordWriter(Writer):
    def __init__(self, block: Block, members: Mapping[str, Sequence[Any]], escapes: Escapes) -> None: ...

class JsonWriter(RecordWriter): ...
class XmlWriter(RecordWriter): ...
