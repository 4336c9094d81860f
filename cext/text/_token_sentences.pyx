"""Rules that find where a sentence ends.

Each sees only the tokens from the start of its sentence to at most LOOKAHEAD past that start, and none
beyond a blank line. So a stream may be resumed at any sentence with the same result.
"""

from mbsp.kernels.text._token_lines cimport (
    ends_at_line, ends_within_line, item_number_length, past_decoration, starts_item,
)
from mbsp.kernels.text.token_text cimport *


cdef enum:  # in tokens
    LONGEST_ASIDE = 30
    LONGEST_NOTE = 12
    LONGEST_FRONTED = 5


cdef const Token* sentence_end(const Text* text, const Token* first) noexcept nogil:
    """Return the first token of the next sentence."""
    cdef const Token* token = past_label(text, first)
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
        if token.gap == SPACED and not is_plain_prose(text, token) and ends_within_line(text, first, token):
            return token


cdef const Token* line_as_sentence(const Text* text, const Token* first) noexcept nogil:
    """The same for a text that has one sentence a line."""
    cdef const Token* token = first + 1
    while token.gap < NEW_LINE:
        token += 1
        if token - first > LONGEST_SENTENCE:
            return best_cut(text, first)
    return token


cdef bint is_plain_prose(const Text* text, const Token* token) noexcept nogil:
    """A quick test for what most tokens are: a word in lower case, too long to number an item."""
    return text.kind[token.start] == LOWER and token.end > token.start + 1


cdef const Token* past_label(const Text* text, const Token* first) noexcept nogil:
    """Skip a label such as "2.", "## 2." or "Step 2.", whose dot ends no sentence."""
    cdef const Token* token = past_decoration(text, first)
    cdef int length
    if token[1].gap == SPACED and text.kind[token[1].start] != LOWER and is_capitalised(text, token):
        token += lists_of(text, token) & CAPTION != 0
    length = item_number_length(text, token)
    return token + length if length else first


cdef const Token* closers_end(const Text* text, const Token* token, bint in_quote) noexcept nogil:
    """Skip the quotes, brackets, further stops, footnote marks, closing tags and faces that follow a stop."""
    cdef const Token* limit = token + LONGEST_LINE
    cdef bint opens
    cdef int length
    while token.gap < NEW_LINE and token < limit:
        opens = text.kind[token.start] == OPENER or (token[1].gap == GLUED and token[1].kind == WORD)
        if token.kind == ELLIPSIS and token.gap == SPACED and opens:
            break
        if token.kind >= FULL_STOP or text.kind[token.start] == CLOSER:
            token += 1
        elif is_sign(text, token, b"\"'*_") and (token.gap == GLUED or (in_quote and not opens)):
            token += 1
            in_quote = False
        elif token.gap == GLUED and token.kind == SYMBOL and spells(text, token.start, b"</"):
            token += 1
        else:
            length = note_length(text, token)
            if not length:
                break
            token += length
    return token


cdef bint goes_on_in_lower_case(const Text* text, const Token* token) noexcept nogil:
    return token.gap < NEW_PARAGRAPH and text.kind[token.start] == LOWER


cdef bint is_numeral(const Text* text, const Token* token) noexcept nogil:
    cdef int at
    for at in range(token.start, token.end):
        if is_letter(text, at):
            return False
    return text.kind[token.start] == DIGIT


cdef int note_length(const Text* text, const Token* token) noexcept nogil:
    """How many tokens spell a footnote mark after a stop: "12", "(3)", "[1, 2]" or "[citation needed]"."""
    cdef const Token* end = token + 1
    cdef bint numbered = text.kind[token.end] == DIGIT
    if token.kind == WORD:
        if (token.gap != GLUED or (token - 1).kind == ELLIPSIS) and text.plain[token.start] != RAISED:
            return 0
        end = token
        while end < token + LONGEST_NOTE and is_numeral(text, end):
            if end[1].gap != GLUED:
                return (end + 1 - token) * (not goes_on_in_lower_case(text, end + 1))
            if not is_sign(text, end + 1, b",") or end[2].gap != SPACED:
                break
            end += 2
        return 0
    if token.gap == GLUED and token[1].gap == GLUED and token.kind == SYMBOL:
        if text.plain[token.start] == b"^" or spells(text, token.start, b"<sup>"):
            return 2
    if token.gap == GLUED and is_sign(text, token, b":") and is_sign(text, token - 1, b"]"):  # "[3]:45"
        return 2 * (numbered and token[2].gap != GLUED)
    if not (is_sign(text, token, b"[") or (is_sign(text, token, b"(") and numbered and token.gap == GLUED)):
        return 0
    while not is_sign(text, end, b")]"):
        end += 1
        if end - token > LONGEST_NOTE or (end - 1).gap == NEW_PARAGRAPH or end.gap == NEW_PARAGRAPH:
            return 0
    if end[1].gap == GLUED and not is_sign(text, end + 1, b"[:"):  # "[t]he", or a link in Markdown
        return 0
    if token.gap == GLUED or numbered:
        return end + 1 - token
    if text.kind[token.end] == UPPER or goes_on_in_lower_case(text, end + 1):
        return 0
    return end + 1 - token


cdef bint ends_at_stop(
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
        return ends_at_abbreviation(text, first, stop, word)
    if stop == first and token == stop + 1:
        return False
    if stop.kind == EMOTICON and (token - 1).kind != FULL_STOP and (token - 1).kind != EXCLAMATION:
        return is_starter(text, word.start) or (token.gap == NEW_LINE and not lower)
    if stop.kind == ELLIPSIS or (stop.kind == FULL_STOP and token - stop > 2 and stop[2].kind == FULL_STOP):
        return is_capitalised(text, word) and not is_pronoun_i(text, word)
    if enclosed:
        return not lower and not (stop.kind == EXCLAMATION and reports_speech(text, token))
    if lower and stop > first + 1 and item_number_length(text, stop - 1):
        if is_sign(text, stop - 2, b":;,") or lists_of(text, stop - 2) & CONJUNCTION:
            return False  # "two things: 1. eggs and 2. milk"
    if lower and is_capitalised(text, first) and token - stop == 1 and token.gap == SPACED:
        # In cased text this is likelier an unlisted abbreviation, or a name such as "Yahoo!".
        if is_capitalised(text, stop - 1) and (stop - 1).end - (stop - 1).start <= 5:
            return lists_of(text, token) & STARTER and not lists_of(text, token) & UNFINISHED
        return not (stop - first > 1 and seems_shortened(text, stop - 1))
    return True


cdef bint seems_shortened(const Text* text, const Token* word) noexcept nogil:
    """Is this word before a dot and lower case placed as in "the veg. curry" or "5 in. wide"?"""
    cdef int length = word.end - word.start, following = lists_of(text, word + 2)
    if word[1].kind != FULL_STOP or length > 5 or run_end(text, word.start, LOWER) != word.end:
        return False
    if following & (STARTER | COMMON) and not following & PREPOSITION:
        return False
    if text.kind[(word - 1).start] == DIGIT:
        return length <= 3
    if lists_of(text, word) & (STARTER | COMMON | BEFORE_NUMBER) in (STARTER, COMMON):
        return False
    return lists_of(text, word - 1) & UNFINISHED


cdef bint ends_at_abbreviation(
    const Text* text, const Token* first, const Token* stop, const Token* word
) noexcept nogil:
    """Does an abbreviation end its sentence, given the next word?"""
    cdef int own = lists_of(text, stop), following = lists_of(text, word)
    cdef bint in_name = word[1].gap == SPACED and is_capitalised(text, word + 1)
    if stop == first or not is_capitalised(text, word):
        return False
    if own & (TITLE | UNFINISHED) and not is_initial(text, stop):
        return False
    if is_starter(text, word.start) and not is_pronoun_i(text, word):
        return True
    if is_fronted_phrase(text, first, stop) or following & CALENDAR:
        return False
    if is_starter(text, word.start) or (following & TITLE and not following & CAPITALISED_FORM):
        return True
    if own & PHRASE_ENDER and stop - first > 3:
        return text.kind[word.start + 1] != UPPER
    if word.kind != WORD or following & CITED or is_sign(text, word - 1, b"("):
        return False
    if is_initial(text, stop):
        if (stop - 1).kind != WORD:
            return False
        if lists_of(text, stop - 1) & LETTERED:
            return True
        if is_capitalised(text, stop - 1) and not is_among(text, stop.start, b"vx"):  # "Henry V."
            return False
    if in_name or text.kind[word.start + 1] != LOWER:
        return False
    return following & COMMON or (own & NAME_ENDER and stop - first > 2)


cdef bint is_fronted_phrase(const Text* text, const Token* first, const Token* stop) noexcept nogil:
    """Is all before this stop a phrase such as "After 7 p.m.", whose clause is yet to come?"""
    cdef const Token* token = first + 1
    if stop - first > LONGEST_FRONTED or not lists_of(text, first) & PREPOSITION:
        return False
    while token < stop:
        if token.kind == SYMBOL or lists_of(text, token) & (STARTER | UNFINISHED | PREPOSITION) == STARTER:
            return False
        token += 1
    return True


cdef bint closes_soon(const Text* text, const Token* token) noexcept nogil:
    cdef const Token* limit = token + LONGEST_ASIDE
    while token.gap < NEW_PARAGRAPH and token < limit and not is_sign(text, token, b"(["):
        if is_sign(text, token, b")]"):
            return True
        token += 1
    return False


cdef bint reports_speech(const Text* text, const Token* token) noexcept nogil:
    """Is this the likes of "Maria asked." after a quotation?"""
    cdef const Token* limit = token + 3
    while token < limit and is_capitalised(text, token) and token[1].gap < NEW_PARAGRAPH:
        token += 1
        if lists_of(text, token) & SPEECH_VERB:
            return is_clause_end(token + 1) or is_clause_end(token + 2)
    return False


cdef bint is_clause_end(const Token* token) noexcept nogil:
    return token.gap == NEW_PARAGRAPH or (token.gap == GLUED and token.kind != WORD)


cdef const Token* best_cut(const Text* text, const Token* first) noexcept nogil:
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
