"""`mbsp distill`: plain text and a spaCy pipeline in, a fast copy of that pipeline out."""

import json
from pathlib import Path

import click

from mbsp.cli._corpus import check_output
from mbsp.cli._files import protect_inputs
from mbsp.cli._texts import reading_options
from mbsp.errors import SettingsError
from mbsp.io import files
from mbsp.io.documents import Reading, read_documents
from mbsp.io.escaping import printable
from mbsp.io.inputs import expand
from mbsp.training.distill.run import distill
from mbsp.training.evaluation.report import report
from mbsp.training.settings import StageSettings

SHARDS = "text-[0-9]*.conllu"


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--teacher", metavar="PIPELINE", required=True, help="A spaCy pipeline's name or folder.")
@click.option("-o", "--output", metavar="MODEL", required=True, help="Written once all has gone well.")
@click.option("--labelled", metavar="FOLDER", help="Keeps the labelled text.  [default: MODEL.labelled]")
@click.option("--settings", metavar="FILE", help="A TOML file of features and learners, as for `train`.")
@click.option("--json", "as_json", is_flag=True, help="Print the agreement as one JSON object.")
@reading_options
def command(
    inputs: tuple[str, ...],
    teacher: str,
    output: str,
    labelled: str | None,
    settings: str | None,
    as_json: bool,
    reading: Reading,
) -> None:
    """Copy a spaCy pipeline into a fast model, and print how well they agree on held-out text.

    The teacher labels each INPUT: a file or folder of documents, or - for standard input. The labelled
    copy of your text stays in a folder beside the model, so that the same command resumes a stopped run.
    """
    folder = Path(labelled or f"{output}.labelled")
    if folder.exists() and not folder.is_dir():
        raise SettingsError(f"{folder}: this is no folder. Name one for the labelled text with --labelled.")
    # An input folder may hold what an earlier run has labelled.
    paths = [path for path in expand(list(inputs), warn=_tell) if not _is_shard(Path(path), folder)]
    check_output(Path(output), [])
    protect_inputs([*paths, *filter(None, [settings])], output)
    files.check_output(output, files.MODEL)
    windows = StageSettings.read(settings or {})
    try:
        model = distill(
            read_documents(paths, reading), teacher, labelled=folder, progress=_tell, settings=windows
        )
    finally:
        if any(folder.glob(SHARDS)):
            _tell(f"Your text is kept, with its labels, in {folder / 'text-*.conllu'}, so as to resume.")
    model.save(output)
    scores = model.card["agreement"]
    title = f"Agreement of {output} with {model.card['teacher']} on held-out text"
    click.echo(json.dumps(scores) if as_json else f"{printable(title)}\n{report(scores)}")


def _is_shard(path: Path, folder: Path) -> bool:
    return path.match(SHARDS) and path.resolve().parent == folder.resolve()


def _tell(message: str) -> None:
    click.echo(printable(message), err=True)
