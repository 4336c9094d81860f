"""Rules that find where a token ends. None looks back past white space, or ahead past a blank line."""

from libc.stdint cimport uint8_t
from mbsp.kernels.text.token_text cimport *


cdef enum:
    LONGEST_MAILBOX = 64
    LONGEST_GUESSED = 5  # letters of an unlisted abbreviation


cdef inline int address_end(const Text* text, int at) noexcept nogil:
    """The end of a URL, short of the punctuation and brackets that belong to its sentence."""
    cdef int start = at, depth = 0
    while text.kind[at] >= MARK or (32 < text.plain[at] < 127 and not is_among(text, at, b'<>"`')):
        depth += is_among(text, at, b"([{") - is_among(text, at, b")]}")
        if depth < 0:
            break
        at += 1
    while at > start + 1 and is_among(text, at - 1, b".,;:!?'*([{"):
        at -= 1
    return at


cdef inline bint is_in_mailbox(const Text* text, int at) noexcept nogil:
    cdef int limit = at + LONGEST_MAILBOX
    while at < limit and (is_alphanumeric(text, at) or is_among(text, at, b"._+-%")):
        at += 1
    return text.plain[at] == b"@" and is_alphanumeric(text, at + 1)


cdef inline bint is_keycap(const Text* text, int at) noexcept nogil:
    return text.plain[at + 1 + (text.plain[at + 1] == EMOJI_STYLE)] == KEYCAP


cdef inline bint lacks_space(const Text* text, int start, int dot) noexcept nogil:
    """Does this dot end a word, as in "Mr.Smith" or "ended.The", and not sit in one, as in "os.Path"?"""
    if text.kind[dot + 1] != UPPER or text.kind[dot - 1] == UPPER or is_in_mailbox(text, dot):
        return False
    if listed(text, start, dot) & TITLE:
        return True
    return is_starter(text, dot + 1) and not is_among(text, letters_end(text, dot + 1), b"(_")


cdef inline int link_length(const Text* text, int start, int at) noexcept nogil:
    """How many characters at `at` tie the word so far to more of it; 0 if the word ends here."""
    cdef uint8_t link = text.plain[at]
    cdef int end = at
    while text.kind[end] == INVISIBLE or text.plain[end] == b"_":
        end += 1
    if end > at:
        return end - at if text.kind[end] >= MARK else 0
    if not is_alphanumeric(text, at + 1):
        # "U.S.-based"
        return 2 * (spells(text, at, b".-") and text.plain[at - 2] == b"." and is_letter(text, at + 2))
    if link == b"-" or link == b"/" or link == b"@" or link == b"\\":
        return 1
    if link == b"'":
        return is_letter(text, at + 1) or text.kind[at - 1] == DIGIT
    if link == b".":
        return not lacks_space(text, start, at)
    if link == b"&":
        return text.kind[at - 1] == UPPER or at - start == 1
    if link == b"+" or link == b"%":
        return is_in_mailbox(text, at)
    if text.kind[at - 1] == DIGIT and text.kind[at + 1] == DIGIT:
        if link == b",":
            return run_end(text, at + 1, DIGIT) - at <= 4  # not "May 3,2001"
        return link == b":" or link == EN_DASH
    return 0


cdef inline bint is_dotted(const Text* text, int start, int end) noexcept nogil:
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


cdef inline bint owns_dot(const Text* text, int start, int dot) noexcept nogil:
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
    if (bits & UNIT and text.kind[following] == LOWER) or (
        dot - start <= LONGEST_GUESSED and is_among(text, dot + 1, b",;")
    ):
        return True
    if bits & BEFORE_NUMBER:
        if text.kind[following + is_alphanumeric(text, following)] == DIGIT or text.kind[following] == DIGIT:
            return True  # "No. 5", "Tab. S1"
        if bits & CALENDAR and listed(text, following, letters_end(text, following)) & CALENDAR:
            return True
    if text.kind[start] != UPPER or run_end(text, start + 1, MARK) != dot:
        return False
    if text.kind[start - 1] == PUNCTUATION and text.plain[start - 1] == OTHER:  # "20°C."
        return False
    if text.plain[start] == b"i":
        return text.kind[following] == UPPER and text.plain[following + 1] == b"."
    return not is_starter(text, following)


cdef inline int word_end(const Text* text, int start, uint8_t* kind) noexcept nogil:
    cdef int at = start + 1, link
    cdef bint has_domain = False
    kind[0] = WORD
    while True:
        while text.kind[at] >= MARK:
            at += 1
        if text.kind[at] < INVISIBLE:
            return at
        if spells(text, at, b"://") or (has_domain and text.plain[at] == b"/") or (
            at - start == 3 and spells(text, start, b"www.") and is_alphanumeric(text, at + 1)
        ) or (at - start == 6 and spells(text, start, b"mailto:") and is_alphanumeric(text, at + 1)):
            kind[0] = ADDRESS
            return address_end(text, at - 1)
        link = link_length(text, start, at)
        if not link:
            break
        if text.plain[at] == b"@":
            kind[0] = ADDRESS
        has_domain |= text.plain[at] == b"." and text.kind[at + 1] == LOWER and text.kind[at + 2] == LOWER
        at += link
    if text.plain[at] == b"." and kind[0] == WORD and owns_dot(text, start, at):
        kind[0] = ABBREVIATION
        return at + 1
    if at - start <= 3 and run_end(text, start, UPPER) == at:
        if text.plain[at] == b"$":  # "US$"
            return at + 1
        if at - start == 1 and is_among(text, at, b"+#") and not is_alphanumeric(text, at + 1):  # "C++"
            return at + 1 + spells(text, at, b"++")
    return at


cdef inline int clitic_start(const Text* text, int start, int end) noexcept nogil:
    """Where the last part of "don't", "John's" or "cannot" starts; `end` if the word is whole."""
    cdef int at, bits
    if end - start > 3 and spells(text, end - 3, b"n't") and is_letter(text, end - 4):
        return end - 3
    for at in range(max(start + 1, end - 3), end - 1):
        if text.plain[at] == b"'" and listed(text, at + 1, end) & CLITIC:
            return at
    if 2 <= end - start <= 8 and is_among(text, end - 1, b"taems"):
        bits = listed(text, start, end)
        if bits & FUSED_ONE:
            return end - (text.kind[end - 1] == LOWER)  # not "IM"
        if bits & (FUSED_TWO | FUSED_THREE):
            return end - (2 if bits & FUSED_TWO else 3)
    return end


cdef inline int emoticon_end(const Text* text, int start) noexcept nogil:
    """The end of a face such as ":-)" or "^_^"; `start` if there is none."""
    cdef int mouth = start + 1 + is_among(text, start + 1, b"-'^"), end = start
    if spells(text, start, b"^_^") or spells(text, start, b"-_-"):
        end = start + 3
    elif spells(text, start, b"<3") and is_blank(text, start - 1):
        end = start + 2
        if is_among(text, end, b".,%") and not is_blank(text, end + 1):
            return start
    elif is_among(text, start, b":;="):
        if is_among(text, mouth, b")(") or (is_blank(text, start - 1) and is_among(text, mouth, b"dpo/|]*")):
            end = mouth + 1
            while text.plain[end] == text.plain[mouth] and end < mouth + PADDING:
                end += 1
    return start if is_alphanumeric(text, end) else end


cdef inline int picture_end(const Text* text, int start) noexcept nogil:
    """The end of an emoji, with its skin tone, its flag's other half and whatever is joined to it."""
    cdef int at = start + 1 + (text.kind[start] == FLAG_HALF and text.kind[start + 1] == FLAG_HALF)
    while True:
        at = run_end(text, at, MARK)
        if text.plain[at] != ZERO_WIDTH_JOINER or text.kind[at + 1] != PICTURE:
            return at
        at += 2


cdef inline int stops_end(const Text* text, int start, uint8_t* kind) noexcept nogil:
    cdef int at = start
    kind[0] = FULL_STOP
    while text.plain[at] == b"." or text.plain[at] == DOTS:
        at += 1
    if at > start + 1 or text.plain[start] == DOTS:
        kind[0] = ELLIPSIS
    elif at == start:
        kind[0] = EXCLAMATION
        while is_among(text, at, b"!?"):
            at += 1
    return at


cdef inline bint opens_word(const Text* text, int at) noexcept nogil:
    """Does this symbol belong to the word after it, as in "@anna", "-5", ".5" or "/usr/bin"?"""
    if is_among(text, at, b"@#"):
        return is_letter(text, at + 1) and not is_alphanumeric(text, at - 1)
    if not (is_blank(text, at - 1) or text.kind[at - 1] == OPENER or text.plain[at - 1] == b"$"):
        return False
    if text.kind[at + 1] == DIGIT:
        return is_among(text, at, b"-+.")
    return text.kind[at + 1] == LOWER and is_among(text, at, b"./")


cdef inline int elision_end(const Text* text, int start) noexcept nogil:
    """The end of "'s", "'em" or "'90s"; `start` if the apostrophe is a quotation mark."""
    cdef int end = letters_end(text, start + 1)
    if run_end(text, start + 1, DIGIT) == start + 3:
        end = start + 3 + (text.plain[start + 3] == b"s")
    elif not listed(text, start + 1, end) & (CLITIC | ELIDED):
        return start
    if spells(text, start, b"'n'"):
        return end + 1
    return start if is_alphanumeric(text, end) or is_among(text, end, b"'-") else end


cdef inline int token_end(const Text* text, int start, uint8_t* kind) noexcept nogil:
    cdef int end
    if is_keycap(text, start) or text.kind[start] == PICTURE or text.kind[start] == FLAG_HALF:
        kind[0] = EMOTICON
        return picture_end(text, start)
    if is_alphanumeric(text, start) or opens_word(text, start):
        return word_end(text, start, kind)
    if is_among(text, start, b".!?") or text.plain[start] == DOTS:
        return run_end(text, stops_end(text, start, kind), MARK)
    kind[0] = EMOTICON
    end = emoticon_end(text, start)
    if end == start and text.plain[start] == b"'":
        kind[0] = WORD
        end = elision_end(text, start)
    if end == start:
        kind[0] = FULL_STOP if text.kind[start] == WIDE_STOP else SYMBOL
        end = start + 1
        if is_among(text, start, b"-=*_~#<>+$/`',"):
            while text.plain[end] == text.plain[start] and text.kind[end] == PUNCTUATION:
                end += 1
    return run_end(text, end, MARK)


cdef inline int scan_tokens(const Text* text, Token* tokens, bint at_spaces_only) noexcept nogil:
    """Fill `tokens`, add an empty one that opens a paragraph, and return how many are before it."""
    cdef int count = 0, at = 0, end, cut, inner_cut
    cdef uint8_t gap, kind = WORD
    while True:
        at = skip_blanks(text, at, &gap)
        if text.kind[at] == END:
            tokens[count] = Token(at, at, gap, SYMBOL)
            return count
        if at_spaces_only:
            end = at
            kind = FULL_STOP if is_among(text, at, b".!?") else WORD if is_alphanumeric(text, at) else SYMBOL
            while text.kind[end] >= INVISIBLE:
                end += 1
        else:
            end = token_end(text, at, &kind)
            cut = clitic_start(text, at, end) if kind == WORD else end
            if cut < end:
                inner_cut = clitic_start(text, at, cut)  # "shouldn't've"
                if inner_cut < cut:
                    tokens[count] = Token(at, inner_cut, gap, WORD)
                    count, at, gap = count + 1, inner_cut, GLUED
                tokens[count] = Token(at, cut, gap, WORD)
                count, at, gap = count + 1, cut, GLUED
        tokens[count] = Token(at, end, gap, kind)
        count, at = count + 1, end
