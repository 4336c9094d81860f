"""Words a second for the whole cascade and each stage, beside the peers that are installed.

It needs no corpus. See docs/figures/speed.md.
"""

import os
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from pydoc_data.topics import topics
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click
from common import MBSP, load_spacy, print_table, spacy_option, timed, timed_command

import mbsp
from mbsp import formats
from mbsp.io.files import read_text
from mbsp.kernels.cascade._block import Block
from mbsp.kernels.cascade._plan import run_step
from mbsp.kernels.cascade._words import FormWriter
from mbsp.stages.language import language_of
from mbsp.tokenizer import tokenize, tokenize_in_parts

PEER_WORDS = 20_000  # about as many as the peers get, spread over the text
SENTENCES = 3000
THREAD_WORDS = 5_000_000


class Contestant(NamedTuple):
    name: str
    work: Callable[[], object]
    words: int


def python_reference() -> str:
    """The prose of Python's language reference, which every Python has."""
    paragraphs = dict.fromkeys(
        " ".join(text.split()) for topic in topics.values() for text in topic.split("\n\n")
    )
    return "\n\n".join(text for text in paragraphs if text.endswith("."))


def race(contestants: list[Contestant], rounds: int) -> None:
    """Taking turns spreads a machine's slow spells over all. The last is spaCy, if it takes part."""
    rounds_of_times = [[timed(one.work).cpu for one in contestants] for _ in range(rounds)]
    speeds = [one.words / min(times) for one, *times in zip(contestants, *rounds_of_times, strict=True)]
    has_peer = contestants[-1].name.startswith("spaCy")
    rows = (
        [one.name, f"{speed:,.0f}", *[f"{speed / speeds[-1]:.1f}"] * has_peer]
        for one, speed in zip(contestants, speeds, strict=True)
    )
    print_table(["", "Words a second", *["Times spaCy small"] * has_peer], rows)


def to_json_lines(model: mbsp.Pipeline, text: str) -> None:
    for _, batch in tokenize_in_parts(text, False, splitter=model.splitter):
        model.render(batch, "jsonl")


def paragraphs_of(text: str) -> list[str]:
    """A few sentences each, so that the peers get the same whatever the file's line ends are."""
    sentences = mbsp.Pipeline([])(text).sentences
    groups = (sentences[first : first + 5] for first in range(0, len(sentences), 5))
    return [" ".join(text[group[0].start : group[-1].end].split()) for group in groups]


def long_text(model: mbsp.Pipeline, nlp: Any, text: str, words: int) -> Iterator[Contestant]:
    models = {"mbsp": model, "mbsp --fast": model.fast(), "mbsp --model classic": mbsp.load("classic")}
    for name, one in models.items():
        yield Contestant(f"{name}, to JSON Lines", partial(to_json_lines, one, text), words)
    if nlp:
        sample = paragraphs_of(text)[:: words // PEER_WORDS + 1]
        count = len(tokenize("\n\n".join(sample)))
        yield Contestant("spaCy small, `nlp.pipe`", lambda: deque(nlp.pipe(sample), 0), count)


def one_at_a_time(model: mbsp.Pipeline, nlp: Any, text: str) -> Iterator[Contestant]:
    every = mbsp.Pipeline([])(text).sentences
    sentences = [sentence.text for sentence in every[:: len(every) // SENTENCES + 1]]

    def loop(name: str, parse: Callable[[str], object], texts: list[str]) -> Contestant:
        return Contestant(name, lambda: deque(map(parse, texts), 0), sum(len(tokenize(one)) for one in texts))

    yield loop("`mbsp.parse(sentence).entities`", lambda one: model(one).entities, sentences)
    if nlp:
        yield loop("spaCy small, `nlp(sentence).ents`", lambda one: nlp(one).ents, sentences[::10])


def stage_seconds(model: mbsp.Pipeline, text: str) -> dict[str, float]:
    """The same steps as a parse runs in one call, but one at a time."""
    block, seconds = Block(language_of(model.profile)), defaultdict[str, float](float)
    stages: Any = model.active
    steps = {"forms": FormWriter(block)} | {stage.name: stage.compile(block) for stage in stages}
    batches = timed(lambda: [batch for _, batch in tokenize_in_parts(text, False, splitter=model.splitter)])
    seconds["tokenizer"] = batches.cpu
    for batch in batches.result:
        block.load(batch)
        for name, step in steps.items():
            seconds[name] += timed(run_step, step).cpu
        seconds["JSON Lines"] += timed(formats.render, model.run(batch), "jsonl").cpu
    return seconds


def command_rows(text: str, words: int, rounds: int) -> Iterator[list[str]]:
    """The whole command, start-up included. The text comes several times if it is short."""
    with TemporaryDirectory() as folder:
        sentence, long = Path(folder, "sentence.txt"), Path(folder, "long.txt")
        sentence.write_text("The woman will give Mary a book.", encoding="utf-8")
        long.write_text("\n\n".join([text] * (THREAD_WORDS // words + 1)), encoding="utf-8")
        parse = [*MBSP, "parse", long, "-f", "jsonl", "-o", os.devnull, "--threads"]
        commands: dict[str, list[object]] = {
            '`python -c "import numpy"`': [sys.executable, "-c", "import numpy"],
            "`mbsp parse`, one sentence": [*MBSP, "parse", sentence],
            f"`mbsp parse --threads 1`, {words * (THREAD_WORDS // words + 1):,} words": [*parse, 1],
            "`mbsp parse --threads 2`, the same": [*parse, 2],
        }
        for name, command in commands.items():
            runs = (timed_command(*command) for _ in range(rounds if long in command else 5 * rounds))
            best = min(runs, key=lambda run: run.wall)
            yield [name, f"{best.wall:.3f}", f"{best.megabytes:.0f}"]


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False))
@spacy_option
@click.option("--rounds", default=3, help="Each time is the best of so many.")
def main(file: str | None, spacy_model: str, rounds: int) -> None:
    """Time the cascade on a text FILE; by default, on Python's language reference."""
    try:
        text = read_text(file) if file else python_reference()
    except mbsp.MbspError as error:
        sys.exit(str(error))
    if not (words := len(tokenize(text))):
        sys.exit(f"{file} has no words.")
    model, nlp = mbsp.load(), None
    try:
        nlp = load_spacy(spacy_model)
    except click.ClickException as error:
        print(f"{error.message} It is left out.\n")
    print(f"{words:,} words, on one core\n")
    race(list(long_text(model, nlp, text, words)), rounds)
    race(list(one_at_a_time(model, nlp, text)), rounds)
    runs = [stage_seconds(model.enable(*(stage.name for stage in model.stages)), text) for _ in range(rounds)]
    print_table(
        ["Stage", "Words a second"], ([k, f"{words / min(run[k] for run in runs):,.0f}"] for k in runs[0])
    )
    print_table(["Command", "Seconds", "Peak MB"], command_rows(text, words, rounds))


if __name__ == "__main__":
    main()
