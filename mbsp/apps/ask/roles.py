"""The roles that a question gives or asks for. A preposition in lower case is a role too."""

SUBJECT, OBJECT, COMPLEMENT, TIME, PLACE = "SBJ", "OBJ", "PRD", "TMP", "LOC"
RECIPIENT = "to"  # with or without the preposition

PLACE_PREPOSITIONS = frozenset(
    "in at on near from to into inside outside within around across along throughout under behind".split()
)
TIME_PREPOSITIONS = frozenset("in on at during after before since until by from between around".split())
# The roles in a fact that answer for a role in a question, where they are not just the same.
ANSWERING = {
    TIME: TIME_PREPOSITIONS | {TIME},
    PLACE: PLACE_PREPOSITIONS | {PLACE},
    COMPLEMENT: frozenset({COMPLEMENT, OBJECT, "as"}),
}
OF_EXTRA = {"time": TIME, "place": PLACE, "recipient": RECIPIENT, "complement": COMPLEMENT}
