"""Rules for sentences that end without a stop: list items, headings, greetings and the like."""

from mbsp.kernels.text.token_text cimport *


cdef enum:
    LONGEST_HEADING = 12  # tokens
    LONGEST_ORNAMENT = 20  # characters: a longer row of dashes divides the text


cdef bint ends_at_line(const Text* text, const Token* first, const Token* token) noexcept nogil:
    """Does the line that `token` opens begin a sentence, though the one before it has no full stop?"""
    cdef const Token* last = token - 1
    cdef const Token* next_line = line_end(token)
    cdef bint comma = is_sign(text, last, b",")
    cdef int width, width_with_word
    if starts_item(text, first, token) or is_rule(text, last) or is_rule(text, token):
        return True
    if is_sign(text, first, b"#") and first[1].gap == SPACED and first.gap >= NEW_LINE:
        return True
    if not is_capitalised(text, token) or last.kind == ABBREVIATION:
        return False
    if lists_of(text, last) & UNFINISHED or text.kind[last.start] == OPENER:
        return False
    if not comma and is_starter(text, token.start) and not is_pronoun_i(text, token):
        return True
    if first.gap < NEW_LINE or line_end(first) != token:
        return False
    if token - first <= 5 and lists_of(text, first) & GREETING:
        return True
    if comma < token - first <= 4 and lists_of(text, last - comma) & SIGN_OFF:
        return True
    if comma:
        return False
    if token[1].gap == GLUED and is_sign(text, token + 1, b":"):  # "Subject: ..."
        return True
    # Wrapping would have put this line's first word on the line before, had there been room.
    width = (next_line - 1).end - token.start
    width_with_word = last.end - first.start + token.end - token.start
    if is_title_case(text, first, token):
        return width_with_word < width or is_title_case(text, token, next_line)
    return width_with_word < 45 and 2 * width_with_word < width


cdef const Token* line_end(const Token* token) noexcept nogil:
    cdef const Token* limit = token + LONGEST_LINE
    token += 1
    while token.gap < NEW_LINE and token < limit:
        token += 1
    return token


cdef bint is_title_case(const Text* text, const Token* token, const Token* end) noexcept nogil:
    if end - token > LONGEST_HEADING or text.kind[token.start] == LOWER:
        return False
    while token < end:
        if text.kind[token.start] == LOWER and token.gap != GLUED and not lists_of(text, token) & UNFINISHED:
            return False
        token += 1
    return True


cdef bint is_rule(const Text* text, const Token* token) noexcept nogil:
    return token.end - token.start > 3 and is_sign(text, token, b"-=_*~")


cdef bint ends_within_line(const Text* text, const Token* first, const Token* token) noexcept nogil:
    """Does `token` begin a sentence with neither a stop nor a line end before it?"""
    cdef const Token* last = token - 1
    if text.kind[token.start] == BULLET:
        return text.kind[first.start] == BULLET or is_sign(text, last, b":")
    if token[1].gap == GLUED and is_next_item(text, first, token):
        return True
    if last.kind == SYMBOL:
        if text.plain[last.start] == b":":
            return spells(text, token.start, b"1. ") and token[2].gap == SPACED and (
                is_capitalised(text, token + 2)
            )
        return is_rule(text, last) and is_capitalised(text, token) and (
            is_starter(text, token.start) or last.end - last.start > LONGEST_ORNAMENT
        )
    if last.kind == ADDRESS or (last > first and ends_clock_time(text, last)):
        return is_starter(text, token.start) and not is_pronoun_i(text, token)
    return False


cdef bint ends_clock_time(const Text* text, const Token* token) noexcept nogil:
    return text.plain[token.start + 1] == b"m" and token.end == token.start + 2 and (
        is_among(text, token.start, b"ap") and text.kind[(token - 1).start] == DIGIT
    )


cdef bint starts_item(const Text* text, const Token* first, const Token* token) noexcept nogil:
    """Is this line a list item, and not prose that was wrapped just before a dash or a number?"""
    cdef const Token* next_line = line_end(token)
    if not is_bullet(text, token):
        return False
    if text.kind[token.start] == BULLET or is_bullet(text, first) or is_sign(text, token - 1, b":;"):
        return True
    if next_line.gap == NEW_LINE and is_bullet(text, next_line):
        return True
    if token.kind == WORD:
        return token.end == token.start + 1 and is_among(text, token.start, b"1a")
    return text.kind[token[1].start] != LOWER


cdef bint is_bullet(const Text* text, const Token* token) noexcept nogil:
    if text.kind[token.start] == BULLET or item_number_length(text, past_decoration(text, token)):
        return True
    if token[1].gap > SPACED:
        return False
    if is_sign(text, token, b"("):
        return item_number_length(text, token + 1)
    if token.kind == EMOTICON or is_sign(text, token, b"-*+#") or text.plain[token.start] == EN_DASH:
        return token[1].gap == SPACED or (is_sign(text, token, b"-") and is_capitalised(text, token + 1))
    return False


cdef const Token* past_decoration(const Text* text, const Token* token) noexcept nogil:
    """Skip the marks of headings, quotations, bullets and emphasis that may come before a list marker."""
    cdef const Token* limit = token + 3
    while token < limit and token[1].gap < NEW_LINE and token.kind == SYMBOL:
        if not (is_among(text, token.start, b"#*_>-+") or text.kind[token.start] == BULLET):
            break
        token += 1
    return token


cdef int item_number_length(const Text* text, const Token* token) noexcept nogil:
    """How many tokens spell a list marker here, such as "2.", "1.3.", "b)", "1.)" or "iv."; 0 if none."""
    cdef const Token* after = token + 2
    if token[1].gap != GLUED or token[1].end != token.end + 1 or not is_among(text, token.end, b".)"):
        return 0
    if not (is_initial(text, token) or (token.kind == WORD and is_ordinal(text, token))):
        return 0
    after += after.gap == GLUED and spells(text, token.end, b".)")
    if after.gap == GLUED and (is_sign(text, after, b"*_") or is_capitalised(text, after)):
        return after - token
    return after - token if after.gap == SPACED else 0


cdef bint is_ordinal(const Text* text, const Token* token) noexcept nogil:
    cdef int at, length = token.end - token.start
    cdef const char* allowed = b"ivx"
    if length > 8:
        return False
    if text.kind[token.start] == DIGIT:
        if run_end(text, token.start, DIGIT) > token.start + 3:
            return False
        allowed = b"0123456789."
    for at in range(token.start, token.end):
        if not is_among(text, at, allowed):
            return length == 1 and text.plain[at] < OTHER
    return True


cdef bint is_next_item(const Text* text, const Token* first, const Token* token) noexcept nogil:
    """Is this the second marker of "1. Open it 2. Shut it"?"""
    cdef int length = item_number_length(text, token)
    if not length or item_number_length(text, first) != length or token <= first + length:
        return False
    if item_rank(text, token) != item_rank(text, first) + 1 or text.plain[token.end] != text.plain[first.end]:
        return False
    if lists_of(text, token - 1) & (UNFINISHED | CAPTION) or is_sign(text, token - 1, b","):
        return False
    return is_capitalised(text, token + length) or (token - 1).kind == WORD


cdef int item_rank(const Text* text, const Token* token) noexcept nogil:
    """A number that is one more for the next item of a list."""
    cdef int at, rank = 0
    for at in range(token.start, token.end):
        rank = 10 * rank + text.plain[at] - ord("0")
    return rank
