from typing import Any

from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.overlays._overlay import Overlay

class WordTagsOverlay(Overlay):
    def __init__(self, framer: Framer, lexicon: Any) -> None: ...

class TermsOverlay(Overlay):
    def __init__(self, framer: Framer, terms: Any) -> None: ...
