"""Keep the words of single documents out of a saved memory-based extractor."""

from dataclasses import replace

import numpy as np

from mbsp.data.strings import pack_names
from mbsp.extract.bags import Bag
from mbsp.extract.examples import TrainingSet
from mbsp.extract.memory import MemoryExtractor
from mbsp.learn.labeling.labeler import Labeler
from mbsp.learn.labeling.vocabulary import RESERVED

FEWEST_DOCUMENTS, LEAST_COUNT = 3, 5
WORD_COLUMNS = ("form", "head", "verb", "opener", "first_opener")
HIDDEN = "<hidden>"


def without_private_names(labeler: Labeler, examples: TrainingSet) -> Labeler:
    """Name only the words that several documents have, however often one of them repeats a word.

    The names serve explanations alone, so no label changes.
    """
    frame, vocabularies = MemoryExtractor.frame(examples.batch), dict(labeler.vocabularies)
    for source, feature in {feature.source: feature for feature in labeler.settings.features}.items():
        if feature.column not in WORD_COLUMNS or feature.labels or source not in vocabularies:
            continue
        column, vocabulary = frame.column(feature), vocabularies[source]
        ids, size = vocabulary.ids(feature.names(column))[column.codes], len(vocabulary.names)
        documents = np.bincount(Bag.of(ids, examples.bounds).words, minlength=size)
        is_public = (documents >= FEWEST_DOCUMENTS) & (np.bincount(ids, minlength=size) >= LEAST_COUNT)
        names = [name if is_public[id] else HIDDEN for id, name in enumerate(vocabulary.names)]
        vocabularies[source] = replace(vocabulary, packed_names=pack_names(names[len(RESERVED) :]))
    return replace(labeler, vocabularies=vocabularies)
