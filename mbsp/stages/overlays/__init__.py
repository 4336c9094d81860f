"""What can be laid over a trained stage without its corpus: a domain, a word list, or lessons."""

from typing import Any

from mbsp.stages.overlays.domain import Domain
from mbsp.stages.overlays.lists import Terms, WordTags

Revision = Domain | Terms | WordTags
KINDS: dict[str, type[Revision]] = {kind.kind: kind for kind in (Domain, Terms, WordTags)}


def revision_from_state(state: dict[str, Any]) -> Revision:
    return KINDS[state["kind"]].from_state(state)
