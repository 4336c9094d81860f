"""A progress bar that appears only on a terminal, and only once the work has proved long."""

import sys
import time
from typing import Any

DELAY_SECONDS = 1.0


class Progress:
    """Counts work towards a total, if that is known."""

    def __init__(self, total: int | None, unit: str, *, wanted: bool = True) -> None:
        self._total, self._unit = total, unit
        self._due = time.monotonic() + DELAY_SECONDS if wanted and sys.stderr.isatty() else float("inf")
        self._done = 0
        self._bar: Any = None

    def advance(self, amount: int) -> None:
        """Count this much more work as done."""
        self._done += amount
        if self._bar is not None:
            self._bar.update(amount)
        elif time.monotonic() >= self._due:
            from tqdm import tqdm

            self._bar = tqdm(
                total=self._total, initial=self._done, unit=self._unit, unit_scale=True, leave=False
            )

    def close(self) -> None:
        """Remove the bar."""
        self._due = float("inf")
        if self._bar is not None:
            self._bar.close()
