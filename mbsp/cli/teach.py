"""`mbsp teach`: a corrected sentence in, a better parse at once."""

import shlex
from collections.abc import Iterable, Sequence

import click

from mbsp.cli._texts import reading_options
from mbsp.cli._typed import is_input, text_or_documents
from mbsp.correct.changes import Change
from mbsp.correct.teaching import Teacher
from mbsp.data.corpus import Example
from mbsp.io.documents import Reading
from mbsp.io.escaping import printable
from mbsp.io.files import read_text

NOTHING = "none"


def _pairs(context: click.Context, option: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    parts = [value.rpartition("=") for value in values]
    if not all(words and label for words, _, label in parts):
        raise click.BadParameter(f"write {option.metavar}.")
    return {words.strip(): label.strip() for words, _, label in parts}


@click.command()
@click.argument("sentence", metavar="[SENTENCE | FILE]", required=False)
@click.option("--tag", "tags", metavar="WORD=TAG", multiple=True, callback=_pairs, help="Like man=VBP.")
@click.option("--lemma", "lemmas", metavar="WORD=LEMMA", multiple=True, callback=_pairs, help="Like saw=see.")
@click.option(
    "--entity", "entities", metavar="WORDS=TYPE", multiple=True, callback=_pairs,
    help='Like "Blue Lake=ORG". The type O means no entity.',
)  # fmt: skip
@click.option("--list", "listing", is_flag=True, help="Print the lessons, with their numbers.")
@click.option(
    "--undo", metavar="[N]", type=click.IntRange(-1), is_flag=False, flag_value=-1,
    help="Forget the last lesson, or number N.",
)  # fmt: skip
@click.option(
    "--try", "trials", metavar="TEXTS", multiple=True,
    help="Save nothing, and show what would change in this text, file or folder.",
)  # fmt: skip
@click.option("--model", metavar="PATH", help="A model file, or classic. [default: english]")
@click.option("--lessons", metavar="FILE", help="Keep the lessons here. [default: ./MODEL.lessons.jsonl]")
@reading_options
def command(
    sentence: str | None,
    listing: bool,
    undo: int | None,
    trials: tuple[str, ...],
    model: str | None,
    lessons: str | None,
    reading: Reading,
    **labels: dict[str, str],
) -> None:
    """Correct one sentence, and those like it, wherever --lessons names the file that this writes.

    Give a corrected line of `mbsp parse` (slash or jsonl), word/TAG text or any other corpus format; or plain
    text with --tag, --lemma or --entity. With no SENTENCE or FILE, or -, it reads standard input.
    The file of lessons stores their sentences as they are. The model file is not changed.
    """
    if listing + (undo is not None) + bool(sentence is not None or trials or any(labels.values())) > 1:
        raise click.UsageError("give a sentence, --list or --undo, but only one of them.")
    if (sentence or "-") == "-" and "-" in trials:
        raise click.UsageError("standard input can hold the lesson or the texts to try, but not both.")
    teacher = Teacher(model, lessons)
    if listing:
        for number, lesson in enumerate(teacher.lessons, 1):
            click.echo(f"{number}\t{_summary(lesson)}")
        return
    if undo is not None:
        click.echo(f"forgot: {_summary(teacher.undo(None if undo < 0 else undo))}")
        return
    text = _lesson_text(sentence or "-", reading, is_plain=any(labels.values()))
    if trials:
        texts = (document.text for document in text_or_documents(trials, reading))
        _show(teacher.preview(texts, text, **labels))
        return
    teacher.teach(text, **labels)
    usage = ["mbsp", "parse", *(["--model", model] if model else []), "--lessons", str(teacher.path)]
    click.echo(f"lesson {len(teacher.lessons)} is saved in {teacher.path}")
    click.echo(f"To use it, name that file: {shlex.join(usage)}")


def _lesson_text(argument: str, reading: Reading, *, is_plain: bool) -> str:
    """A corpus is read with its labels, and any other document for its text."""
    if is_plain:
        return "\n\n".join(document.text for document in text_or_documents([argument], reading))
    return read_text(argument, reading.encoding) if is_input(argument) else argument


def _show(changes: Iterable[Change]) -> None:
    count = 0
    for sentence, differences in changes:
        count += 1
        click.echo(_one_line(sentence))
        for layer, words, before, after in differences:
            click.echo(f"  {_one_line(f'{layer} of “{words}”: {before or NOTHING} → {after or NOTHING}')}")
    outcome = {0: "No sentence", 1: "1 sentence"}.get(count, f"{count:,} sentences")
    click.echo(f"{outcome} would change. Nothing is saved until you leave out --try.")


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _summary(lesson: Example) -> str:
    return f"{_one_line(' '.join(lesson.words))}\t{','.join([*lesson.labels, *lesson.links])}"
