"""Reading and writing SRT and WebVTT, so that all but the subtitles' words stays as it was written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from mbsp.errors import InputError

LONGEST_CUE = 2000  # characters

_TIME = r"(?:(\d{1,3}):)?([0-5]?\d):([0-5]?\d)(?:[,.](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_MEANT_AS_TIMING = re.compile(r"\s*\d+:\d+:\d+\S*\s*[-–—]+\s*>|\s*\d[\w:,.]*\s*-->")
_LINE_END = re.compile(r"\r\n?|\n")
_VTT_HEADER = re.compile(r"(?i)[\s\ufeff]*WEBVTT\b")
_NO_CUE = re.compile(r"(?i:WEBVTT)\b|(?:NOTE|STYLE|REGION)\b")


@dataclass(frozen=True)
class Cue:
    """A subtitle. One without `timing` is a WebVTT file's header, or a note, style or region."""

    number: str  # or a WebVTT cue's name, if it has one
    timing: str  # the line as it was written
    seconds: float
    text: str
    line: int = 0  # of the timing, in the file


def subtitle_format(start: str) -> str | None:
    """ "srt" or "vtt", if a text that starts so is either."""
    if _VTT_HEADER.match(start):
        return "vtt"
    timings = map(_TIMING.fullmatch, _lines(start[:2000].lstrip())[:6])
    return "srt" if any(timing and timing[1] for timing in timings) else None  # SRT gives the hours.


def parse_srt(text: str, source: str = "subtitles") -> list[Cue]:
    """The subtitles of an SRT file. `source` is what messages call it."""
    lines = _lines(text)
    timings = [n for n, line in enumerate(lines) if _MEANT_AS_TIMING.match(line)]
    starts = [*(n - (n > 0 and lines[n - 1].isdecimal()) for n in timings), len(lines)]
    if stray := [n for n in range(starts[0]) if lines[n]]:
        raise InputError(
            f"{source}:{stray[0] + 1}: expected a subtitle's number and times, such as "
            f"00:00:01,000 --> 00:00:03,500, but found {lines[stray[0]][:40]!r}."
        )
    cues = []
    for number, (start, timing, end) in enumerate(zip(starts, timings, starts[1:], strict=False), 1):
        for n in range(timing + 2, end - 1):
            if lines[n].isdecimal() and not lines[n - 1] and lines[n + 1]:
                raise InputError(f"{source}:{n + 2}: expected the times of subtitle {lines[n]}.")
        label = lines[start] if start < timing else str(number)
        cues.append(_cue(label, lines[timing:end], source, timing + 1, "00:00:01,000 --> 00:00:03,500"))
    return cues


def parse_vtt(text: str, source: str = "subtitles") -> list[Cue]:
    """The blocks of a WebVTT file, with a header first. `source` is what messages call it."""
    lines = _lines(text)
    cues = [] if _VTT_HEADER.match(text) else [Cue("", "", 0, "WEBVTT")]
    for filled, group in groupby(range(len(lines)), lambda n: bool(lines[n])):
        rows = list(group)
        if not filled:
            continue
        timings = [n for n in rows if "-->" in lines[n] or _MEANT_AS_TIMING.match(lines[n])]
        if lines[rows[0]].startswith("NOTE") and not any(_TIMING.fullmatch(lines[n]) for n in timings):
            timings = []
        before = lines[rows[0] : timings[0] if timings else rows[-1] + 1]
        if before and _NO_CUE.match(before[0]):
            cues.append(Cue("", "", 0, "\n".join(before), rows[0] + 1))
            before = []
        elif not timings and cues[-1].timing and not any(re.match(_TIME, line) for line in before):
            cues[-1] = _with_text(cues[-1], [cues[-1].text, *before], source)  # after a stray blank line
        elif not timings or len(before) > 1:
            raise InputError(
                f"{source}:{rows[0] + 1}: expected a subtitle's times, such as 00:01.000 --> 00:03.500."
            )
        for timing, end in zip(timings, [*timings[1:], rows[-1] + 1], strict=False):
            name = before.pop() if before else ""
            cues.append(_cue(name, lines[timing:end], source, timing + 1, "00:01.000 --> 00:03.500"))
    return cues


def format_srt(cues: Sequence[Cue]) -> str:
    """The text of an SRT file."""
    return "".join("\n".join(filter(None, (cue.number, cue.timing, cue.text))) + "\n\n" for cue in cues)


def format_vtt(cues: Sequence[Cue]) -> str:
    """The text of a WebVTT file, from what `parse_vtt` gave."""
    return format_srt(cues).removesuffix("\n")


def _lines(text: str) -> list[str]:
    return [line.strip().removeprefix("\ufeff") for line in _LINE_END.split(text)]  # Joined files hold BOMs.


def _cue(number: str, lines: Sequence[str], source: str, line: int, example: str) -> Cue:
    if not (match := _TIMING.fullmatch(lines[0])):
        raise InputError(f"{source}:{line}: cannot read these times. Write them as {example}.")
    seconds = _seconds(*match.groups("0")[4:]) - _seconds(*match.groups("0")[:4])
    if seconds < 0:
        raise InputError(f"{source}:{line}: this subtitle ends before it starts.")
    return _with_text(Cue(number, lines[0], seconds, "", line), lines[1:], source)


def _with_text(cue: Cue, lines: Sequence[str], source: str) -> Cue:
    text = "\n".join(filter(None, lines))
    if len(text) > LONGEST_CUE:
        raise InputError(
            f"{source}:{cue.line}: a subtitle may have {LONGEST_CUE:,} characters at most. Split it."
        )
    return replace(cue, text=text)


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")
