"""`mbsp compress`: shorter sentences or subtitles."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import click

from mbsp.apps.bundles import Bundle, bundles
from mbsp.apps.compress import (
    Compression,
    Compressor,
    compress_subtitles,
    format_srt,
    format_vtt,
    parse_srt,
    parse_vtt,
    read_paraphrases,
)
from mbsp.apps.compress.compressor import check_limits
from mbsp.apps.compress.subtitle_files import subtitle_format
from mbsp.cli._files import check_files, open_output, protect_inputs, stream_identity
from mbsp.cli._job import warn
from mbsp.cli._model import ModelChoice, model_options
from mbsp.cli._texts import output_option, reading_options
from mbsp.io.documents import Document, Reading, read_documents
from mbsp.io.escaping import json_line, printable
from mbsp.io.files import TEXT, FileKind, input_name, write_all
from mbsp.io.inputs import expand
from mbsp.io.kinds import suffix_of

WARNINGS_SHOWN = 20
LIMIT_NOT_MET = 3
SUBTITLES = {"srt": (parse_srt, format_srt), "vtt": (parse_vtt, format_vtt)}
KINDS = {
    "json": FileKind("compress's JSON Lines", rb'\{"(?:line|file|id)": '),
    "srt": FileKind("an SRT file", rb"\s*(?:\d+\s+)?[\d:,.]+\s*-->"),
    "vtt": FileKind("a WebVTT file", rb"\s*WEBVTT"),
    "text": TEXT,
}


class Result(NamedTuple):
    """A sentence or subtitle, and where it is from."""

    document: Document
    line: int
    compression: Compression


@dataclass
class Failures:
    """Counts what could not be made short enough, and names the first few."""

    total: int = 0
    shown: list[str] = field(default_factory=list)

    def noted(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            document, line, compression = result
            self.total += not compression.fits
            if not compression.fits and self.total <= WARNINGS_SHOWN:
                size = f"{len(compression.text.split())} words, {len(compression.text)} characters"
                place = f"{input_name(document.file)}:{line}"
                self.shown.append(f"{place}: the limit cannot be met; the shortest version has {size}.")
            yield result

    def report(self) -> None:
        for message in self.shown:
            warn(message)
        if self.total > WARNINGS_SHOWN:
            warn(f"nor can it for {self.total - WARNINGS_SHOWN:,} more; --json marks each.")


@click.command()
@click.argument("arguments", metavar="[FILE|FOLDER]...", nargs=-1)
@click.option(
    "--rate", type=float, metavar="SHARE", help="The share of words to keep.  [default for text: 0.7]"
)
@click.option("--max-chars", type=int, metavar="N", help="The most characters in a sentence or subtitle.")
@click.option(
    "--cps", type=float, metavar="N", help="Characters a second on screen.  [default for subtitles: 17]"
)
@click.option(
    "--paraphrases", "tables", metavar="FILE", multiple=True, help="More paraphrases, as CSV or TSV."
)
@click.option("--strict", is_flag=True, help=f"Exit with status {LIMIT_NOT_MET} if a limit cannot be met.")
@click.option("--json", "as_json", is_flag=True, help="One object for each sentence or subtitle.")
@output_option
@reading_options
@model_options
def command(
    arguments: tuple[str, ...],
    rate: float | None,
    max_chars: int | None,
    cps: float | None,
    tables: tuple[str, ...],
    strict: bool,
    as_json: bool,
    output: str,
    reading: Reading,
    model: ModelChoice,
) -> None:
    """Shorten English sentences, one a line, or the subtitles of an SRT or WebVTT file.

    No FILE, or -, is standard input. Standard error lists what could not be made short enough.
    """
    check_limits(rate, max_chars, cps)
    arguments = arguments or ("-",)
    check_files([*(name for name in arguments if not Path(name).is_dir()), *tables], "-")
    paths = expand(arguments, stream_identity(sys.stdout), warn)
    protect_inputs([*paths, *tables, *model.files()], output)
    paraphrases = {
        phrase: short
        for table in tables
        for phrase, short in read_paraphrases(table, reading.encoding).items()
    }
    compressor, failures, several = Compressor(model.load(), paraphrases), Failures(), paths != [arguments[0]]
    kind, documents = _read(paths, reading, several)
    if (kind != "text" and reading.tokenized) or (cps is not None and kind == "text"):
        option = "--cps" if kind == "text" else "--tokenized"
        raise click.UsageError(f"{option} does not apply to {input_name(paths[0])}.")
    with ExitStack() as stack:
        sink = open_output(stack, output, KINDS["json" if as_json else kind])
        parts: Iterable[Iterable[Result]]
        if kind == "text":
            parts = (_sentences(bundle, compressor, rate, max_chars) for bundle in bundles(documents))
        else:
            document, (parse, write) = next(documents), SUBTITLES[kind]
            cues = parse(document.text, input_name(document.file))
            shortened = compress_subtitles(cues, compressor, rate=rate, max_chars=max_chars, cps=cps)
            parts = [
                [Result(document, cue.line, compression) for cue, compression in shortened if cue.timing]
            ]
        for results in map(failures.noted, parts):
            if as_json:
                written = "".join(_json_line(result, several) for result in results)
            else:
                written = printable("".join(f"{result.compression.text}\n" for result in results))
            if kind != "text" and not as_json:
                written = printable(write([cue for cue, _ in shortened]))
                written = written.replace("\n", "\r\n" if "\r\n" in document.text else "\n")
            write_all(sink, written.encode(errors="replace"))
            sink.flush()
    failures.report()
    if failures.total and strict:
        raise SystemExit(LIMIT_NOT_MET)


def _read(paths: Sequence[str], reading: Reading, several: bool) -> tuple[str, Iterator[Document]]:
    """Subtitles are told by their name or their start. Anything else is a document."""
    path = paths[0]
    if suffix_of(path)[1:] in SUBTITLES and not several:
        [document] = read_documents(path, replace(reading, input_format="text"))
        return subtitle_format(document.text) or suffix_of(path)[1:], iter([document])
    if named := [path for path in paths if suffix_of(path)[1:] in SUBTITLES]:
        raise click.UsageError(f"{named[0]} holds subtitles, which are shortened one file at a time.")
    documents = read_documents(paths, reading)
    if (first := next(documents, None)) is None:
        return "text", documents
    kind = subtitle_format(first.text) if not several and first.id is None else None
    return kind or "text", chain([first], documents)


def _sentences(
    bundle: Bundle, compressor: Compressor, rate: float | None, max_chars: int | None
) -> Iterator[Result]:
    tokenized = bundle.documents[0].tokenized
    for compression in compressor.compress_lazily(
        bundle.text, rate=rate, max_chars=max_chars, tokenized=tokenized
    ):
        yield Result(*bundle.place(compression.start), compression)


def _json_line(result: Result, with_file: bool) -> str:
    document, line, compression = result
    fields: dict[str, Any] = {"file": document.file} if with_file else {}
    fields |= {} if document.id is None else {"id": document.id}
    fields |= {
        "line": line,
        "original": compression.original,
        "text": compression.text,
        "fits": compression.fits,
    }
    return json_line(fields)
