"""What capital letters tell: how a sentence is written, and where a name may begin and end."""

from libc.stdint cimport int32_t, uint32_t
from mbsp.kernels.cascade._block cimport resize, text_at
from mbsp.kernels.text._names cimport Text

cdef extern from "Python.h" nogil:
    # Table look-ups, which need no interpreter.
    bint Py_UNICODE_ISUPPER(uint32_t)
    bint Py_UNICODE_ISALPHA(uint32_t)

STYLES = ["plain", "title", "upper", "lower"]
PLACES = ["none", "only", "first", "inside", "last"]

cdef enum:
    PLAIN, TITLE, UPPER, LOWER

cdef enum:
    NO_PLACE, ONLY, FIRST, INSIDE, LAST

cdef enum:
    LONG_WORD = 4  # letters; a title may leave shorter words in lower case


cdef inline bint is_capital(uint32_t char) noexcept nogil:
    return char - 65 < 26u if char < 128 else Py_UNICODE_ISUPPER(char)


cdef inline bint is_letter(uint32_t char) noexcept nogil:
    return (char | 32) - 97 < 26u if char < 128 else Py_UNICODE_ISALPHA(char)


cdef inline bint is_capitalized(const Cells* forms, Py_ssize_t token) noexcept nogil:
    cdef Text word = text_at(forms, token)
    return word.length > 0 and is_capital(word.chars[0])


cdef int32_t style_of(const Cells* forms, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t token, long_words = 0
    cdef bint any_capital = False, all_capitalized = True, all_upper = True
    cdef Text word
    for token in range(start, end):
        word = text_at(forms, token)
        any_capital |= is_capitalized(forms, token)
        if word.length >= LONG_WORD and is_letter(word.chars[0]):
            long_words += 1
            all_capitalized &= is_capital(word.chars[0])
            all_upper &= is_capital(word.chars[2])
        if any_capital and not all_capitalized:
            return PLAIN
    if not any_capital:
        return LOWER
    return PLAIN if long_words < 2 else UPPER if all_upper else TITLE


cdef int write_styles(Block block, const Cells* tokens, Cells* by_sentence, Cells* styles) except -1 nogil:
    """For each of these tokens, the letter case of its sentence."""
    cdef const int32_t* bounds = block.bounds.values
    cdef Py_ssize_t sentence, row
    resize(by_sentence, block.n_sentences)
    resize(styles, tokens.size)
    for sentence in range(block.n_sentences):
        by_sentence.values[sentence] = style_of(&block.tokens.form, bounds[sentence], bounds[sentence + 1])
    for row in range(tokens.size):
        styles.values[row] = by_sentence.values[block.sentence_of.values[tokens.values[row]]]
    return 0


cdef int write_runs(Block block, Cells* firsts, Cells* lasts) except -1 nogil:
    """For each token, the ends of its run of capitalised words. Any other token is a run by itself."""
    cdef int32_t* first = resize(firsts, block.n_tokens)
    cdef int32_t* last = resize(lasts, block.n_tokens)
    cdef const Cells* tags = &block.tokens.tag
    cdef Py_ssize_t sentence, start, token
    cdef bint capitalized, open_run
    for sentence in range(block.n_sentences):
        start, open_run = block.bounds.values[sentence], False
        for token in range(start, block.bounds.values[sentence + 1]):
            # A sentence's first word has its capital anyway, so it joins only a word with the same tag.
            if token == start + 1 and tags.present and tags.values[token] != tags.values[start]:
                open_run = False
            capitalized = is_capitalized(&block.tokens.form, token)
            first[token] = first[token - 1] if capitalized & open_run else token
            open_run = capitalized
    for token in range(block.n_tokens - 1, -1, -1):
        last[token] = last[token + 1] if token + 1 < block.n_tokens and first[token + 1] == first[token] else token
    return 0


cdef int write_places(Block block, const Cells* tokens, const Cells* firsts, const Cells* lasts,
                      Cells* places) except -1 nogil:
    """For each of these tokens, where it stands in its run."""
    cdef int32_t* place = resize(places, tokens.size)
    cdef Py_ssize_t row, token
    for row in range(tokens.size):
        token = tokens.values[row]
        if firsts.values[row] == lasts.values[row]:
            place[row] = ONLY if is_capitalized(&block.tokens.form, token) else NO_PLACE
        else:
            place[row] = FIRST if token == firsts.values[row] else LAST if token == lasts.values[row] else INSIDE
    return 0
