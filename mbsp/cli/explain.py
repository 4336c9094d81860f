"""`mbsp explain`: the stored instances behind each decision."""

import json
import sys

import click

from mbsp.cli._model import ModelChoice, model_options
from mbsp.cli._typed import text_or_documents
from mbsp.correct.explaining import decisions
from mbsp.io.documents import Reading


@click.command()
@click.argument("text", metavar="[TEXT | FILE]", default="-")
@click.option("-w", "--word", help="Only what was decided about this word.")
@click.option("-s", "--stage", "stages", metavar="NAME", multiple=True, help="Only this stage, like tagger.")
@click.option(
    "-n", "--neighbors", metavar="N", type=click.IntRange(0), default=3, show_default=True,
    help="How many to show for each decision. JSON has them all.",
)  # fmt: skip
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a decision.")
@click.option("--tokenized", is_flag=True, help="One sentence a line, with spaces between tokens.")
@click.option("--encoding", metavar="NAME", default="utf-8", show_default=True)
@model_options
def command(
    text: str,
    word: str | None,
    stages: tuple[str, ...],
    neighbors: int,
    as_json: bool,
    tokenized: bool,
    encoding: str,
    model: ModelChoice,
) -> None:
    """Show the stored examples that decided each tag, chunk, relation and entity.

    With no TEXT or FILE, or -, it reads standard input.
    """
    text = "\n\n".join(found.text for found in text_or_documents([text], Reading(encoding=encoding)))
    for decision in decisions(
        text, model.load(), ",".join(stages), word, None, tokenized
    ):
        line = json.dumps(decision.to_dict(), ensure_ascii=False) if as_json else decision.describe(neighbors)
        sys.stdout.buffer.write(f"{line}\n".encode("utf-8", "backslashreplace"))
