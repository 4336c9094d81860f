from typing import Any

from mbsp.data.batch import Batch

class Snapshot:
    """The columns that a plan has written."""

    def tolist(self, key: str) -> list[Any] | None:
        """As `Batch.tolist`."""
    def batch(self, batch: Batch | None = None) -> Batch:
        """As arrays: in a new Batch, or in the one that the plan started from."""
