"""CoNLL-U as text that is already tokenized. Its labels are left aside."""

import re
from collections.abc import Iterator
from itertools import chain

from mbsp.errors import InputError
from mbsp.io.files import lines_of
from mbsp.io.readers import Document, GivenWord, Input, grouped

LONGEST_SENTENCE = 1000

_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s+id\s*=\s*(.*\S))?")
_PLACE = re.compile(r"(\d{1,9})(?:-(\d{1,9})|(\.\d+))?")  # of a word, a multiword token or an empty node


def read_conllu(source: Input) -> Iterator[list[Document]]:
    """A document for each `# newdoc`. Its text has the tokens as `SpaceAfter` spaces them."""
    return grouped(_documents(source))


class _Text:
    """A text that grows a token at a time, with a blank line between its sentences."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.sentences: list[list[GivenWord]] = []
        self._start = self._end = 0
        self._gap = ""
        self._first, self._last = 0, -1  # the numbers of the words of the latest token

    def add(self, number: int, last: int | None, form: str, is_spaced: bool) -> None:
        """Add a word; or, given its `last` word, a multiword token."""
        in_token = last is None and self._first <= number <= self._last
        if not in_token:
            if number == 1 or not self.sentences:
                self._gap = "\n\n" * bool(self.sentences)
                self.sentences.append([])
            self.parts += [self._gap, form]
            self._start = self._end + len(self._gap)
            self._end, self._gap = self._start + len(form), " " * is_spaced
            self._first, self._last = number, last or -1
        if last is None:
            self.sentences[-1].append(GivenWord(form, self._start, self._end, number > self._first))
            if number >= self._last:
                self._end_token()

    def _end_token(self) -> None:
        """Words that spell their token, as `do` and `n't` do, get offsets of their own."""
        count, self._last = self._last - self._first + 1, -1
        words, start = self.sentences[-1], self._start
        if count > 1 and "".join(word.text for word in words[-count:]) == self.parts[-1]:
            for place in range(max(len(words) - count, 0), len(words)):
                text = words[place].text
                words[place] = GivenWord(text, start, start := start + len(text), False)


def _documents(source: Input) -> Iterator[Document]:
    text, id, first_line = _Text(), None, 1
    lines = chain.from_iterable(lines_of(source.blocks()))
    for number, line in enumerate(chain(lines, ["# newdoc"]), 1):
        if new := _NEW_DOCUMENT.match(line):
            if words := list(filter(None, text.sentences)):
                yield Document(id, "".join(text.parts), first_line, {}, source.path, words=words)
            text, id, first_line = _Text(), new[1], number
        elif line.strip() and not line.startswith("#"):
            cells = [cell.strip() for cell in line.split("\t" if "\t" in line else None)]
            if not (place := _PLACE.fullmatch(cells[0])) or not any(cells[1:2]):
                raise InputError(
                    f"{source.name}:{number}: a line of CoNLL-U starts with a number, a tab and a word."
                )
            if place[3]:
                continue
            last = int(place[2]) if place[2] else None
            text.add(int(place[1]), last, cells[1], "SpaceAfter=No" not in "".join(cells[9:]))
            if len(text.sentences[-1]) > LONGEST_SENTENCE:
                raise InputError(
                    f"{source.name}:{number}: a sentence may have {LONGEST_SENTENCE:,} words at most."
                )
