"""Parsers trained on five treebanks with the default settings, scored from raw text beside UDPipe 1."""

import gzip
import io
from pathlib import Path
from typing import Any

import click
from common import corpus_file, data_option, print_table, split_option, timed

import mbsp
from mbsp.data.corpus import Corpus
from mbsp.training.evaluation.raw import raw_text

TREEBANKS = {
    "fr": "ud-french-sequoia",
    "tr": "ud-turkish-imst",
    "nl": "ud-dutch-lassysmall",
    "cs": "ud-czech-cltt",
    "zh": "ud-chinese-gsdsimp",
}
METRICS = ("Words", "Sentences", "UPOS", "XPOS", "UFeats", "Lemmas")
LIKE_UDPIPE = ("tagger", "inflection", "morphology", "lemmatizer", "pos")

Row = list[object]


def read(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()


def udeval_scores(gold: str, found: str) -> list[str]:
    from udtools import udeval

    scores = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "", {}) for text in (gold, found)))
    return [f"{100 * scores[metric].f1:.2f}" for metric in METRICS]


def mbsp_row(train: Path, test: Path, text: str) -> Row:
    training = timed(lambda: mbsp.train(train))
    model = training.result
    tagger = model.without(*(name for name in model.names if name not in LIKE_UDPIPE))
    tagger.parse("A").format("conllu")  # The first call compiles the model.
    running = timed(lambda: tagger.parse(text, threads=1).format("conllu"))
    words = len(Corpus.of(mbsp.read_corpus(test)).words)
    scores = udeval_scores(read(test), model.parse(text, threads=1).format("conllu"))
    relations = mbsp.evaluate(test, model)["relation_f1"]
    return ["mbsp", *scores, relations, f"{training.cpu:.1f}", f"{words / running.cpu:,.0f}"]


def udpipe_part(train: Path, file: Path, tokenizer: str, tagger: str) -> Any:
    """A tokenizer or a tagger. Training takes minutes, so it is kept in a file."""
    from ufal import udpipe

    if not file.exists():
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(read(train))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.push_back(sentence)
        options = "morphodita_parsito", sentences, udpipe.Sentences(), tokenizer, tagger, "none"
        training = timed(udpipe.Trainer.train, *options, udpipe.ProcessingError())
        file.write_bytes(training.result)
        click.echo(f"{file}: {training.cpu:.0f} CPU seconds to train", err=True)
    return udpipe.Model.load(str(file))


def udpipe_row(train: Path, test: Path, text: str, stem: Path, options: str) -> Row:
    from ufal.udpipe import Pipeline

    tokenizer = udpipe_part(train, Path(f"{stem}-tok.udpipe"), options, "none")
    tagger = udpipe_part(train, Path(f"{stem}-tag.udpipe"), "none", "")
    splitting = Pipeline(tokenizer, "tokenize", Pipeline.NONE, Pipeline.NONE, "conllu")
    tagging = Pipeline(tagger, "conllu", Pipeline.DEFAULT, Pipeline.NONE, "conllu")
    running = timed(lambda: tagging.process(splitting.process(text)))
    rows = [line.split("\t") for line in running.result.split("\n")]
    for cells in (cells for cells in rows if cells[0].isdigit()):  # udeval needs a tree.
        cells[6:8] = ("0", "root") if cells[0] == "1" else ("1", "dep")
    words = len(Corpus.of(mbsp.read_corpus(test)).words)
    scores = udeval_scores(read(test), "\n".join(map("\t".join, rows)))
    return ["UDPipe 1", *scores, "", "", f"{words / running.cpu:,.0f}"]


@click.command()
@click.argument("languages", nargs=-1, type=click.Choice(list(TREEBANKS)))
@data_option
@split_option
@click.option("--udpipe", type=click.Path(path_type=Path), help="Also run UDPipe, and keep its models here.")
@click.option("--udpipe-tokenizer", default="", help="Options for training it, such as epochs=20.")
def main(
    languages: tuple[str, ...], data: Path, split: str, udpipe: Path | None, udpipe_tokenizer: str
) -> None:
    """Print udeval's F1 scores, relation F1 on given tokens, CPU seconds to train, and words a CPU second."""
    for language in languages or TREEBANKS:
        train, test = (
            corpus_file(data, TREEBANKS[language], f"{name}.conllu.gz") for name in ("train", split)
        )
        text = raw_text(Corpus.of(mbsp.read_corpus(test)))
        rows = [mbsp_row(train, test, text)]
        if udpipe:
            rows.append(udpipe_row(train, test, text, udpipe / language, udpipe_tokenizer))
        print_table([TREEBANKS[language], *METRICS, "Relations", "Training", "Words a second"], rows)


if __name__ == "__main__":
    main()
