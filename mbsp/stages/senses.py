"""The stage that says what kind of thing each noun chunk names: PERSON, ARTIFACT, TIME ..."""

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Ints
from mbsp.learn.labeling.features import Frame, sequence_of
from mbsp.learn.labeling.labeler import Guesses
from mbsp.stages.dictionary import NO_ENTRIES, Dictionary, DictionaryStage, at, constant, lower
from mbsp.stages.learned import Answers
from mbsp.stages.relations import pointers
from mbsp.stages.tokens import NOUN_TAGS, is_one_of, token_columns, with_prefix


def noun_chunks(batch: Batch) -> Ints:
    return np.flatnonzero(is_one_of(batch.chunks.labels["type"], "NP")).astype(np.int32)


def governors(batch: Batch, lemmas: Column, nouns: Ints) -> dict[str, Column]:
    """Each noun's relation and preposition, and the verb or anchor that it depends on."""
    chunks, relations = batch.chunks.ints, batch.relations
    heads, openers = lemmas.take(chunks["head"]), chunks["pnp"][nouns]
    relation, governor = constant("", len(nouns)), np.full_like(nouns, -1)
    if "anchor" in chunks:
        governor = np.where(openers >= 0, chunks["anchor"][openers], governor)
    if "verb" in relations.ints:
        rows = pointers(batch, relations.ints["argument"], np.arange(len(relations.ints["verb"])))[nouns]
        relation = at(relations.labels["type"], rows)
        governor = np.where(rows >= 0, np.append(relations.ints["verb"], np.int32(-1))[rows], governor)
    return {"relation": relation, "preposition": at(heads, openers), "governor": at(heads, governor)}


class SenseTagger(DictionaryStage):
    """Labels the head of each noun chunk.

    Its dictionary gives a noun's possible senses for ("", noun), and a compound's sense for (word, noun).
    """

    kind, layer, provides = "senses", "sense", ("sense",)
    needs = ("tag", "chunk")

    @property
    def requires(self) -> tuple[str, ...]:
        read = {feature.column for feature in self.labeler.settings.features}
        links = ("relations", "anchor") if read & {"relation", "governor"} else ()
        return (*super().requires, *links)

    @classmethod
    def frame(cls, batch: Batch, dictionary: Dictionary = NO_ENTRIES) -> Frame:
        columns, nouns = token_columns(batch), noun_chunks(batch)
        starts, heads = batch.chunks.ints["start"][nouns], batch.chunks.ints["head"][nouns]
        lemmas = lower(columns.get("lemma", columns["form"]))
        modifiers = at(lower(columns["form"]), np.where(heads > starts, heads - 1, np.int32(-1)))
        compounds = dictionary.find(modifiers, lemmas.take(heads))
        own = governors(batch, lemmas, nouns) | {
            "senses": dictionary.find(constant("", len(nouns)), lemmas.take(heads)),
            "compound": Column(compounds.codes * (heads > starts), compounds.names),
        }
        return Frame(columns, sequence_of(batch.sentence_bounds), {"": heads, "first": starts}, own)

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        """A noun without a sense was passed over, but a word like "it" or "some" really has none."""
        heads = frame.anchors[""]
        senses = corpus.labels[cls.layer].take(heads)
        settled = senses.map(bool) | ~with_prefix(batch.tokens.labels["tag"].take(heads), NOUN_TAGS)
        return senses, settled & corpus.annotated[cls.layer][frame.sentences()]

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        rows = pointers(batch, noun_chunks(batch), np.arange(len(frame)))
        if (antecedents := batch.chunks.ints.get("antecedent")) is not None:
            rows = np.where((antecedents >= 0) & (rows >= 0), rows[antecedents], rows)
        batch.chunks.labels["sense"] = at(guesses.column(), rows)
