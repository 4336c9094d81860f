"""Structure that follows from the chunks alone: their heads, and prepositional noun phrases (PNPs)."""

from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._phrases import PhraseFinder
from mbsp.stages.compiled import CompiledStage


class _Phrases(CompiledStage):
    def compile(self, block: Block) -> Step:
        return PhraseFinder(block)


# Call it on a batch whose chunks come from elsewhere than the chunker, to give them `head` and `pnp`.
find_phrases = _Phrases()
