"""Words a second for each stage and the whole, beside spaCy and MBT. See docs/speed.md."""

import subprocess
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click
import training_peers
from accuracy import Treebank, accuracy
from analyses import Analyser, Analysis, Word, by_mbsp, by_spacy
from common import MBSP, data_option, print_table, spacy_option
from texts import prose

import mbsp
from mbsp import formats
from mbsp.data.corpus import Example
from mbsp.tokenizer import tokenize, tokenize_in_parts

PEER_SHARE = 8  # The peers get every eighth paragraph.
SPACY_LATER_STAGES = ["parser", "attribute_ruler", "lemmatizer", "ner"]


class System(NamedTuple):
    name: str
    work: Callable[[], object]
    words: int
    analyse: Analyser


def fastest(works: list[Callable[[], object]], rounds: int) -> list[float]:
    """Taking turns spreads a machine's slow spells over all systems."""

    def seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return [
        min(times) for times in zip(*([seconds(work) for work in works] for _ in range(rounds)), strict=True)
    ]


def stage_seconds(model: mbsp.Pipeline, text: str) -> Counter[str]:
    spent: Any = Counter()

    def timed(name: str, work: Callable[..., Any], *arguments: object) -> Any:
        start = time.perf_counter()
        result = work(*arguments)
        spent[name] += time.perf_counter() - start
        return result

    batches = tokenize_in_parts(text, tokenized=False)
    while piece := timed("tokenizer", next, batches, None):
        for stage in model.active:
            timed(stage.name, stage, piece[1])
        timed("JSON Lines", formats.render, piece[1], "jsonl")
    return spent


def by_tagger(tagger: training_peers.Tagger, text: str) -> Analysis:
    """With mbsp's tokens."""
    doc = mbsp.Pipeline([])(text)
    tags = (tag for tags in tagger(as_examples(doc)) for tag in tags)
    return Analysis({(token.start, token.end): Word(tag, "") for token, tag in zip(doc, tags, strict=True)})


def as_examples(doc: mbsp.Doc) -> list[Example]:
    return [Example([token.text for token in s], {"tag": ["X"] * len(s)}) for s in doc.sentences]


def thread_rows(text: str, words: int, rounds: int) -> list[list[str]]:
    """The whole command, from a file to JSON Lines. Nothing is cached, so the text may come four times."""
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "text").write_text("\n\n".join([text] * 4), encoding="utf-8")
        command = [*MBSP, "parse", path, "--format", "jsonl", "--threads"]
        run = partial(subprocess.run, stdout=subprocess.DEVNULL, check=True)
        times = fastest([partial(run, [*command, count]) for count in "12"], rounds)
    return [
        [f"`--threads {count}`", f"{4 * words / seconds:,.0f}", f"{times[0] / seconds:.2f}"]
        for count, seconds in enumerate(times, 1)
    ]


def draw(points: list[tuple[str, float, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for number, (name, speed, tags) in enumerate(points):
        axes.plot(speed, tags, "o", color="tab:blue" if name.startswith("mbsp") else "tab:gray")
        axes.annotate(
            name, (speed, tags), (0, -14 if number % 2 else 7), textcoords="offset points", ha="center"
        )
    axes.set(xscale="log", xlabel="Words a second on one core", ylabel="Tag accuracy on GUM dev (%)")
    axes.margins(0.15)
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)


@click.command()
@data_option
@spacy_option
@click.option("--rounds", default=3, help="Each time is the best of so many.")
@click.option("--plot", type=click.Path(path_type=Path), help="Draw speed against accuracy here.")
def main(data: Path, spacy_model: str, rounds: int, plot: Path | None) -> None:
    import spacy

    paragraphs = prose(data)
    text, sample = "\n\n".join(paragraphs), paragraphs[::PEER_SHARE]
    words, sample_words = len(tokenize(text)), len(tokenize("\n\n".join(sample)))
    whole = mbsp.load(lessons=False)
    models = {"mbsp": whole, "mbsp --fast": whole.fast(), "mbsp, tags only": mbsp.Pipeline(whole.stages[:2])}
    peers = {
        "spaCy small": spacy.load(spacy_model),
        "spaCy, tags only": spacy.load(spacy_model, exclude=SPACY_LATER_STAGES),
    }
    systems = [
        System(name, partial(stage_seconds, model, text), words, partial(by_mbsp, model))
        for name, model in models.items()
    ] + [
        System(name, partial(lambda nlp: list(nlp.pipe(sample)), nlp), sample_words, partial(by_spacy, nlp))
        for name, nlp in peers.items()
    ]
    with TemporaryDirectory() as name:
        folder, gum = Path(name), Treebank.read(data / "ud-english-gum" / "dev.conllu.gz")
        train = list(mbsp.read_corpus(data / "ud-english-ewt" / "train.conllu.gz"))
        mbt = training_peers.mbt(train, "tag", training_peers.MBT_DEFAULT, folder)
        examples = as_examples(mbsp.Pipeline([])("\n\n".join(sample)))
        systems.append(
            System("MBT, tags only", partial(mbt, examples), sample_words, partial(by_tagger, mbt))
        )
        times = fastest([system.work for system in systems], rounds)
        points = [
            (system.name, system.words / seconds, accuracy(gum.tags(system.analyse(gum.text))))
            for system, seconds in zip(systems, times, strict=True)
        ]
    spacy_speed = points[len(models)][1]
    print(f"{words:,} words; {sample_words:,} for the peers\n")
    rows = (
        [name, f"{speed:,.0f}", f"{speed / spacy_speed:.1f}", f"{tags:.1f}"] for name, speed, tags in points
    )
    print_table(["", "Words a second", "Times spaCy small", "GUM dev tags"], rows)

    runs = [stage_seconds(whole.enable("senses", "roles"), text) for _ in range(rounds)]
    print_table(
        ["Stage", "Words a second"], ([k, f"{words / min(run[k] for run in runs):,.0f}"] for k in runs[0])
    )
    print_table(["`mbsp parse`", "Words a second", "Times one thread"], thread_rows(text, words, rounds))
    if plot:
        draw(points, plot)


if __name__ == "__main__":
    main()
