from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.overlays._overlay import Chooser, Overlay

def sentence_keys(block: Block) -> NDArray[np.uint64]:
    """A hash of each sentence's words."""

class Places:
    def __init__(self, framer: Framer) -> None: ...
    def all(self) -> NDArray[np.int64]:
        """For each instance, one number made of its sentence and of where it stands in that."""

class RecallOverlay(Overlay):
    def __init__(self, framer: Framer, recall: Any) -> None: ...
    def search(self) -> NDArray[np.int32]:
        """What `run` would find, without any change to the guesses."""

class TaughtLemmaStep(Step):
    """A lemmatizer's step, and then its lessons."""

    def __init__(self, lemmatizer: Step, recall: Any) -> None: ...

class LinkChooser(Chooser):
    """Only for the framers of a PairStage."""

    def __init__(self, block: Block, links: Any, earlier: Chooser) -> None: ...
