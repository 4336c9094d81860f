"""Tune stages of the English model on a sample of its corpus. --data is the folder that its recipe labels."""

from collections.abc import Iterator
from pathlib import Path

import click
from common import cpu_seconds, data_option, print_table
from mbsp.models.recipe.sentences import example_of, read_sentences

import mbsp
from mbsp.optimize import optimize_stage

ROOT = Path(__file__).parent.parent
SAMPLE_WORDS = {"tagger": 80_000, "relations": 100_000}


def rows(data: Path, seconds: float, every: int, output: Path) -> Iterator[list[object]]:
    shards = sorted(data.glob("*.conllu"))[::every]
    examples = [example_of(sentence, "") for path in shards for sentence in read_sentences(path)]
    if not examples:
        raise click.ClickException(f"{data} has no labelled text. models/recipe/ says how to make it.")
    lexicon = mbsp.Pipeline([mbsp.load()["lexicon"]])
    for stage, words in SAMPLE_WORDS.items():
        report = optimize_stage(
            examples, stage, settings=ROOT / "models" / "english.toml", base=lexicon,
            sample=words, budget=seconds, clock=cpu_seconds, threads=1,
        )  # fmt: skip
        (output / f"{stage}.toml").write_text(report["settings"], encoding="utf-8")
        keys = "sample", "evaluations", "measure", "default_score", "best_score"
        yield [stage, *(report[key] for key in keys), f"{report['mcnemar_p']:.1g}"]


@click.command(help=__doc__)
@data_option
@click.option("--seconds", default=110.0, show_default=True, help="CPU time of each search.")
@click.option("--every", default=12, show_default=True, help="Read every so many shards.")
@click.option("--output", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
def main(data: Path, seconds: float, every: int, output: Path) -> None:
    header = ["Stage", "Words", "Evaluations", "Measure", "Start", "Best", "McNemar's p"]
    print_table(header, rows(data, seconds, every, output))


if __name__ == "__main__":
    main()
