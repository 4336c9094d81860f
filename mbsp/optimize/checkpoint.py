"""The losses that a search has measured. A seeded search resumes by replaying them."""

import json
import time
from pathlib import Path

from mbsp.errors import InputError, SettingsError
from mbsp.io.files import FilePath, atomic_write

KIND = "mbsp optimize checkpoint 1"
SAVE_SECONDS = 2.0


class Checkpoint:
    """Without a path, it only remembers."""

    def __init__(self, path: FilePath | None) -> None:
        self.path, self.fingerprint = path, ""
        self.sample: int | None = None
        self.losses: dict[str, list[float]] = {}  # of each round so far, by settings
        self._saved_at = time.monotonic()
        if path is not None and Path(path).exists():
            self._read(Path(path))

    def _read(self, path: Path) -> None:
        try:
            state = json.loads(path.read_bytes())
            if state["kind"] != KIND:
                raise ValueError
            self.fingerprint, self.sample = str(state["fingerprint"]), int(state["sample"])
            self.losses = {key: list(map(float, rounds)) for key, rounds in state["losses"].items()}
            if not all(0 <= loss < 2**31 for rounds in self.losses.values() for loss in rounds):
                raise ValueError
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            raise InputError(f"{path}: this is not a checkpoint of mbsp optimize. Name a new file.") from None

    def claim(self, fingerprint: str, sample: int) -> None:
        """Check that the losses belong to this search, and that the file can be written."""
        if self.fingerprint not in ("", fingerprint):
            raise SettingsError(
                f"{self.path}: this checkpoint is of other data, or another seed, sample or learner. "
                "Repeat the first command, or name a new file."
            )
        self.fingerprint, self.sample = fingerprint, sample
        self.save()

    def save_if_due(self) -> None:
        if time.monotonic() >= self._saved_at + SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        if self.path is not None:
            state = {"fingerprint": self.fingerprint, "sample": self.sample, "losses": self.losses}
            with atomic_write(self.path) as file:
                file.write(json.dumps({"kind": KIND} | state, indent=0).encode())
        self._saved_at = time.monotonic()
