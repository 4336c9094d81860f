"""Subtitles: reading and writing SRT, and shortening each cue to what can be read in its time."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from mbsp.apps.compress.compressor import Analysed, Compression, Compressor, check_limits, passage_of, shorten
from mbsp.apps.compress.edits import Piece, joined
from mbsp.errors import InputError

CHARACTERS_PER_SECOND = 17
LONGEST_CUE = 2000  # characters

_TIME = r"(\d{1,3}):([0-5]?\d):([0-5]?\d)(?:[,.](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_MEANT_AS_TIMING = re.compile(r"\s*\d+:\d+:\d+\S*\s*[-–—]+\s*>|\s*\d[\w:,.]*\s*-->")
_LINE_END = re.compile(r"\r\n?|\n")
# Tags, position codes, and the dash that marks a change of speaker.
_MARKUP = re.compile(r"</?[A-Za-z][^<>\n]*>|\{\\[^{}\n]*\}|(?:^|(?<=[>}]))[-–] ?(?=[^\d\s-])", re.MULTILINE)


@dataclass(frozen=True)
class Cue:
    number: str
    timing: str  # the line as it was written
    seconds: float
    text: str
    line: int = 0  # of the timing, in the file


def looks_like_srt(text: str) -> bool:
    return any(_TIMING.fullmatch(line) for line in _LINE_END.split(text.lstrip()[:1000])[:6])


def parse_srt(text: str, source: str = "subtitles") -> list[Cue]:
    lines = [line.strip().removeprefix("\ufeff") for line in _LINE_END.split(text)]  # Joined files hold BOMs.
    timings = [n for n, line in enumerate(lines) if _MEANT_AS_TIMING.match(line)]
    starts = [*(n - (n > 0 and lines[n - 1].isdecimal()) for n in timings), len(lines)]
    if stray := [n for n in range(starts[0]) if lines[n]]:
        raise InputError(
            f"{source}:{stray[0] + 1}: expected a subtitle's number and times, such as "
            f"00:00:01,000 --> 00:00:03,500, but found {lines[stray[0]][:40]!r}."
        )
    cues = []
    for number, (start, timing, end) in enumerate(zip(starts, timings, starts[1:], strict=False), 1):
        place = f"{source}:{timing + 1}"
        if not (match := _TIMING.fullmatch(lines[timing])):
            raise InputError(
                f"{place}: cannot read these times. Write them as 00:00:01,000 --> 00:00:03,500."
            )
        seconds = _seconds(*match.groups("0")[4:]) - _seconds(*match.groups("0")[:4])
        if seconds < 0:
            raise InputError(f"{place}: this subtitle ends before it starts.")
        for n in range(timing + 2, end - 1):
            if lines[n].isdecimal() and not lines[n - 1] and lines[n + 1]:
                raise InputError(f"{source}:{n + 2}: expected the times of subtitle {lines[n]}.")
        body = "\n".join(filter(None, lines[timing + 1 : end]))
        if len(body) > LONGEST_CUE:
            raise InputError(f"{place}: a subtitle may have {LONGEST_CUE:,} characters at most. Split it.")
        cues.append(
            Cue(lines[start] if start < timing else str(number), lines[timing], seconds, body, timing + 1)
        )
    return cues


def format_srt(cues: Sequence[Cue]) -> str:
    return "".join("\n".join(filter(None, (cue.number, cue.timing, cue.text))) + "\n\n" for cue in cues)


def compress_subtitles(
    cues: Sequence[Cue],
    compressor: Compressor | None = None,
    *,
    rate: float | None = None,
    max_chars: int | None = None,
    cps: float | None = None,
) -> list[tuple[Cue, Compression]]:
    """Each cue within all the limits given; by default, within 17 characters for each second on screen."""
    check_limits(rate, max_chars, cps)
    if rate is None and max_chars is None and cps is None:
        cps = CHARACTERS_PER_SECOND
    stripped = [_without_markup(cue.text) for cue in cues]
    text = "".join(f"{plain} " for plain, _ in stripped)
    starts = [0, *accumulate(len(plain) + 1 for plain, _ in stripped)]

    # A sentence is parsed whole, and then shared out among the cues that show it.
    parts: list[list[Analysed]] = [[] for _ in cues]
    for sentence in (compressor or Compressor()).analyse(text.replace("\n", " ")):
        owners = [bisect_right(starts, start) - 1 for start, _ in sentence.offsets]
        for owner, group in groupby(range(len(owners)), owners.__getitem__):
            tokens = list(group)
            first, end = tokens[0], tokens[-1] + 1
            inside = [
                replace(e, start=e.start - first) for e in sentence.edits if first <= e.start < e.end <= end
            ]
            parts[owner].append(Analysed(sentence.offsets[first:end], inside))

    results = []
    for cue, own, start, (plain, markup) in zip(cues, parts, starts, stripped, strict=False):
        limits = [int(limit) for limit in (max_chars, cps and cps * cue.seconds + 1e-6) if limit is not None]
        passage = passage_of(text, own, tokenized=False)
        pieces, fits = shorten(passage, rate, min(limits, default=None))
        if pieces != passage.written([]):
            marks = [(start + offset, mark) for offset, mark in markup]
            cue = replace(cue, text=_tidied(joined(sorted(marks + pieces, key=lambda piece: piece[0]))))
        results.append((cue, Compression(plain, joined(pieces), fits, start)))
    return results


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")


def _without_markup(text: str) -> tuple[str, list[Piece]]:
    markup, removed = [], 0
    for match in _MARKUP.finditer(text):
        markup.append((match.start() - removed, match[0]))
        removed += len(match[0])
    return _MARKUP.sub("", text), markup


def _tidied(text: str) -> str:
    """Without the tags that deletion has left empty."""
    return re.sub(r"<(\w+)[^<>]*></\1>", "", text)
