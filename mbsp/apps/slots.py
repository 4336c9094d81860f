"""Who does what to whom, whatever the voice: each verb's slots and the words that fill them."""

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.strings import Column, Ints
from mbsp.stages.tokens import is_one_of
from mbsp.stages.units import VERBS, Units

SUBJECT, OBJECT, COMPLEMENT, TIME, PLACE = "SBJ", "OBJ", "PRD", "TMP", "LOC"
RECIPIENT = "to"  # with or without the preposition


def find_slots(batch: Batch) -> Table:
    """Rows of `verb` and `filler` (head tokens) with a `role`: a relation type, or a lower-case preposition.

    A passive's subject is its object and its agent its subject. A relative pronoun gives way to its noun.
    """
    units, chunks, triples = Units.of(batch), batch.chunks.ints, batch.triples.ints
    heads, passive = chunks["head"], triples["passive"].astype(np.bool_)
    parts: list[tuple[Ints, Ints, list[str]]] = []

    def add(verbs: Ints, fillers: Ints, role: str) -> None:
        filled = fillers >= 0
        parts.append((verbs[filled], fillers[filled], [role] * int(filled.sum())))

    add(triples["verb"][~passive], triples["subject"][~passive], SUBJECT)
    add(triples["verb"][passive], triples["subject"][passive], OBJECT)
    add(triples["verb"], triples["object"], OBJECT)

    # "a typeface designed in 1925", "the typeface, designed in 1925"
    participles = np.flatnonzero(units.are("D") & ~np.isin(units.heads, triples["verb"]))
    nouns = np.maximum(participles - 1 - units.are(",")[participles - 1], 0)
    reduced = units.are("NP")[nouns] & (units.sequence[nouns] == units.sequence[participles])
    add(units.heads[participles[reduced]], units.heads[nouns[reduced]], OBJECT)

    relations = batch.relations.ints
    for relation, role in ((COMPLEMENT, COMPLEMENT), (TIME, TIME), (PLACE, PLACE), ("IOBJ", RECIPIENT)):
        chosen = is_one_of(batch.relations.labels["type"], relation)
        arguments = units.of_token[heads[relations["argument"][chosen]]]
        add(heads[relations["verb"][chosen]], units.heads[arguments], role)

    openers = np.flatnonzero(chunks["anchor"] >= 0)
    anchors = units.of_token[heads[chunks["anchor"][openers]]]
    openers, anchors = openers[units.are(VERBS)[anchors]], anchors[units.are(VERBS)[anchors]]
    prepositions = batch.tokens.labels["lemma"].take(heads[openers]).tolist()
    roles = [
        SUBJECT if is_passive and preposition.lower() == "by" else preposition.lower()
        for preposition, is_passive in zip(prepositions, units.passive[anchors], strict=True)
    ]
    parts.append((units.heads[anchors], units.heads[units.of_token[heads[openers]]], roles))

    meant = np.arange(len(batch), dtype=np.int32)
    relatives = np.flatnonzero(chunks["antecedent"] >= 0)
    meant[heads[relatives]] = heads[chunks["antecedent"][relatives]]
    verbs, fillers, all_roles = zip(*parts, strict=True)
    role_column = Column.of(role for roles in all_roles for role in roles)
    rows = np.stack([np.concatenate(verbs), meant[np.concatenate(fillers)], role_column.codes])
    rows = np.unique(rows, axis=1)  # Triples repeat a subject for each of its verb's objects.
    return Table({"verb": rows[0], "filler": rows[1]}, {"role": Column(rows[2], role_column.names)})
