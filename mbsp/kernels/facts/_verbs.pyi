"""The main verbs of each verb chunk, each with the negations, modals and hedges that apply to it."""

STATUSES: list[str]
