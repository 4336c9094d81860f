"""The task of `mbsp facts`: one line for each fact."""

from dataclasses import dataclass

import numpy as np

from mbsp.apps.facts.choosing import Chooser
from mbsp.formats import Rendered, facts
from mbsp.io.files import FileKind
from mbsp.jobs.pieces import Piece
from mbsp.jobs.work import Task

# Any output of `mbsp facts` may replace another.
FACTS = FileKind(
    "a list of facts",
    rb'(?:COUNT +)?STATUS +SUBJECT |(?:file,id,|id,|count,)subject,predicate,|\{.*"subject":.*"predicate":'
    rb'|digraph facts |<\?xml[^>]*>\s*<graphml[^\0]*<graph id="facts"',
)


@dataclass(frozen=True)
class Listing(Task):
    """Writes the chosen facts of each piece."""

    chooser: Chooser
    with_files: bool

    def __call__(self, piece: Piece) -> Rendered:
        found, sentences = self.chooser(piece)
        data, bounds = facts.render(found, self.format)
        return Rendered(data, bounds[np.searchsorted(sentences, np.arange(piece.origin.bounds[-1] + 1))])

    def header(self) -> str:
        return facts.header(self.format, with_files=self.with_files)

    def kind(self) -> FileKind:
        return FACTS
