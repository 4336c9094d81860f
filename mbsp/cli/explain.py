"""`mbsp explain`: why each decision fell as it did."""

import json

import click

from mbsp.cli._model import ModelChoice, model_options
from mbsp.cli._texts import reading_options
from mbsp.cli._typed import text_or_documents
from mbsp.correct.explaining import AbsentWordError, decisions
from mbsp.io.documents import Document, Reading
from mbsp.io.escaping import printable


@click.command()
@click.argument("inputs", metavar="[TEXT | INPUT]...", nargs=-1)
@click.option("-w", "--word", help="Only what was decided about this word.")
@click.option(
    "-s", "--stage", "stages", metavar="NAME", multiple=True, help="Only this stage, like tagger or facts."
)
@click.option(
    "-n", "--reasons", "--neighbors", "most", metavar="N", type=click.IntRange(0), default=3,
    show_default=True, help="How many reasons to show for each decision.",
)  # fmt: skip
@click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object a decision, with all the detail."
)
@reading_options
@model_options
def command(
    inputs: tuple[str, ...],
    word: str | None,
    stages: tuple[str, ...],
    most: int,
    as_json: bool,
    reading: Reading,
    model: ModelChoice,
) -> None:
    """Say why each word got its tag, chunk, relation and entity, and each fact its status.

    An INPUT is a file or a folder of documents. With none, or -, it reads standard input.
    """
    pipeline, absence, has_word = model.load(), None, False
    for document in text_or_documents(inputs or ["-"], reading):
        try:
            found = decisions(document.text, pipeline, ",".join(stages), word, None, document.tokenized)
        except AbsentWordError as error:
            absence = error
            continue
        has_word, origin = True, _origin(document, inputs)
        if origin and not as_json:
            click.echo(printable(f"# {' '.join(map(str, origin.values()))}"))
        for decision in found:
            line = json.dumps(origin | decision.to_dict(), ensure_ascii=False) if as_json else None
            click.echo(line or decision.describe(most))
    if absence and not has_word:
        raise absence


def _origin(document: Document, inputs: tuple[str, ...]) -> dict[str, object]:
    """What tells a document from the others. The one file that was named needs nothing."""
    is_one_of_many = document.file not in ("", "-") and inputs != (document.file,)
    file = {"file": document.file} if is_one_of_many else {}
    return file | ({} if document.id is None else {"id": document.id})
