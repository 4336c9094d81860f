"""`mbsp ask`: answers to questions, from your own files."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import click

from mbsp.apps.ask import Index, Reply, Source, Step
from mbsp.apps.ask.index import ANSWERS, MAX_SENTENCES, SENTENCES
from mbsp.apps.ask.kinds import YES_OR_NO
from mbsp.cli._files import check_files
from mbsp.cli._progress import Progress
from mbsp.cli._texts import output_option, text_options, write_result
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import input_name, read_lines, read_text
from mbsp.pipeline import load

SOURCES_SHOWN = 3
RELAXATIONS = {
    Step.SOME_SLOTS: "the verb and the asked slot, but not every given one",
    Step.ALL_KEYWORDS: "all keywords, in any slot",
    Step.SOME_KEYWORDS: "some keywords",
}
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@click.command()
@click.argument("arguments", metavar="[QUESTION] [FILE]...", nargs=-1)
@click.option(
    "--questions", "question_file", metavar="FILE", help="One question a line, in place of QUESTION."
)
@click.option("--index", "index_path", metavar="PATH", help="Keep the index here, and bring it up to date.")
@click.option(
    "--answers", metavar="N", type=click.IntRange(min=1), default=ANSWERS, show_default=True,
    help="The most answers to a question.",
)  # fmt: skip
@click.option(
    "--sentences", metavar="N", type=click.IntRange(1, MAX_SENTENCES), default=SENTENCES, show_default=True,
    help="The most sentences to read for a question.",
)  # fmt: skip
@click.option("--json", "as_json", is_flag=True, help="One object for each question.")
@text_options
@output_option
def command(
    arguments: tuple[str, ...],
    question_file: str | None,
    index_path: str | None,
    answers: int,
    sentences: int,
    as_json: bool,
    model: str | None,
    tokenized: bool,
    encoding: str,
    output: str,
) -> None:
    """Answer who, what, when, where and how many from text files, or folders of them.

    With neither FILE nor --index, the text is standard input.
    """
    if not arguments and not question_file:
        raise click.UsageError("give a question in quotes, or a file of them with --questions.")
    if not question_file and " " not in arguments[0] and Path(arguments[0]).is_file():
        raise click.UsageError(f"{arguments[0]} is a file. Put the question first, in quotes.")
    files = (arguments if question_file else arguments[1:]) or (() if index_path else ("-",))
    if question_file == "-" and "-" in files:
        raise click.UsageError("the questions and the text cannot both be standard input.")
    _check(files, [name for name in (question_file, model) if name], index_path, output)
    questions = _questions(question_file, encoding) if question_file else {"": arguments[0]}
    with Index(index_path, load(model)) as index:
        _fill(index, files, encoding, tokenized)
        if output != "-" and index.follows(output):
            raise SettingsError(
                f"{output}: the output would be one of the index's texts. Give -o another name."
            )
        replies = []
        for place, question in questions.items():
            try:
                replies.append(index.ask(question, answers=answers, sentences=sentences))
            except InputError as error:
                raise InputError(f"{place}{error}") from None
    written = "".join(map(_json_line, replies)) if as_json else "\n".join(map(_report, replies))
    write_result(output, written.encode(errors="replace"))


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


def _fill(index: Index, files: Sequence[str], encoding: str, tokenized: bool) -> None:
    for name in filter(_is_stream, files):
        index.add_text(read_text(name, encoding), input_name(name), tokenized=tokenized)
    with closing(Progress(None, " sentences")) as progress:
        paths = [name for name in files if not _is_stream(name)]
        index.update(*paths, encoding=encoding, tokenized=tokenized, progress=progress.advance)


def _from_here(source: Source) -> Source:
    path, here = Path(source.file), Path.cwd()
    return replace(source, file=str(path.relative_to(here))) if path.is_relative_to(here) else source


def _json_line(reply: Reply) -> str:
    question = reply.question
    fields = {
        "question": question.text,
        "answers": [
            {
                "text": answer.text,
                "count": answer.count,
                "match": answer.step.name.lower(),
                "sources": [asdict(_from_here(source)) for source in answer.sources],
            }
            for answer in reply.answers
        ],
        "relaxed": reply.relaxed,
        "verb": question.verb,
        "given": [{"role": slot.role, "text": slot.text} for slot in question.given],
        "asked": {"role": question.asked, "kind": question.kind},
    }
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _report(reply: Reply) -> str:
    # A file's escape codes must not reach the terminal.
    return _CONTROLS.sub(" ", "".join(f"{line}\n" for line in _report_lines(reply)))


def _report_lines(reply: Reply) -> Iterator[str]:
    yield reply.question.text
    if reply.question.kind == YES_OR_NO:
        yield "No answer: ask who, what, which, when, where or how many, not yes or no."
    elif not reply.answers:
        yield "No answer: no sentence gives evidence."
    if reply.relaxed:
        yield "No sentence fills every slot, so the match is relaxed."
    for answer in reply.answers:
        note = f"  (relaxed to {RELAXATIONS[answer.step]})" if answer.step in RELAXATIONS else ""
        yield f"{answer.count:3}  {answer.text}{note}"
        for source in map(_from_here, answer.sources[:SOURCES_SHOWN]):
            yield f"       {source.file}:{source.line}: {source.sentence}"
        if answer.count > SOURCES_SHOWN:
            yield f"       and {answer.count - SOURCES_SHOWN} more; --json lists all"
