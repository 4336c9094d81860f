"""`mbsp compress`: shorter sentences or subtitles."""

import json
import re
from bisect import bisect_right

import click

from mbsp.apps.compress import (
    Compression,
    Compressor,
    compress_subtitles,
    format_srt,
    parse_srt,
    read_paraphrases,
)
from mbsp.apps.compress.subtitles import looks_like_srt
from mbsp.cli._files import check_files
from mbsp.cli._texts import output_option, text_options, write_result
from mbsp.io.files import input_name, read_text
from mbsp.pipeline import load

WARNINGS_SHOWN = 20
LIMIT_NOT_MET = 3

Result = tuple[int, Compression]  # with its line in the input


@click.command()
@click.argument("file", default="-")
@click.option(
    "--rate", type=float, metavar="SHARE", help="The share of words to keep.  [default for text: 0.7]"
)
@click.option("--max-chars", type=int, metavar="N", help="The most characters in a sentence or subtitle.")
@click.option("--cps", type=float, metavar="N", help="Characters a second on screen.  [default for SRT: 17]")
@click.option(
    "--paraphrases", "tables", metavar="FILE", multiple=True, help="More paraphrases, as CSV or TSV."
)
@click.option("--strict", is_flag=True, help=f"Exit with status {LIMIT_NOT_MET} if a limit cannot be met.")
@click.option("--json", "as_json", is_flag=True, help="One object for each sentence or subtitle.")
@text_options
@output_option
def command(
    file: str,
    rate: float | None,
    max_chars: int | None,
    cps: float | None,
    tables: tuple[str, ...],
    strict: bool,
    as_json: bool,
    model: str | None,
    tokenized: bool,
    encoding: str,
    output: str,
) -> None:
    """Shorten the sentences of a text, one a line, or the subtitles of an SRT file.

    No FILE, or -, is standard input. Standard error lists what could not be made short enough.
    """
    check_files([file, *tables, *filter(None, [model])], output)
    paraphrases = {
        phrase: short for table in tables for phrase, short in read_paraphrases(table, encoding).items()
    }
    text, source = read_text(file, encoding), input_name(file)
    is_srt = file.lower().removesuffix(".gz").endswith(".srt") or looks_like_srt(text)
    if (is_srt and tokenized) or (cps is not None and not is_srt):
        raise click.UsageError(f"{'--tokenized' if is_srt else '--cps'} does not apply to {source}.")
    compressor = Compressor(load(model), paraphrases)
    if is_srt:
        cues = compress_subtitles(
            parse_srt(text, source), compressor, rate=rate, max_chars=max_chars, cps=cps
        )
        results = [(cue.line, compression) for cue, compression in cues]
        written = format_srt([cue for cue, _ in cues]).replace("\n", "\r\n" if "\r\n" in text else "\n")
    else:
        line_ends = [match.end() for match in re.finditer(r"\r\n?|\n", text)]
        sentences = compressor.compress(text, rate=rate, max_chars=max_chars, tokenized=tokenized)
        results = [(bisect_right(line_ends, sentence.start) + 1, sentence) for sentence in sentences]
        written = "".join(f"{sentence.text}\n" for sentence in sentences)
    write_result(output, ("".join(map(_json_line, results)) if as_json else written).encode())
    if _warn(source, [result for result in results if not result[1].fits]) and strict:
        raise SystemExit(LIMIT_NOT_MET)


def _json_line(result: Result) -> str:
    line, compression = result
    fields = {
        "line": line,
        "original": compression.original,
        "text": compression.text,
        "fits": compression.fits,
    }
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _warn(source: str, failures: list[Result]) -> bool:
    for line, compression in failures[:WARNINGS_SHOWN]:
        size = f"{len(compression.text.split())} words, {len(compression.text)} characters"
        click.echo(
            f"mbsp: {source}:{line}: the limit cannot be met; the shortest version has {size}.", err=True
        )
    if len(failures) > WARNINGS_SHOWN:
        click.echo(
            f"mbsp: nor can it for {len(failures) - WARNINGS_SHOWN} more; --json marks each.", err=True
        )
    return bool(failures)
