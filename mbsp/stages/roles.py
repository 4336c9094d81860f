"""The stage that names the part that each phrase plays for its verb: giver, thing given, time ..."""

from dataclasses import replace

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Ints, Strings
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.labeler import Guesses
from mbsp.stages import pairs
from mbsp.stages.dictionary import NO_ENTRIES, Dictionary, DictionaryStage, at, constant, either, lower
from mbsp.stages.learned import Answers
from mbsp.stages.relations import add_relations
from mbsp.stages.tokens import is_one_of
from mbsp.stages.units import VERBS, Units

SUBJECT, PASSIVE_SUBJECT, OBJECT, ALL_LABELS = "<subject>", "<passive subject>", "<object>", "<labels>"
SLOTS = Strings.of([SUBJECT, PASSIVE_SUBJECT, OBJECT])
USES = Strings.of(["<no complement>", "<one complement>", "<two complements>", "<passive>"])
VALENCIES = Strings.of(["-", "S", "O", "SO", "I", "SI", "OI", "SOI"])


def predicates(units: Units, dictionary: Dictionary, verbs: Ints) -> Column:
    """Each verb's lemma, or the phrasal verb that it makes with a particle after it or after its object."""
    lemmas, is_particle = lower(units["lemma"]), np.append(units.are("r"), [False, False])
    particles = np.where(is_particle[verbs + 1], verbs + 1, np.where(is_particle[verbs + 2], verbs + 2, -1))
    particles[units.sequence[particles] != units.sequence[verbs]] = -1
    return either(dictionary.find(at(lemmas, particles), lemmas.take(verbs)), lemmas.take(verbs))


def uses(units: Units, verbs: Ints) -> Column:
    """Whether each verb is passive, or else how many complements it has: "ran home" is not "ran a shop"."""
    relations = units.batch.relations
    filled = relations.ints["verb"][is_one_of(relations.labels["type"], "OBJ", "IOBJ", "PRD")]
    counts = np.bincount(filled, minlength=len(units.batch.chunks.ints["start"]))[units.last_chunks[verbs]]
    clausal = np.append(units.are("ST"), False)[verbs + 1]
    return Column(np.where(units.passive[verbs], 3, np.minimum(counts + clausal, 2)).astype(np.int32), USES)


def slots(units: Units, verbs: Ints, focuses: Ints) -> Column:
    """A phrase's preposition, or else its place beside the verb."""
    prepositions = at(lower(units["first"]), np.where(units.are("Pp")[focuses], focuses, -1))
    places = np.where(focuses > verbs, 2, units.passive[verbs]).astype(np.int32)
    return either(prepositions, Column(places, SLOTS))


def relation_rows(batch: Batch, verbs: Ints, focuses: Ints) -> Ints:
    """The row of the grammatical relation between each two units, or -1."""
    units, relations = Units.of(batch), batch.relations.ints
    of_chunk, size = units.of_token[batch.chunks.ints["head"]], np.int64(len(units.symbols))
    keys = np.append(of_chunk[relations["verb"]] * size + of_chunk[relations["argument"]], size * size)
    rows = np.searchsorted(keys, wanted := verbs * size + focuses).astype(np.int32)
    return np.where(keys[rows] == wanted, rows, np.int32(-1))


class RoleLabeler(DictionaryStage):
    """Gives each pair of a verb and a phrase near it a label like ARG0 or TMP, and that label a name.

    dictionary key               value
    (particle, verb)             the phrasal verb, as a predicate
    (predicate, one of `USES`)   another predicate, for the sense that it has in that use
    (predicate, slot)            the label that it usually has there; a slot is a preposition or in `SLOTS`
    (predicate, ALL_LABELS)      its numbered labels
    (predicate or "", label)     the label's name, for this predicate or for any
    """

    kind, layer, provides = "roles", "role", ("role",)
    needs = ("tag", "lemma", "chunk", "relations", "anchor")

    @classmethod
    def frame(cls, batch: Batch, dictionary: Dictionary = NO_ENTRIES) -> Frame:
        units, chunks = Units.of(batch), batch.chunks.ints
        centres = np.flatnonzero(units.are(VERBS)).astype(np.int32)
        verbs, focuses = pairs.around(units, centres, "NWJAwPp", 9, 6)
        rows, crossed = (
            relation_rows(batch, verbs, focuses),
            pairs.count_between(units, VERBS, verbs, focuses),
        )
        governor = np.maximum(chunks["anchor"], chunks["modifies"])[units.first_chunks[focuses]]
        attached = governor == units.last_chunks[verbs]
        # Only a noun is reached across other verbs: an infinitive's or participle's understood subject.
        understood = (focuses < verbs) & units.are("NWP")[focuses] & (crossed <= 2)
        chosen = (rows >= 0) | attached | (crossed == 0) | understood
        verbs, focuses, rows = verbs[chosen], focuses[chosen], rows[chosen]

        frame, predicate = pairs.pair_frame(units, verbs, focuses), predicates(units, dictionary, verbs)
        predicate = either(dictionary.find(predicate, uses(units, verbs)), predicate)
        bonds = (governor[chosen] >= 0).astype(np.int32) + attached[chosen]
        # What a phrase is to any verb says much of whether it is this one's understood subject.
        claims = np.full(len(units.symbols), -1, dtype=np.int32)
        claims[focuses[rows >= 0]] = rows[rows >= 0]
        own = {
            "predicate": predicate,
            "relation": at(batch.relations.labels["type"], rows),
            "elsewhere": at(batch.relations.labels["type"], np.where(rows < 0, claims[focuses], -1)),
            "bond": Column(bonds, Strings.of(["free", "elsewhere", "attached"])),
            "slot": (slot := slots(units, verbs, focuses)),
            "usual": dictionary.find(predicate, slot),
            "labels": dictionary.find(predicate, constant(ALL_LABELS, len(verbs))),
            "valency": valencies(batch, units.last_chunks[verbs]),
        }
        return replace(frame, own={**frame.own, **own})

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        """A verb without any link was passed over. One that was not has a link to itself."""
        units, links = Units.of(batch), corpus.links[cls.layer]
        annotated = np.isin(units.heads[frame.anchors["head"]], links.ints["head"])
        own = np.flatnonzero(np.isin(links.ints["head"], units.heads))  # not "wants" in [wants to buy]
        links = Table(
            {end: tokens[own] for end, tokens in links.ints.items()}, {"type": links.labels["type"].take(own)}
        )
        return pairs.linked(units, frame, links), annotated

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        units, found = Units.of(batch), np.flatnonzero(guesses.column().map(bool))
        verbs, focuses = frame.anchors["head"][found], frame.anchors[""][found]
        labels = guesses.column().take(found)
        names = self.dictionary.find(frame.own["predicate"].take(found), labels)
        names = either(either(names, self.dictionary.find(constant("", len(found)), labels)), labels)

        new = relation_rows(batch, verbs, focuses) < 0
        arguments = np.where(units.are("P")[focuses], units.first_chunks[focuses], units.last_chunks[focuses])
        ends = {"verb": units.last_chunks[verbs[new]], "argument": arguments[new]}
        types, confidence = constant("", int(new.sum())), guesses.confidence[found[new]]
        add_relations(batch, Table(ends, {"type": types}, {"confidence": confidence}))
        owners = np.full(len(batch.relations.ints["verb"]), -1, dtype=np.int32)
        owners[relation_rows(batch, verbs, focuses)] = np.arange(len(found))
        batch.relations.labels["role"] = at(names, owners)


def valencies(batch: Batch, verbs: Ints) -> Column:
    """Which of a subject, an object and an indirect object each verb chunk has."""
    bits, types = np.zeros(len(batch.chunks.ints["start"]), dtype=np.int32), batch.relations.labels["type"]
    for bit, kind in enumerate(("SBJ", "OBJ", "IOBJ")):
        bits[batch.relations.ints["verb"][is_one_of(types, kind)]] |= 1 << bit
    return Column(bits[verbs], VALENCIES)
