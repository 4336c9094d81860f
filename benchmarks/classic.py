"""The accuracy and speed of the classic model and the English one. See docs/figures/classic.md."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
from accuracy import Treebank, f1, names
from analyses import Analyser, by_mbsp
from common import corpus_file, data_option, load_spacy, print_table, spacy_option, timed
from texts import prose

import mbsp
from mbsp.learn.labeling.evidence import Trace
from mbsp.tokenizer import tokenize

PEER_SHARE = 24  # spaCy gets one in so many paragraphs.
STAGES = ("tagger", "chunker", "relations", "entities")


def scores(data: Path, analyse: Analyser) -> Iterator[float]:
    for corpus in ("ud-english-gum", "ud-english-ewt"):
        tags, _, subjects, objects, *_ = Treebank.read(corpus_file(data, corpus, "dev.conllu.gz")).scores(
            analyse
        )
        yield from (tags, subjects, objects)
    yield f1(*names(corpus_file(data, "wikigold", "dev.conll.gz"), analyse))


def searched_shares(model: mbsp.Pipeline, text: str) -> Iterator[str]:
    """For each stage, the share of its decisions that reach its last pass, which is the one with k-NN."""
    batch = model.run(tokenize(text))
    for name in STAGES:
        stage: Any = model[name]
        frame, trace = stage.frame(batch), Trace()
        stage.labeler(frame, trace)
        yield f"{name} {len(trace.consultations[-1].rows) / len(frame):.1%}"


@click.command()
@data_option
@spacy_option
def main(data: Path, spacy_model: str) -> None:
    paragraphs, nlp = prose(data), load_spacy(spacy_model)
    text, sample = "\n\n".join(paragraphs), paragraphs[::PEER_SHARE]
    words, sample_words = len(tokenize(text)), len(tokenize("\n\n".join(sample)))
    peer_speed = sample_words / timed(lambda: list(nlp.pipe(sample))).cpu
    systems = []
    for name in ("english", "classic"):
        loading = timed(mbsp.load, name)
        print(f"{name} loads in {loading.cpu:.2f} s")
        # Each text is parsed once by a fresh model, which remembers no query yet.
        seconds = timed(partial(loading.result.parse, text, threads=1)).cpu
        systems.append((name, words / seconds, partial(by_mbsp, loading.result)))
    print(f"{words:,} words; spaCy parsed {sample_words:,} of them, {peer_speed:,.0f} a second\n")
    header = ["", "Words a second", "Times spaCy", "GUM tags", "Subjects", "Objects"]
    rows = (
        [name, f"{speed:,.0f}", f"{speed / peer_speed:.1f}", *(f"{x:.1f}" for x in scores(data, analyse))]
        for name, speed, analyse in systems
    )
    print_table([*header, "EWT tags", "Subjects", "Objects", "WikiGold names"], rows)
    print("Reaching k-NN in the English model:", *searched_shares(mbsp.load(), "\n\n".join(sample)))


if __name__ == "__main__":
    main()
