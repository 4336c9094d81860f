"""What the benchmarks share."""

import gzip
import json
import subprocess
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

MBSP = [sys.executable, "-m", "mbsp"]

data_option = click.option(
    "--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True,
    help="The folder with one folder for each corpus.",
)  # fmt: skip
spacy_option = click.option("--spacy", "spacy_model", default="en_core_web_sm", help="Its name or folder.")
split_option = click.option("--split", type=click.Choice(["train", "dev", "test"]), default="test")


def read_jsonl(data: Path, corpus: str, split: str) -> list[dict[str, Any]]:
    with gzip.open(data / corpus / f"{split}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def run_mbsp(*arguments: object) -> str:
    """What the command prints."""
    done = subprocess.run([*MBSP, *map(str, arguments)], capture_output=True, encoding="utf-8")
    if done.returncode:
        raise click.ClickException(done.stderr)
    return done.stdout


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row as soon as it is measured."""
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
