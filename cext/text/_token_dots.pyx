"""Rules for a dot after a word: whether it is the word's own, lies within it, or ends a sentence."""

from libc.stdint cimport uint8_t
from mbsp.kernels.text.token_text cimport *


cdef enum:
    LONGEST_GUESSED = 5  # letters of an unlisted abbreviation


cdef bint dot_joins(const Text* text, int start, int dot) noexcept nogil:
    """Does a dot between letters or digits sit in a word ("os.Path"), and not end one ("ended.The")?"""
    if text.plain[dot + 1] == RAISED:
        return False
    if text.kind[dot + 1] == DIGIT:
        if dot - start > 1 and listed(text, start, dot) & (BEFORE_NUMBER | SHORT_FORM):  # "Fig.3"
            return is_in_mailbox(text, dot) or text.plain[run_end(text, dot + 1, DIGIT)] == b"-"
        return not precedes_footnote(text, start, dot)
    if text.kind[dot + 1] != UPPER or text.kind[dot - 1] == UPPER or is_in_mailbox(text, dot):
        return True
    if listed(text, start, dot) & TITLE:
        return False
    if dot - start <= 2 and run_end(text, start, DIGIT) == dot:  # "1.Open"
        return text.kind[dot + 2] != LOWER or text.kind[dot + 3] != LOWER
    return not is_starter(text, dot + 1) or is_among(text, letters_end(text, dot + 1), b"(_")


cdef bint precedes_footnote(const Text* text, int start, int dot) noexcept nogil:
    """Are the digits after this dot the numbers of notes, as in "pressure.12,15 Later"?"""
    cdef uint8_t gap
    cdef int at = dot, end
    while at == dot or is_among(text, at, b",-") or text.plain[at] == EN_DASH:
        at += spells(text, at, b", ")
        end = run_end(text, at + 1, DIGIT)
        if not 1 <= end - at - 1 <= 3:
            return False
        at = end
    at = skip_blanks(text, at, &gap)
    if gap == GLUED:
        return False
    if text.kind[dot - 1] == DIGIT:  # only after a year, or a name such as "COVID-19"
        if not (dot - start == 4 if text.kind[start] == DIGIT else text.kind[start + 1] == UPPER):
            return False
        return gap == SPACED and text.kind[at] == UPPER and lists_at(text, at) & (STARTER | COMMON)
    for end in range(max(start, dot - LONGEST_MAILBOX), dot):
        if is_among(text, end, b"._"):  # "libc.so.6"
            return False
    if not (is_letter(text, dot - 1) and is_letter(text, dot - 2)):
        return False
    if text.kind[dot - 1] == UPPER and dot - start < 3:  # "AX.25"
        return False
    return gap == NEW_PARAGRAPH or text.kind[at] == UPPER or text.kind[at] == OPENER or text.plain[at] == b'"'


cdef bint owns_dot(const Text* text, int start, int dot) noexcept nogil:
    """Is the word before this dot an abbreviation?"""
    cdef uint8_t gap
    cdef int following, bits, at
    if spells(text, dot, b"...") or not (is_letter(text, dot - 1) or text.kind[dot - 1] == MARK):
        return False
    for at in range(dot - 1, start, -1):  # "ex-Gov.", "non-U.S."
        if text.plain[at] == b"-" and dot - at > 2:
            start = at + 1
            break
    if is_dotted(text, start, dot):
        return True
    following = skip_blanks(text, dot + 1, &gap)
    bits = listed(text, start, dot)
    if bits & SHORT_FORM:
        return True
    if gap == NEW_PARAGRAPH:
        return False
    if bits & TITLE and (text.kind[start] == UPPER or text.kind[following] == LOWER):
        # "MS" and "Gen" may also end a sentence.
        return not is_starter(text, following) or text.kind[dot - 1] == LOWER
    if (bits & BEFORE_LOWER_CASE and text.kind[following] == LOWER) or (
        dot - start <= LONGEST_GUESSED and is_among(text, dot + 1, b",;")
    ):
        return True
    if bits & BEFORE_NUMBER:
        if is_number(text, following) or (bits & CALENDAR and lists_at(text, following) & CALENDAR):
            return True
    if run_end(text, start + 1, MARK) != dot:
        return is_shortened(text, start, dot, following)
    if text.kind[start] != UPPER:
        return False
    if text.kind[start - 1] == PUNCTUATION and text.plain[start - 1] == OTHER:  # "20°C."
        return False
    if text.plain[start] == b"i":
        return text.kind[following] == UPPER and text.plain[following + 1] == b"."
    return not is_starter(text, following)


cdef bint is_dotted(const Text* text, int start, int end) noexcept nogil:
    """Is this spelled like "U.S", "Ph.D" or "9a.m", and not like "go.to" or "main.c"?"""
    cdef int at = run_end(text, start, DIGIT), part_end, parts = 0
    while at < end:
        part_end = letters_end(text, at)
        if not 0 < part_end - at <= (2 if text.kind[at] == UPPER else 1):
            return False
        if part_end < end and text.plain[part_end] != b".":
            return False
        parts += 1
        at = part_end + 1
    return parts > 1


cdef bint is_shortened(const Text* text, int start, int dot, int following) noexcept nogil:
    """Does what follows show this word to be cut short, as in "Cal. Civ. Code" or "the mfr. said"?"""
    cdef int bits = listed(text, start, dot), next_end = letters_end(text, following)
    cdef int next_bits = listed(text, following, next_end)
    cdef bint dotted = text.plain[next_end] == b"." and 0 < next_end - following <= LONGEST_GUESSED + 2
    cdef bint goes_on = text.kind[following] == LOWER or is_number(text, following)
    if not is_blank(text, dot + 1) or letters_end(text, start) != dot:
        return False
    if text.kind[start] == UPPER and text.kind[dot - 1] == LOWER:
        if bits & CAPITALISED_FORM:
            if goes_on or next_bits & CITED or text.plain[following] == b"&":
                return True
            if text.kind[next_end] == SPACE and not next_bits & STARTER and text.kind[next_end + 1] == UPPER:
                if lists_at(text, next_end + 1) & CITED:  # "Cal. Penal Code"
                    return True
            return dotted and not next_bits & (STARTER | COMMON) and (
                next_bits & CAPITALISED_FORM or not next_bits & TITLE
            )
        if text.plain[following] == SECTION_SIGN:
            return dot - start <= LONGEST_GUESSED
        if dotted and (next_bits & NAME_ENDER or (next_bits & CITED and dot - start < LONGEST_GUESSED)):
            return True
        goes_on |= dotted and next_bits & CAPITALISED_FORM != 0
    return goes_on and not bits & (VOWELLESS | MEASURE) and lacks_vowel(text, start, dot)


cdef bint is_number(const Text* text, int at) noexcept nogil:
    """Is this the likes of "5", "S1", "§ 5" or "XIV"?"""
    cdef int end = at
    if text.kind[at] == DIGIT or text.kind[at + is_alphanumeric(text, at)] == DIGIT:
        return True
    while text.kind[end] == UPPER and is_among(text, end, b"ivx"):
        end += 1
    if end == at + 1 and text.plain[at] == b"i":
        return is_among(text, end, b",.;)")
    return text.plain[at] == SECTION_SIGN or (end > at and not is_alphanumeric(text, end))


cdef bint lacks_vowel(const Text* text, int start, int end) noexcept nogil:
    cdef int at
    for at in range(start, end):
        if not is_among(text, at, b"bcdfghjklmnpqrstvwxz") or (at > start and text.kind[at] != LOWER):
            return False
    if end - start == 2:
        return text.kind[start] == UPPER
    return text.plain[end - 2] != text.plain[end - 3]  # not "hmmm"
