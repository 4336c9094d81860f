from mbsp.kernels.cascade._block import Block
from mbsp.kernels.io._output import Escapes
from mbsp.kernels.io._writing import Writer

class ConlluWriter(Writer):
    def __init__(self, block: Block, escapes: Escapes, in_misc: Escapes) -> None: ...
