"""Cut a long text into sections that threads can work on. The cuts depend on the text alone."""

import re

SECTION_CHARACTERS = 150_000
REACH = 20_000  # how far past that a good place to cut is looked for
LONG_TEXT = 2 * SECTION_CHARACTERS

# Best first: a blank line, the end of a sentence, the end of a line, any space.
_PLACES = [re.compile(pattern) for pattern in (r"\n\r?\n|\r\r|\u2029", r"\w{4}[.!?]\s", r"[\n\r]", r"\s")]


def sections_of(text: str) -> list[slice]:
    """Slices that cover the text. One that is not long is a single section."""
    sections, start = [], 0
    while len(text) - start > LONG_TEXT:
        least = start + SECTION_CHARACTERS
        found = (place.search(text, least, least + REACH) for place in _PLACES)
        stop = next((match.end() for match in found if match), least)
        sections.append(slice(start, stop))
        start = stop
    return [*sections, slice(start, len(text))]
