"""`mbsp ask`: answers to questions, from your own files."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import click

from mbsp.apps.ask import Answer, Index, Reply, Source, Step
from mbsp.apps.ask.index import ANSWERS, MAX_SENTENCES, SENTENCES
from mbsp.apps.ask.kinds import YES_OR_NO
from mbsp.cli._files import check_files
from mbsp.cli._job import warn
from mbsp.cli._model import ModelChoice, model_options
from mbsp.cli._progress import Progress
from mbsp.cli._texts import output_option, reading_options, write_result
from mbsp.errors import InputError, SettingsError
from mbsp.io.documents import Reading, read_documents
from mbsp.io.escaping import json_line, printable
from mbsp.io.files import FileKind, check_output, input_name, read_lines

SOURCES_SHOWN, DROPPED_SHOWN = 3, 10
GROUNDS = {
    Step.SOME_SLOTS: "the verb, but not all that the question says",
    Step.ALL_KEYWORDS: "the question's words, in other roles",
    Step.SOME_KEYWORDS: "some of the question's words",
}
JSON_LINES = FileKind("ask's JSON Lines", rb'\{"question": ')
REPORT = FileKind("a list of answers", rb".*\r?\n(?:No answer|No sentence fills|[ \d]{2}\d+  )")


@click.command()
@click.argument("arguments", metavar="[QUESTION] [FILE]...", nargs=-1)
@click.option(
    "--questions", "question_file", metavar="FILE", help="One question a line, in place of QUESTION."
)
@click.option(
    "--index", "index_path", metavar="PATH", help="Keep the index, which stores every sentence, here."
)
@click.option(
    "--answers", metavar="N", type=click.IntRange(min=1), default=ANSWERS, show_default=True,
    help="The most answers to a question.",
)  # fmt: skip
@click.option(
    "--sentences", metavar="N", type=click.IntRange(1, MAX_SENTENCES), default=SENTENCES, show_default=True,
    help="The most sentences to read for a question.",
)  # fmt: skip
@click.option("--no-guesses", is_flag=True, help="Where there is no answer, list no guesses either.")
@click.option("--json", "as_json", is_flag=True, help="One object for each question.")
@output_option
@reading_options
@model_options
def command(
    arguments: tuple[str, ...],
    question_file: str | None,
    index_path: str | None,
    answers: int,
    sentences: int,
    no_guesses: bool,
    as_json: bool,
    output: str,
    reading: Reading,
    model: ModelChoice,
) -> None:
    """Answer who, what, when, where and how many from English documents, or folders of them.

    With neither FILE nor --index, the text is standard input.
    """
    if not arguments and not question_file:
        raise click.UsageError("give a question in quotes, or a file of them with --questions.")
    if not question_file and " " not in arguments[0] and Path(arguments[0]).is_file():
        raise click.UsageError(f"{arguments[0]} is a file. Put the question first, in quotes.")
    files = (arguments if question_file else arguments[1:]) or (() if index_path else ("-",))
    if question_file == "-" and "-" in files:
        raise click.UsageError("the questions and the text cannot both be standard input.")
    _check(files, [*filter(None, [question_file]), *model.files()], index_path, output)
    kind = JSON_LINES if as_json else REPORT
    if output != "-":
        check_output(output, kind)
    questions = _questions(question_file, reading.encoding) if question_file else {"": arguments[0]}
    with Index(index_path, model.load()) as index:
        _fill(index, files, reading)
        if output != "-" and index.follows(output):
            raise SettingsError(
                f"{output}: the output would be one of the index's texts. Give -o another name."
            )
        replies = []
        for place, question in questions.items():
            try:
                replies.append(
                    index.ask(question, answers=answers, sentences=sentences, guesses=not no_guesses)
                )
            except InputError as error:
                raise InputError(f"{place}{error}") from None
    written = "".join(map(_json_line, replies)) if as_json else "\n".join(map(_report, replies))
    write_result(output, written.encode(errors="replace"), kind)


def _is_stream(name: str) -> bool:
    return name == "-" or not (Path(name).is_file() or Path(name).is_dir())


def _check(files: Sequence[str], others: Sequence[str], index_path: str | None, output: str) -> None:
    inputs = [*(name for name in files if not Path(name).is_dir()), *others]
    check_files(inputs, output)
    if index_path is None:
        return
    if not files:
        Path(index_path).stat()
    if any(map(_is_stream, files)):
        raise SettingsError("an index cannot follow a pipe. Save the text to a file, or leave out --index.")
    if Path(index_path).resolve() in {Path(name).resolve() for name in (*inputs, output)}:
        raise SettingsError(f"{index_path}: the index needs a file of its own. Give --index another name.")


def _questions(path: str, encoding: str) -> dict[str, str]:
    """The questions, by the place that a message should name."""
    lines = enumerate(read_lines(path, encoding), 1)
    return {f"{input_name(path)}:{number}: ": line.strip() for number, line in lines if line.strip()}


def _fill(index: Index, files: Sequence[str], reading: Reading) -> None:
    for name in filter(_is_stream, files):
        index.add_documents(read_documents(name, reading), input_name(name))
    with closing(Progress(None, " sentences")) as progress:
        paths = [name for name in files if not _is_stream(name)]
        index.update(*paths, reading=reading, progress=progress.advance, warn=warn)
    if dropped := index.dropped:
        more = f" and {len(dropped) - DROPPED_SHOWN:,} more" * (len(dropped) > DROPPED_SHOWN)
        warn(
            f"dropped from the index what is no longer there: {', '.join(dropped[:DROPPED_SHOWN])}{more}. "
            "If it has moved, name its new place."
        )


def _from_here(source: Source) -> Source:
    path, here = Path(source.file), Path.cwd()
    return replace(source, file=str(path.relative_to(here))) if path.is_relative_to(here) else source


def _source_fields(source: Source) -> dict[str, object]:
    return {name: value for name, value in asdict(_from_here(source)).items() if value is not None}


def _json_line(reply: Reply) -> str:
    question = reply.question
    fields = {
        "question": question.text,
        "answers": [
            {
                "text": answer.text,
                "count": answer.count,
                "guess": answer.is_guess,
                "status": answer.status,
                "match": answer.step.name.lower(),
                "sources": list(map(_source_fields, answer.sources)),
            }
            for answer in reply.answers
        ],
        "relaxed": reply.relaxed,
        "verb": question.verb,
        "given": [{"role": slot.role, "text": slot.text} for slot in question.given],
        "asked": {"role": question.asked, "kind": question.kind},
    }
    return json_line(fields)


def _report(reply: Reply) -> str:
    return printable("".join(f"{line}\n" for line in _report_lines(reply)))


def _report_lines(reply: Reply) -> Iterator[str]:
    yield " ".join(reply.question.text.split())
    if reply.question.kind == YES_OR_NO:
        yield "No answer: ask who, what, which, when, where or how many, not yes or no."
    elif not reply.answers:
        yield "No answer: no sentence states one."
    elif reply.relaxed:
        yield "No answer: no sentence states one. These are only guesses:"
    for answer in reply.answers:
        yield _headline(answer)
        for source in map(_from_here, answer.sources[:SOURCES_SHOWN]):
            record = "" if source.id is None else f" (id {source.id})"
            yield f"       {source.file}:{source.line}{record}: {source.sentence}"
        if answer.count > SOURCES_SHOWN:
            yield f"       and {answer.count - SOURCES_SHOWN} more; --json lists all"


def _headline(answer: Answer) -> str:
    speaker = answer.sources[0].reported_by
    notes = [f"its sentence has {GROUNDS[answer.step]}"] if answer.is_guess else []
    if answer.status == "reported":
        notes.append(f"only reported, by {speaker}" if speaker else "only reported")
    elif answer.status == "possible" or (answer.status == "negated" and answer.is_guess):
        notes.append(f"in a clause that is {'left open' if answer.status == 'possible' else 'negated'}")
    start = "  ?  Guess:" if answer.is_guess else f"{answer.count:3} "
    return f"{start} {answer.text}" + f"  ({'; '.join(notes)})" * bool(notes)
