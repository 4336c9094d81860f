"""Each sentence as a row of nodes: its units, their relations, and where each verb's clause begins."""

LINK_TYPES: list[str]
