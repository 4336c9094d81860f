"""Shortening each subtitle to what can be read in its time."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from mbsp.apps.compress.compressor import Compression, Compressor, check_limits
from mbsp.apps.compress.edits import Change, changed
from mbsp.apps.compress.shortening import NO_LIMIT
from mbsp.apps.compress.subtitle_files import Cue

CHARACTERS_PER_SECOND = 17

# Tags, times within a line, position codes, and the dash that marks a change of speaker.
_MARKUP = re.compile(
    r"</?[A-Za-z][^<>\n]*>|<[\d:.]+>|\{\\[^{}\n]*\}|(?:^|(?<=[>}]))[-–] ?(?=[^\d\s-])", re.MULTILINE
)
_NOT_LITERAL = re.compile(rf"{_MARKUP.pattern}|(?P<reference>&#?\w{{2,8}};)", re.MULTILINE)
_EMPTY_TAG = re.compile(r"<(\w+)[^<>]*></\1>")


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
    shown = [_without_markup(cue.text if cue.timing else "") for cue in cues]
    text = "".join(f"{plain} " for plain, _ in shown)
    starts = [0, *accumulate(len(plain) + 1 for plain, _ in shown)][:-1]
    limits = [
        int(min(max_chars or NO_LIMIT, cps * cue.seconds + 1e-6 if cps else NO_LIMIT, NO_LIMIT))
        for cue in cues
    ]
    passages = (compressor or Compressor()).compress_passages(text, starts, rate, limits)

    results = []
    for cue, start, (plain, spans), passage in zip(cues, starts, shown, passages, strict=True):
        changes = [Change(first - start, end - start, new) for first, end, new in passage.changes]
        if changes:
            marked = changed(cue.text, 0, len(cue.text), _with_markup(cue.text, spans, changes))
            cue = replace(cue, text=_EMPTY_TAG.sub("", marked))
        results.append((cue, Compression(plain, changed(plain, 0, len(plain), changes), passage.fits, start)))
    return results


def _without_markup(text: str) -> tuple[str, list[tuple[int, int]]]:
    """What a viewer reads, and where each of its characters is written in the text."""
    characters, spans, done = [], [], 0
    for match in [*_NOT_LITERAL.finditer(text), None]:
        end = match.start() if match else len(text)
        characters.append(text[done:end])
        spans += [(place, place + 1) for place in range(done, end)]
        if match and match["reference"]:
            characters.append(html.unescape(match[0]))
            spans += [match.span()] * len(characters[-1])
        done = match.end() if match else end
    return "".join(characters), spans


def _with_markup(text: str, spans: Sequence[tuple[int, int]], changes: Sequence[Change]) -> Iterator[Change]:
    """The changes at their places in the marked-up text. The markup among deleted words stays."""
    marks = list(_MARKUP.finditer(text))
    for start, end, new in changes:
        first, stop = spans[start][0], spans[end - 1][1]
        inside = [mark[0] for mark in marks if first <= mark.start() < stop]
        closing = next((n for n, mark in enumerate(inside) if not mark.startswith("</")), len(inside))
        if new.strip():
            yield Change(first, stop, new + "".join(inside))
        else:
            yield Change(first, stop, "".join([*inside[:closing], new, *inside[closing:]]))
