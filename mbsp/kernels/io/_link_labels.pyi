from mbsp.data.strings import Column
from mbsp.kernels.cascade._block import Step

class LinkLabels(Step):
    def columns(self) -> dict[str, Column]:
        """Each token's `pnp`, `relation` and `anchor` in the classic MBSP notation."""
