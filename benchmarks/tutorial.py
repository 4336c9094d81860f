"""The tutorial's tables: chunk scores by type, and relation F1 as chunk types are added to the features."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from common import corpus_file, data_option, nltk_corpus, print_table
from semantics import every_fifth
from sklearn.model_selection import KFold, cross_val_predict

import mbsp
from mbsp.classify.estimator import MemoryBasedClassifier
from mbsp.corpus.trees import example_of
from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus, Example
from mbsp.data.spans import read_spans
from mbsp.stages.phrases import find_phrases
from mbsp.training.cascade import impose_tags
from mbsp.training.evaluation.scores import Item, Scores, item_scores, span_items

CHUNK_WINDOW = "tag[-2] label[-2] form[-2] tag[-1] label[-1] form[-1] tag form tag[1] form[1] tag[2] form[2]"
# The tutorial's name for each type, ours, and its F1. Its Prep is a preposition, and its PP a whole phrase.
CHUNK_ROWS = (
    ("NP", "NP", 92.3), ("VP", "VP", 91.8), ("ADJP", "ADJP", 66.7), ("ADVP", "ADVP", 77.9),
    ("Prep", "PP", 96.1), ("PP", "PNP", 92.0),
)  # fmt: skip
FUNCTION_F1 = 73.5
STEPS = (
    ("words and tags only", (), 49.1), ("+ NPs", ("NP",), 60.4), ("+ VPs", ("VP",), 67.2),
    ("+ ADJPs, ADVPs", ("ADJP", "ADVP"), 67.3), ("+ Preps", ("PP",), 68.2), ("+ PPs", ("PNP",), 69.3),
    ("+ ADVFunc", ("function",), 71.2),
)  # fmt: skip
RELATION_F1 = {"SBJ": 83, "OBJ": 87, "LOC": 47, "TMP": 63}
ADVERBIALS = ("PNP", "PP", "ADVP", "NP")
FARTHEST = 15  # pieces between a verb and its focus


class Piece(NamedTuple):
    """A word, or a chunk reduced to its head."""

    token: int = -1  # where its links end: the head, or a PNP's preposition
    word: str = ""
    tag: str = ""
    chunk: str = ""
    preposition: str = ""


def parsed(corpus: Corpus, model: mbsp.Pipeline) -> Batch:
    """With the corpus's own tags."""
    batch = corpus.batch()
    impose_tags(batch, corpus.labels["tag"])
    for stage in model.active:
        if stage.name != "tagger":
            stage(batch)
    return batch


def spans_with_pnps(batch: Batch) -> set[Item]:
    find_phrases(batch)
    chunks, items = batch.chunks.ints, span_items(batch.chunks, np.ones(len(batch), dtype=np.bool_))
    ends = dict(zip(chunks["pnp"].tolist(), chunks["end"].tolist(), strict=True))
    return items | {((int(chunks["start"][first]), end), "PNP") for first, end in ends.items() if first >= 0}


def chunk_scores(test: Corpus, model: mbsp.Pipeline) -> Scores:
    batch = parsed(test, model)
    found = spans_with_pnps(batch)
    batch.chunks = read_spans(test.labels["chunk"], test.sentence_bounds)
    return item_scores("chunk", spans_with_pnps(batch), found)["chunk_types"]


def pieces(batch: Batch, known: Collection[str]) -> list[list[Piece]]:
    """Each sentence, with the chunks of the known types reduced."""
    words, tags = (batch.tokens.labels[name].tolist() for name in ("word", "tag"))
    starts, ends, heads, pnps = (batch.chunks.ints[name].tolist() for name in ("start", "end", "head", "pnp"))
    row: list[Piece | None] = [Piece(token, word.lower(), tags[token]) for token, word in enumerate(words)]
    for chunk, kind in enumerate(batch.chunks.labels["type"].tolist()):
        head, first, preposition = heads[chunk], chunk, ""
        if "PNP" in known and pnps[chunk] >= 0:
            first, kind, preposition = pnps[chunk], "PNP", words[heads[pnps[chunk]]].lower()
        if kind in known:
            row[starts[first] : ends[chunk]] = [None] * (ends[chunk] - starts[first])
            row[head] = Piece(heads[first], words[head].lower(), tags[head], kind, preposition)
    return [list(filter(None, row[start:end])) for start, end in pairwise(batch.sentence_bounds.tolist())]


def windows(sentence: list[Piece]) -> list[list[str]]:
    """Each piece's preposition, and the words, tags and chunk types from two before it to one after."""
    padded = [Piece(), Piece(), *sentence, Piece()]
    return [
        [piece.preposition, *(value for near in padded[place : place + 4] for value in near[1:4])]
        for place, piece in enumerate(sentence)
    ]


def pair_instances(
    sentences: list[list[Piece]], functions: dict[int, str]
) -> Iterator[tuple[tuple[int, int], list[str]]]:
    """Each verb with the pieces that are at most one verb group to its left, or none to its right."""
    for sentence in sentences:
        verbal = [piece.tag.startswith(("VB", "MD")) and piece.chunk in ("", "VP") for piece in sentence]
        groups = [0, *accumulate(this and not after for this, after in pairwise([*verbal, False]))]
        commas, contexts = [0, *accumulate(piece.word == "," for piece in sentence)], windows(sentence)
        for centre, verb in enumerate(sentence):
            near = range(max(centre - FARTHEST, 0), min(centre + FARTHEST + 1, len(sentence)))
            for place in near if verbal[centre] else ():
                left, right, focus = min(centre, place) + 1, max(centre, place), sentence[place]
                crossed = groups[right] - groups[left]
                if not verbal[place] and crossed <= (place < centre):
                    distances = map(str, (place - centre, crossed, commas[right] - commas[left]))
                    own = [*distances, verb.word, verb.tag, functions.get(focus.token, "")]
                    yield (verb.token, focus.token), own + contexts[place]


def gold_links(corpus: Corpus, *layers: str) -> dict[tuple[int, int], str]:
    links: dict[tuple[int, int], str] = {}
    for table in map(corpus.links.__getitem__, layers):
        ends = zip(table.ints["head"].tolist(), table.ints["dependent"].tolist(), strict=True)
        links |= dict(zip(ends, table.labels["type"].tolist(), strict=True))
    return {ends: kind for ends, kind in links.items() if kind not in ("", "ADV")}


def learner() -> MemoryBasedClassifier:
    return MemoryBasedClassifier(metric="overlap")


def guessed_functions(corpora: Sequence[Corpus], batches: Sequence[Batch]) -> tuple[list[Any], Scores]:
    """Each adverbial's function, cross-validated in the training files; and the scores on the test files."""
    known = {kind for _, kinds, _ in STEPS for kind in kinds}
    train, test = (
        {
            piece.token: window
            for sentence in pieces(batch, known)
            for piece, window in zip(sentence, windows(sentence), strict=True)
            if piece.chunk in ADVERBIALS
        }
        for batch in batches
    )
    taught, wanted = ({ends[1]: kind for ends, kind in gold_links(c, "function").items()} for c in corpora)
    features, answers = np.array([*train.values()], dtype=object), [taught.get(token, "") for token in train]
    held_out = cross_val_predict(learner(), features, answers, cv=KFold(4))
    guesses = learner().fit(features, answers).predict(np.array([*test.values()], dtype=object))
    functions = [dict(zip(*pair, strict=True)) for pair in ((train, held_out), (test, guesses))]
    found = {item for item in functions[1].items() if item[1]}
    return functions, item_scores("function", set(wanted.items()), found)


def relation_scores(
    corpora: Sequence[Corpus], batches: Sequence[Batch], known: Collection[str], functions: Sequence[Any]
) -> Scores:
    train, test = (
        dict(pair_instances(pieces(batch, known), found if "function" in known else {}))
        for batch, found in zip(batches, functions, strict=True)
    )
    taught, wanted = (gold_links(corpus, "relation", "function") for corpus in corpora)
    model = learner().fit(np.array([*train.values()], dtype=object), [taught.get(ends, "") for ends in train])
    guesses = model.predict(np.array([*test.values()], dtype=object)).tolist()
    found: set[Item] = {item for item in zip(test, guesses, strict=True) if item[1]}
    return item_scores("relation", set(wanted.items()), found)


def own_scores(training: list[Example], test: Corpus, chunker: mbsp.Pipeline) -> Scores:
    """The stages that `mbsp train` makes of the same files and chunks, scored in the same way."""
    model = mbsp.train(training, stages="relations attachment functions", base=chunker, given_tags=True)
    batch = parsed(test, model)
    chunks, relations = batch.chunks.ints, batch.relations
    arguments = relations.ints["argument"]
    arguments = np.where(chunks["pnp"][arguments] >= 0, chunks["pnp"][arguments], arguments)
    ends = zip(
        chunks["head"][relations.ints["verb"]].tolist(), chunks["head"][arguments].tolist(), strict=True
    )
    found: set[Item] = set(zip(ends, relations.labels["type"].tolist(), strict=True))
    return item_scores("relation", set(gold_links(test, "relation", "function").items()), found)


def measures(scores: Scores, prefix: str = "") -> list[str]:
    return [f"{scores[prefix + name]:.1f}" for name in ("precision", "recall", "f1")]


@click.command(help=__doc__)
@data_option
def main(data: Path) -> None:
    train, test = (
        list(mbsp.read_corpus(corpus_file(data, "conll2000", f"{name}.txt.gz"))) for name in ("train", "test")
    )
    window = {
        "chunker": {"least_count": 1, "transition_weight": 0.0, "passes": [{"neighbors": CHUNK_WINDOW}]}
    }
    chunker = mbsp.train(train, given_tags=True)
    classic = mbsp.train(train, stages="chunker", base=chunker, settings=window, given_tags=True)
    old, new = (chunk_scores(Corpus.of(test), model) for model in (classic, chunker))

    treebank = nltk_corpus("treebank")
    examples = [
        list(map(example_of, treebank.parsed_sents(files))) for files in every_fifth(treebank.fileids())
    ]
    corpora = [Corpus.of(part) for part in examples]
    batches = [parsed(corpus, chunker) for corpus in corpora]
    functions, function_scores = guessed_functions(corpora, batches)
    rows = [[name, f1, *measures(old[kind]), measures(new[kind])[-1]] for name, kind, f1 in CHUNK_ROWS]
    rows.append(["ADVFunc", FUNCTION_F1, *measures(function_scores, "function_"), ""])
    print_table(["Type", "Tutorial's F1", "Precision", "Recall", "F1", "F1 with mbsp's defaults"], rows)

    def relation_row(name: str, published: object, scores: Scores) -> list[object]:
        by_type = (f"{scores['relation_types'][kind]['f1']:.0f}" for kind in RELATION_F1)
        return [name, published, *measures(scores, "relation_"), *by_type]

    def relation_rows() -> Iterator[list[object]]:
        known: set[str] = set()
        for name, kinds, f1 in STEPS:
            known.update(kinds)
            yield relation_row(name, f1, relation_scores(corpora, batches, known, functions))
        yield ["the tutorial's scores by type", "", "", "", "", *RELATION_F1.values()]
        yield relation_row("mbsp's defaults", "", own_scores(examples[0], corpora[1], chunker))

    print_table(["Features", "Tutorial's F1", "Precision", "Recall", "F1", *RELATION_F1], relation_rows())


if __name__ == "__main__":
    main()
