"""`mbsp teach`: a corrected sentence in, a better parse at once."""

from collections.abc import Sequence

import click

from mbsp.cli._typed import text_or_file
from mbsp.correct.teaching import Teacher
from mbsp.data.corpus import Example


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
@click.option("--model", metavar="PATH", help="A model file, instead of the English model.")
@click.option("--lessons", metavar="FILE", help="Keep the lessons here, for `mbsp parse --lessons FILE`.")
@click.option("--encoding", metavar="NAME", default="utf-8", show_default=True)
def command(
    sentence: str | None,
    listing: bool,
    undo: int | None,
    model: str | None,
    lessons: str | None,
    encoding: str,
    **labels: dict[str, str],
) -> None:
    """Correct one sentence, and those like it. The model file stays as it is.

    Give a corrected line of `mbsp parse` (slash or jsonl), word/TAG text or any other corpus format; or plain
    text with --tag, --lemma or --entity. With no SENTENCE or FILE, or -, it reads standard input.
    """
    if listing + (undo is not None) + (sentence is not None or any(labels.values())) > 1:
        raise click.UsageError("give a sentence, --list or --undo, but only one of them.")
    teacher = Teacher(model, lessons)
    if listing:
        for number, lesson in enumerate(teacher.lessons, 1):
            click.echo(f"{number}\t{_summary(lesson)}")
    elif undo is not None:
        click.echo(f"forgot: {_summary(teacher.undo(None if undo < 0 else undo))}")
    else:
        teacher.teach(text_or_file(sentence or "-", encoding), **labels)
        click.echo(f"lesson {len(teacher.lessons)} is saved in {teacher.path}")


def _summary(lesson: Example) -> str:
    return f"{' '.join(lesson.words)}\t{','.join([*lesson.labels, *lesson.links])}"
