"""Rules that find where a sentence ends.

Each sees only the tokens from the start of its sentence to at most LOOKAHEAD past that start, and none
beyond a blank line. So a stream may be resumed at any sentence with the same result.
"""

from mbsp.kernels.text.token_text cimport *


cdef enum:
    LONGEST_SENTENCE = 250  # tokens, as are the next four
    LONGEST_LINE = 40
    LONGEST_ASIDE = 30
    LONGEST_HEADING = 12
    LOOKAHEAD = LONGEST_SENTENCE + 4 * LONGEST_LINE


cdef inline bint is_sign(const Text* text, const Token* token, const char* signs) noexcept nogil:
    return token.kind == SYMBOL and is_among(text, token.start, signs)


cdef inline int lists_of(const Text* text, const Token* token) noexcept nogil:
    return listed(text, token.start, token.end - (token.kind == ABBREVIATION))


cdef inline bint is_capitalised(const Text* text, const Token* token) noexcept nogil:
    return text.kind[token.start] == UPPER


cdef inline bint is_pronoun_i(const Text* text, const Token* token) noexcept nogil:
    return token.end == token.start + 1 and text.plain[token.start] == b"i"


cdef inline bint is_rule(const Text* text, const Token* token) noexcept nogil:
    return token.end - token.start > 3 and is_sign(text, token, b"-=_*~")


cdef inline bint ends_clock_time(const Text* text, const Token* token) noexcept nogil:
    return text.plain[token.start + 1] == b"m" and token.end == token.start + 2 and (
        is_among(text, token.start, b"ap") and text.kind[(token - 1).start] == DIGIT
    )


cdef inline bint is_item_number(const Text* text, const Token* token) noexcept nogil:
    """Do this token and the next spell a list marker such as "2.", "1.3.", "b)" or "iv."?"""
    cdef int at, length = token.end - token.start
    cdef const char* allowed = b"ivx"
    if token.kind != WORD or token[1].gap != GLUED or token[1].end != token.end + 1:
        return False
    if not is_among(text, token.end, b".)") or token[2].gap != SPACED or length > 6:
        return False
    if text.kind[token.start] == DIGIT:
        if run_end(text, token.start, DIGIT) > token.start + 3:
            return False
        allowed = b"0123456789."
    for at in range(token.start, token.end):
        if not is_among(text, at, allowed):
            return length == 1 and text.plain[at] < OTHER
    return True


cdef inline bint is_bullet(const Text* text, const Token* token) noexcept nogil:
    if text.kind[token.start] == BULLET or is_item_number(text, token):
        return True
    if token[1].gap > SPACED:
        return False
    if is_sign(text, token, b"("):
        return is_item_number(text, token + 1)
    if token.kind == EMOTICON or is_sign(text, token, b"-*+#") or text.plain[token.start] == EN_DASH:
        return token[1].gap == SPACED or (is_sign(text, token, b"-") and is_capitalised(text, token + 1))
    return False


cdef inline const Token* line_end(const Token* token) noexcept nogil:
    cdef const Token* limit = token + LONGEST_LINE
    token += 1
    while token.gap < NEW_LINE and token < limit:
        token += 1
    return token


cdef inline bint is_title_case(const Text* text, const Token* token, const Token* end) noexcept nogil:
    if end - token > LONGEST_HEADING or text.kind[token.start] == LOWER:
        return False
    while token < end:
        if text.kind[token.start] == LOWER and token.gap != GLUED and not lists_of(text, token) & UNFINISHED:
            return False
        token += 1
    return True


cdef inline bint starts_item(const Text* text, const Token* first, const Token* token) noexcept nogil:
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


cdef inline bint ends_at_line(const Text* text, const Token* first, const Token* token) noexcept nogil:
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


cdef inline bint ends_within_line(const Text* text, const Token* first, const Token* token) noexcept nogil:
    """Does `token` begin a sentence with neither a stop nor a line end before it?"""
    cdef const Token* last = token - 1
    if text.kind[token.start] == BULLET:
        return text.kind[first.start] == BULLET
    if last.kind == SYMBOL:
        if text.plain[last.start] == b":":
            return text.plain[token.start] == b"1" and token.end == token.start + 1 and (
                spells(text, token.end, b". ") and is_item_number(text, token)
                and is_capitalised(text, token + 2)
            )
        return is_rule(text, last) and is_starter(text, token.start)
    if last.kind == ADDRESS or (last > first and ends_clock_time(text, last)):
        return is_starter(text, token.start) and not is_pronoun_i(text, token)
    return False


cdef inline const Token* closers_end(const Text* text, const Token* token, bint in_quote) noexcept nogil:
    """Skip the quotes, brackets, further stops, footnote numbers and faces that follow a stop."""
    cdef const Token* limit = token + LONGEST_LINE
    cdef bint opens
    while token.gap < NEW_LINE and token < limit:
        opens = text.kind[token.start] == OPENER or (token[1].gap == GLUED and token[1].kind == WORD)
        if token.kind == ELLIPSIS and token.gap == SPACED and opens:
            break
        if token.kind >= FULL_STOP or text.kind[token.start] == CLOSER:
            token += 1
        elif is_sign(text, token, b"\"'*_") and (token.gap == GLUED or (in_quote and not opens)):
            token += 1
            in_quote = False
        elif is_sign(text, token, b"[") and text.kind[token.end] == DIGIT and token[2].gap == GLUED and (
            is_sign(text, token + 2, b"]")
        ):
            token += 3
        else:
            break
    return token


cdef inline bint closes_soon(const Text* text, const Token* token) noexcept nogil:
    cdef const Token* limit = token + LONGEST_ASIDE
    while token.gap < NEW_PARAGRAPH and token < limit and not is_sign(text, token, b"(["):
        if is_sign(text, token, b")]"):
            return True
        token += 1
    return False


cdef inline bint is_clause_end(const Token* token) noexcept nogil:
    return token.gap == NEW_PARAGRAPH or (token.gap == GLUED and token.kind != WORD)


cdef inline bint reports_speech(const Text* text, const Token* token) noexcept nogil:
    """Is this the likes of "Maria asked." after a quotation?"""
    cdef const Token* limit = token + 3
    while token < limit and is_capitalised(text, token) and token[1].gap < NEW_PARAGRAPH:
        token += 1
        if lists_of(text, token) & SPEECH_VERB:
            return is_clause_end(token + 1) or is_clause_end(token + 2)
    return False


cdef inline bint ends_at_stop(
    const Text* text, const Token* first, const Token* stop, const Token* token
) noexcept nogil:
    """Does `token` begin a sentence, given that `stop` and its closers come just before it?"""
    cdef const Token* word = token
    cdef bint enclosed = (token - 1).kind == SYMBOL
    cdef bint lower = text.kind[token.start] == LOWER and token.kind == WORD
    if text.kind[stop.start] == WIDE_STOP:
        return True
    if is_sign(text, token, b",;:") or (token.gap == GLUED and not is_capitalised(text, token)):
        return False
    if token.gap == NEW_LINE and starts_item(text, first, token):
        return True
    if token.kind == SYMBOL and token[1].gap == GLUED:
        word += 1
    if stop.kind == ABBREVIATION and not FULL_STOP <= (token - 1).kind <= EXCLAMATION:
        if stop == first or lists_of(text, stop) & (TITLE | UNFINISHED):
            return False
        if lists_of(text, stop) & PHRASE_ENDER and stop - first > 4 and is_capitalised(text, word):
            return text.kind[word.start + 1] != UPPER and not lists_of(text, word) & CALENDAR
        return is_starter(text, word.start) or (is_capitalised(text, word) and lists_of(text, word) & TITLE)
    if stop == first and token == stop + 1:
        return False
    if stop.kind == EMOTICON and (token - 1).kind != FULL_STOP and (token - 1).kind != EXCLAMATION:
        return is_starter(text, word.start) or (token.gap == NEW_LINE and not lower)
    if stop.kind == ELLIPSIS or (stop.kind == FULL_STOP and token - stop > 2 and stop[2].kind == FULL_STOP):
        return is_capitalised(text, word) and not is_pronoun_i(text, word)
    if enclosed:
        return not lower and not (stop.kind == EXCLAMATION and reports_speech(text, token))
    if lower and is_capitalised(text, first) and token - stop == 1 and token.gap == SPACED:
        # In cased text this is likelier an unlisted abbreviation, or a name such as "Yahoo!".
        if is_capitalised(text, stop - 1) and (stop - 1).end - (stop - 1).start <= 5:
            return lists_of(text, token) & STARTER and not lists_of(text, token) & UNFINISHED
    return True


cdef inline const Token* best_cut(const Text* text, const Token* first) noexcept nogil:
    """Where to cut a run-on sentence: at the last of the strongest breaks past its first fifth."""
    cdef const Token* token = first + LONGEST_SENTENCE // 5
    cdef const Token* best = token
    cdef int strength, best_strength = 0
    while token <= first + LONGEST_SENTENCE:
        strength = 0
        if token.gap != GLUED:
            strength = 1 + 2 * (token.gap == NEW_LINE) + 3 * is_sign(text, token - 1, b",")
            strength += 6 * (is_sign(text, token - 1, b";:") or (token - 1).kind >= FULL_STOP)
            strength += is_starter(text, token.start)
        if strength >= best_strength:
            best, best_strength = token, strength
        token += 1
    return best


cdef inline const Token* sentence_end(const Text* text, const Token* first) noexcept nogil:
    """Return the first token of the next sentence."""
    cdef const Token* token = first + 2 * is_item_number(text, first)
    cdef const Token* last
    cdef int depth = 0
    cdef bint in_quote = False
    while True:
        last = token
        token += 1
        if last.kind == SYMBOL:
            in_quote ^= text.plain[last.start] == b'"'
            if last != first:
                depth = max(0, depth + is_among(text, last.start, b"([") - is_among(text, last.start, b")]"))
        elif last.kind >= FULL_STOP or last.kind == ABBREVIATION:
            token = closers_end(text, token, in_quote)
            if token.gap < NEW_PARAGRAPH and token - first <= LONGEST_SENTENCE:
                if ends_at_stop(text, first, last, token):
                    if not (depth and token == last + 1 and closes_soon(text, token)):
                        return token
                while last + 1 < token:
                    last += 1
                    in_quote ^= is_sign(text, last, b'"')
                    depth = max(0, depth - is_sign(text, last, b")]"))
        if token - first > LONGEST_SENTENCE:
            return best_cut(text, first)
        if token.gap == NEW_PARAGRAPH:
            return token
        if token.gap == NEW_LINE and ends_at_line(text, first, token):
            return token
        if token.gap == SPACED and ends_within_line(text, first, token):
            return token
