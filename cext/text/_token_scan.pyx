"""Rules that find where a word ends. None looks back past white space, or ahead past a blank line."""

from libc.stdint cimport uint8_t
from mbsp.kernels.text._token_dots cimport dot_joins, owns_dot
from mbsp.kernels.text._token_symbols cimport address_end, prefix_length, symbol_end
from mbsp.kernels.text.token_text cimport *


cdef int scan_tokens(const Text* text, Token* tokens, bint at_spaces_only) noexcept nogil:
    """Fill `tokens`, add an empty one that opens a paragraph, and return how many are before it."""
    cdef int count = 0, at = 0, end, cut, inner_cut
    cdef uint8_t gap, kind = WORD
    while True:
        while text.kind[at] == SPACE and is_letter(text, at + 1):  # Most tokens are letters between spaces.
            end = run_end(text, at + 2, LOWER)
            if text.kind[end] != SPACE or may_be_fused(text, at + 1, end):
                break
            tokens[count] = Token(at + 1, end, SPACED, WORD)
            count, at = count + 1, end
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
            cut = last_part(text, at, end) if kind == WORD else end
            if cut < end:
                inner_cut = clitic_start(text, at, cut)  # "shouldn't've"
                if inner_cut < cut:
                    tokens[count] = Token(at, inner_cut, gap, WORD)
                    count, at, gap = count + 1, inner_cut, GLUED
                tokens[count] = Token(at, cut, gap, WORD)
                count, at, gap = count + 1, cut, GLUED
        tokens[count] = Token(at, end, gap, kind)
        count, at = count + 1, end


cdef inline int token_end(const Text* text, int start, uint8_t* kind) noexcept nogil:
    cdef int prefix = 0
    if not is_alphanumeric(text, start):
        prefix = prefix_length(text, start)
        if not prefix:
            return symbol_end(text, start, kind)
    elif text.kind[start + 1] == MARK and is_keycap(text, start):
        return symbol_end(text, start, kind)
    return word_end(text, start, start + prefix + 1, kind)


cdef inline int word_end(const Text* text, int start, int at, uint8_t* kind) noexcept nogil:
    """The end of the word that has been read from `start` up to `at`."""
    cdef int link
    cdef bint has_domain = False
    kind[0] = WORD
    while True:
        while text.kind[at] >= MARK:
            at += 1
        if text.kind[at] < INVISIBLE:
            return at
        if opens_address(text, start, at) or (has_domain and text.plain[at] == b"/"):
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
    return at + suffix_length(text, start, at)


cdef bint opens_address(const Text* text, int start, int at) noexcept nogil:
    if text.plain[at] == b".":
        return at - start == 3 and spells(text, start, b"www") and is_alphanumeric(text, at + 1)
    if text.plain[at] != b":":
        return False
    if at == start + 1 and text.kind[start] == UPPER and is_among(text, at + 1, b"/\\"):  # a drive
        return True
    if at - start == 6 and spells(text, start, b"mailto"):
        return is_alphanumeric(text, at + 1)
    if text.kind[start] == LOWER and at - start > 5 and 4 <= run_end(text, at + 1, DIGIT) - at - 1 <= 5:
        return True  # a port
    return spells(text, at, b"://")


cdef int link_length(const Text* text, int start, int at) noexcept nogil:
    """How many characters at `at` tie the word so far to more of it; 0 if the word ends here."""
    cdef uint8_t link = text.plain[at]
    cdef int end = at
    if (link == b"-" or link == SOFT_HYPHEN) and is_blank(text, at + 1) and text.kind[at + 1] != INVISIBLE:
        return line_break_length(text, start, at)
    while text.kind[end] == INVISIBLE or text.plain[end] == b"_":
        end += 1
    if end > at:
        if text.plain[start] == b"_" and text.plain[end] == b"." and text.kind[end + 1] == LOWER:
            return end + 1 - at  # "__init__.py"
        return end - at if text.kind[end] >= MARK else 0
    if not is_alphanumeric(text, at + 1):
        return 0 if is_blank(text, at + 1) else long_link_length(text, start, at)
    if link == b"-" or link == b"/" or link == b"@" or link == b"\\":
        return 1
    if link == b"'":
        return is_letter(text, at + 1) or text.kind[at - 1] == DIGIT
    if link == b".":
        return dot_joins(text, start, at)
    if link == b"&":
        return text.kind[at - 1] == UPPER or at - start == 1
    if link == MIDDLE_DOT:  # "col·lecció", "3·5", but not "Home·About"
        return text.kind[at - 1] == text.kind[at + 1]
    if link == b"+" and text.kind[start] == UPPER and text.kind[at + 1] == UPPER and at > start + 1:
        return 1  # "Ctrl+C"
    if link == b"+" or link == b"%":
        return is_in_mailbox(text, at)
    if text.kind[at - 1] == DIGIT and text.kind[at + 1] == DIGIT:
        if link == b",":
            return run_end(text, at + 1, DIGIT) - at <= 4  # not "May 3,2001"
        return link == b":" or link == EN_DASH
    return 0


cdef int long_link_length(const Text* text, int start, int at) noexcept nogil:
    """The same for links of several symbols, as in "U.S.-based", "Na+/K+", "std::map" or "a/.git"."""
    if not is_alphanumeric(text, at + 2):
        return 3 * (spells(text, at, b".__") and is_letter(text, at + 3))
    if spells(text, at, b".-"):
        return 2 * (text.plain[at - 2] == b"." and is_letter(text, at + 2))
    if spells(text, at, b"'-"):
        return 2 * (text.kind[at - 1] == DIGIT)  # "5'-UTR"
    if text.plain[at] == b"+":
        return 2 * (is_among(text, at + 1, b"+-/") and is_formula(text, start, at))
    if is_among(text, at, b"/\\"):
        return 2 * is_among(text, at + 1, b"._")
    return 2 * (spells(text, at, b"::") or spells(text, at, b"._"))


cdef int line_break_length(const Text* text, int start, int hyphen) noexcept nogil:
    """The length of a hyphen and the line end after it, if the word goes on in the next line; else 0."""
    cdef uint8_t gap
    cdef int rest = skip_blanks(text, hyphen + 1, &gap), bits
    if gap != NEW_LINE or not is_alphanumeric(text, rest) or hyphen - start < 2:
        return 0
    if text.plain[hyphen] == SOFT_HYPHEN:
        return rest - hyphen
    bits = lists_at(text, rest)
    if not is_letter(text, hyphen - 1) or (bits & CONJUNCTION and is_blank(text, letters_end(text, rest))):
        return 0  # "pre-" before "and post-war"
    if text.kind[rest] == LOWER or (text.kind[hyphen - 1] == UPPER and text.kind[rest + 1] != LOWER):
        return rest - hyphen
    if text.kind[start] == UPPER and text.kind[rest] == UPPER and not bits & (STARTER | COMMON):
        return rest - hyphen
    return 0


cdef int suffix_length(const Text* text, int start, int at) noexcept nogil:
    """How many symbols belong to the word before them, as in "US$", "C++", "CD8−" or "main()"."""
    cdef int length = 1 + spells(text, at, b"++")
    if text.plain[at] == b"$":
        return at - start <= 3 and run_end(text, start, UPPER) == at
    if is_among(text, at, b"+-") and text.plain[at + 1] == b"/" and is_among(text, at + 2, b"+-"):
        return 3 * (is_letter(text, start) and not is_alphanumeric(text, at + 3))  # "p53-/-"
    if spells(text, at, b"()"):
        return 2
    if text.plain[start] == b"_" and spells(text, at, b"__"):
        return 2
    if is_alphanumeric(text, at + length) or text.plain[at + length] == b"+":
        return 0
    if text.plain[at] == b"+" or text.kind[at] == MINUS:
        return length * is_formula(text, start, at)
    if text.plain[at] == b"-":
        return text.kind[start] == UPPER and text.kind[at - 1] == DIGIT and text.kind[at + 1] == SPACE
    return text.plain[at] == b"#" and at == start + 1 and text.kind[start] == UPPER


cdef bint is_formula(const Text* text, int start, int end) noexcept nogil:
    """May this word take a plus sign, as "CD4", "Na", "mCherry" and "g" do?"""
    if text.kind[start] == DIGIT:
        return False
    return end == start + 1 or text.kind[start] == UPPER or text.kind[start + 1] == UPPER


cdef int last_part(const Text* text, int start, int end) noexcept nogil:
    """Where the last token of what is written as one word starts; `end` if the word is whole."""
    cdef int cut = measure_start(text, start, end) if text.kind[start] == DIGIT else end
    if text.plain[end - 1] == RAISED and cut == end:
        return footnote_start(text, start, end)
    return cut if cut < end else clitic_start(text, start, end)


cdef inline bint may_be_fused(const Text* text, int start, int end) noexcept nogil:
    return end - start <= LONGEST_LISTED and text.lists.may_be_fused[outline(text.plain + start, end - start)]


cdef inline int clitic_start(const Text* text, int start, int end) noexcept nogil:
    """Where the last part of "don't", "John's" or "cannot" starts; `end` if the word is whole."""
    cdef int at, bits
    if end - start > 3 and spells(text, end - 3, b"n't") and is_letter(text, end - 4):
        return end - 3
    for at in range(max(start + 1, end - 3), end - 1):
        if text.plain[at] == b"'" and listed(text, at + 1, end) & CLITIC:
            return at
    if may_be_fused(text, start, end):
        bits = listed(text, start, end)
        if bits & FUSED_ONE:
            return end - (text.kind[end - 1] == LOWER and end - start > 1)  # not "IM"
        if bits & (FUSED_TWO | FUSED_THREE):
            return max(start + 1, end - (2 if bits & FUSED_TWO else 3))
    return end


cdef int measure_start(const Text* text, int start, int end) noexcept nogil:
    """Where the unit of "25kg" or "3.2bn" starts; `end` if there is none."""
    cdef int at = start
    while at < end and (text.kind[at] == DIGIT or is_among(text, at, b".,:-") or text.plain[at] == EN_DASH):
        at += 1
    if at == end or text.kind[at - 1] != DIGIT or (at == end - 1 and text.kind[at] == UPPER):  # not "5G"
        return end
    return at if listed(text, at, end) & MEASURE else end


cdef int footnote_start(const Text* text, int start, int end) noexcept nogil:
    """Where the raised digits of "pressure¹²" start; `end` for "km²"."""
    cdef int at = end
    while at > start and (text.plain[at - 1] == RAISED or text.plain[at - 1] == b","):
        at -= 1
    return at if at - start > 3 and is_letter(text, at - 1) and is_letter(text, at - 3) else end
