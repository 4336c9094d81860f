"""The learned tokenizer. It cuts a text into pieces, and decides from left to right what follows each."""

import numpy as np

cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset
from mbsp.kernels.text._deciding cimport LONGEST_WORD, Decider, Features, best_of, features_of, lower_word, view_of
from mbsp.kernels.text._multiwords cimport Expander
from mbsp.kernels.text._names cimport address_of
from mbsp.kernels.text._splitter cimport Split, Splitter, add_number
from mbsp.kernels.text._token_classes cimport read_text
from mbsp.kernels.text._token_symbols cimport address_end, picture_end
from mbsp.kernels.text.buffers cimport Buffer
from mbsp.kernels.text.hashing cimport PerfectHash, hash_chars, mix, value_of
from mbsp.kernels.text.token_text cimport *

cpdef enum:  # what can follow a piece
    SAME_TOKEN
    NEXT_TOKEN
    NEXT_SENTENCE
    N_DECISIONS

cpdef enum:
    VERB_USAGE = 1

cdef enum:
    REACH = 3  # pieces that a window sees on either side
    RING = 8  # holds a window
    MOST_TOKENS = 800  # of a sentence; those of statutes do get this long
    WIDEST_HEADING = 60  # characters
    LIFT = 5  # nats, for the end of a sentence where layout or punctuation suggests one
    RULED_OUT = -1000
    NOTHING = 0  # the value of what lies outside the sentence, or is not listed

cdef enum:  # shapes; those of signs are their kinds, which are smaller
    SMALL_WORD = 32
    CAPITALIZED
    CAPITALS
    INITIAL
    NUMBER
    LINK
    IDEOGRAPH
    HIRAGANA
    KATAKANA
    UNSPACED_LETTER

# The columns of a window, with the offsets that they allow. The first seven describe a piece, and the rest
# what has been decided so far.
COLUMNS = (
    dict.fromkeys(("form", "shape", "gap", "length", "ending", "usage", "lower_usage"), range(-REACH, REACH + 1))
    | {"token_usage": range(REACH + 1)}
    | dict.fromkeys(("token", "token_pieces", "sentence_tokens", "sentence_shape", "has_verb", "unclosed"), range(1))
)

cdef enum:
    FORM, SHAPE, GAP, LENGTH, ENDING, USAGE, LOWER_USAGE
    TOKEN_USAGE, TOKEN, TOKEN_PIECES, SENTENCE_TOKENS, SENTENCE_SHAPE, HAS_VERB, UNCLOSED


cdef struct Piece:
    int32_t start, end
    uint8_t gap  # what lies after it
    int32_t values[TOKEN_USAGE]


cdef struct Reader:
    const uint32_t* chars
    Text text
    const PerfectHash* usage
    Piece ring[RING]
    int32_t at  # where the next piece starts
    int32_t n_read, focus  # counted in pieces, as are the next three
    int32_t paragraph_end  # the first piece after a blank line, if one has been read
    int32_t sentence_first, token_first
    int32_t sentence_start, token_start, n_tokens
    bint on_own_line  # whether the sentence began a line and is still on it
    bint has_verb, in_quote
    bint end_is_due  # whether only a closing quote or bracket has kept the sentence from ending
    int32_t brackets, first_shape, token_value


cdef inline int unspaced_shape(uint32_t code) noexcept nogil:
    """The shape of a letter of a script without spaces, or 0."""
    if code < 0xE00:
        return 0
    if 0x3400 <= code <= 0x9FFF or 0xF900 <= code <= 0xFAFF or 0x20000 <= code <= 0x3FFFF or 0x3005 <= code <= 0x3007:
        return IDEOGRAPH
    if 0x3040 <= code <= 0x309F:
        return HIRAGANA
    if 0x30A0 <= code <= 0x31FF or 0xFF66 <= code <= 0xFF9F:
        return KATAKANA
    # Thai, Lao, Tibetan and Myanmar; Khmer; Yi
    return UNSPACED_LETTER if code <= 0x109F or 0x1780 <= code <= 0x17FF or 0xA000 <= code <= 0xA48F else 0


cdef inline int letters_stop(const Reader* reader, int at) noexcept nogil:
    """The end of a run of letters, with their marks and any soft hyphens or joiners between them."""
    cdef const uint8_t* kind = reader.text.kind
    while True:
        while kind[at] == MARK or (kind[at] >= LOWER and not unspaced_shape(reader.chars[at])):
            at += 1
        if kind[at] != INVISIBLE or kind[at + 1] < LOWER or unspaced_shape(reader.chars[at + 1]):
            return at
        at += 1


cdef inline int piece_end(const Reader* reader, int start, int32_t* shape) noexcept nogil:
    """A piece is an address, a run of letters or of digits, or one other character."""
    cdef const Text* text = &reader.text
    cdef int kind = text.kind[start], end
    shape[0] = unspaced_shape(reader.chars[start]) if kind >= LOWER else 0
    if shape[0]:
        return run_end(text, start + 1, MARK)
    if kind == PICTURE or kind == FLAG_HALF:
        shape[0] = PICTURE
        return picture_end(text, start)
    if kind < DIGIT:
        shape[0] = PUNCTUATION if is_among(text, start, b"'\"") else kind  # curly or not
        return run_end(text, start + 1, MARK)
    if kind == DIGIT:
        shape[0], end = NUMBER, run_end(text, run_end(text, start, DIGIT), MARK)
    else:
        shape[0], end = SMALL_WORD, letters_stop(reader, start)
        if kind == UPPER:
            shape[0] = INITIAL if end == start + 1 else CAPITALS if text.kind[end - 1] == UPPER else CAPITALIZED
    if text.kind[end] > INVISIBLE and (
        spells(text, end, b"://") or spells(text, start, b"www.") or is_in_mailbox(text, end)
    ):
        shape[0], end = LINK, max(end, address_end(text, end - 1))
    return end


cdef void read_piece(Reader* reader) noexcept nogil:
    cdef Piece* piece = &reader.ring[reader.n_read % RING]
    cdef int32_t* values = piece.values
    cdef const uint32_t* word = reader.chars + reader.at
    cdef uint32_t lowered[LONGEST_WORD]
    piece.start = reader.at
    piece.end = piece_end(reader, piece.start, &values[SHAPE])
    reader.at = skip_blanks(&reader.text, piece.end, &piece.gap)
    reader.n_read += 1

    cdef int length = piece.end - piece.start, plain = reader.text.plain[piece.start]
    cdef uint64_t key = hash_chars(word, length)
    values[FORM] = key >> 33
    if values[SHAPE] < SMALL_WORD and plain != OTHER:  # All apostrophes are one, and so on.
        values[FORM] = plain
    values[GAP] = 1 + (piece.gap != GLUED)
    if piece.gap == NEW_LINE and values[SHAPE] >= IDEOGRAPH:  # Such lines are wrapped anywhere.
        values[GAP] = 1
    values[LENGTH] = min(length, 6)
    values[ENDING] = mix(word[length - 1], word[max(length - 2, 0)] << 8) >> 33
    values[USAGE] = values[LOWER_USAGE] = value_of(reader.usage, key, NOTHING)
    if CAPITALIZED <= values[SHAPE] <= INITIAL:
        length = lower_word(word, length, lowered)
        values[LOWER_USAGE] = value_of(reader.usage, hash_chars(lowered, length), NOTHING)


cdef inline Piece* piece_at(Reader* reader, int offset) noexcept nogil:
    return &reader.ring[(reader.focus + offset) % RING]


cdef bint next_piece(Reader* reader) noexcept nogil:
    """Move the focus on, and read ahead as far as the window or the paragraph goes. False at the end."""
    reader.focus += 1
    while reader.n_read <= reader.focus + REACH and reader.text.kind[reader.at] != END:
        if reader.n_read > reader.focus and reader.ring[(reader.n_read - 1) % RING].gap == NEW_PARAGRAPH:
            break
        read_piece(reader)
    if reader.focus == reader.n_read:
        return False

    cdef const Piece* piece = piece_at(reader, 0)
    cdef int32_t shape = piece.values[SHAPE]
    if reader.focus == reader.sentence_first:
        reader.sentence_start, reader.first_shape = piece.start, shape
        reader.n_tokens = reader.brackets = reader.has_verb = reader.in_quote = 0
    if reader.focus == reader.token_first:
        reader.token_start, reader.token_value = piece.start, 0
    reader.token_value = mix(reader.token_value, <uint64_t>piece.values[FORM] << 32) >> 33
    reader.has_verb |= piece.values[LOWER_USAGE] == VERB_USAGE
    if piece.values[FORM] == ord('"'):
        reader.in_quote = not reader.in_quote
    else:
        reader.brackets = max(reader.brackets + (shape == OPENER) - (shape == CLOSER), 0)
    return True


cdef inline void decided(Reader* reader, int decision) noexcept nogil:
    cdef bint line_ends = piece_at(reader, 0).gap >= NEW_LINE
    reader.on_own_line = line_ends if decision == NEXT_SENTENCE else reader.on_own_line and not line_ends
    if decision != SAME_TOKEN:
        reader.token_first = reader.focus + 1
        reader.n_tokens += 1
    if decision == NEXT_SENTENCE:
        reader.sentence_first = reader.focus + 1


cdef int32_t feature_value(void* place, int column, int offset) noexcept nogil:
    """Nothing before the sentence is seen, so that a stream can resume at any sentence."""
    cdef Reader* reader = <Reader*>place
    cdef int length, n_tokens = reader.n_tokens
    if column < TOKEN_USAGE:
        if not reader.sentence_first <= reader.focus + offset < reader.n_read:
            return -1
        return piece_at(reader, offset).values[column]
    if column == TOKEN:
        return reader.token_value
    if column == TOKEN_PIECES:
        return min(reader.focus - reader.token_first, 4)
    if column == TOKEN_USAGE:  # of the token so far, with `offset` more pieces
        if reader.focus + offset >= reader.n_read:
            return -1
        length = piece_at(reader, offset).end - reader.token_start
        if length > LONGEST_WORD:
            return NOTHING
        return value_of(reader.usage, hash_chars(reader.chars + reader.token_start, length), NOTHING)
    if column == SENTENCE_TOKENS:
        return (n_tokens > 0) + (n_tokens > 1) + (n_tokens > 3) + (n_tokens > 7) + (n_tokens > 15)
    if column == SENTENCE_SHAPE:
        return reader.first_shape
    if column == HAS_VERB:
        return reader.has_verb
    return 2 * (reader.brackets > 0) + reader.in_quote


cdef int start_reading(
    Reader* reader, const uint32_t* chars, Py_ssize_t length, const PerfectHash* usage, Buffer* scratch, bint resumed
) except -1 nogil:
    cdef uint8_t gap
    memset(reader, 0, sizeof(Reader))
    read_text(chars, length, scratch, &reader.text)
    reader.chars, reader.usage, reader.focus = chars, usage, -1
    reader.at = skip_blanks(&reader.text, 0, &gap)
    reader.on_own_line = gap >= NEW_LINE or not resumed
    return 0


def instances(chars, decisions, usage, places):
    cdef Features features = features_of(places, COLUMNS)
    cdef PerfectHash table = view_of(usage)
    cdef Buffer scratch = Buffer(NULL, 0, 0)
    cdef Reader reader
    cdef Py_ssize_t count = 0, length = len(chars), i
    cdef const uint32_t* text = <uint32_t*>address_of(chars, np.uint32, length)
    cdef const int8_t* outcomes = <int8_t*>address_of(decisions, np.int8, length + 1)
    ends, values = np.empty(length, np.int32), np.empty((length, features.size), np.int32)
    cdef int32_t* end_cells = <int32_t*>address_of(ends, np.int32, length)
    cdef int32_t* cells = <int32_t*>address_of(values, np.int32, values.size)
    try:
        start_reading(&reader, text, length, &table, &scratch, False)
        while next_piece(&reader):
            end_cells[count] = piece_at(&reader, 0).end
            for i in range(features.size):
                cells[count * features.size + i] = feature_value(&reader, features.columns[i], features.offsets[i])
            decided(&reader, outcomes[end_cells[count]])
            count += 1
    finally:
        free(scratch.data)
    return ends[:count].copy(), values[:count].T.copy()


cdef inline bint ends_heading(Reader* reader) noexcept nogil:
    """A treebank has no line ends to learn from, but a short line of its own is seldom part of a sentence."""
    cdef const Piece* piece = piece_at(reader, 0)
    cdef int width = (piece.end - reader.sentence_start) * (1 + (piece.values[SHAPE] >= IDEOGRAPH))
    return (
        piece.gap == NEW_LINE and reader.on_own_line and width < WIDEST_HEADING
        and reader.text.kind[piece_at(reader, 1).start] != LOWER
    )


cdef inline bint cannot_end_sentence(Reader* reader) noexcept nogil:
    """Before a closing quote or bracket that touches it, or at the stop of an item's number."""
    cdef const Piece* piece = piece_at(reader, 0)
    if piece.gap == GLUED:
        return reader.text.kind[piece.end] == CLOSER
    return (
        piece.gap == SPACED and reader.first_shape == NUMBER and reader.focus == reader.sentence_first + 1
        and piece_at(reader, -1).gap == GLUED and piece_at(reader, -1).values[LENGTH] <= 2
        and piece.values[FORM] == ord(".")
    )


@cython.final
cdef class GapSplitter(Splitter):
    cdef Decider decider
    cdef Expander expander
    cdef Splitter by_spaces
    cdef PerfectHash usage
    cdef bint spaced_tokens
    cdef object kept

    def __init__(
        self, Decider decider not None, usage, bint spaced_tokens, Expander expander, Splitter by_spaces not None
    ):
        if decider.n_outcomes != N_DECISIONS or (expander is not None and expander.decider is None):
            raise ValueError("the tokenizer lacks an instance base")
        self.decider, self.expander, self.by_spaces = decider, expander, by_spaces
        self.kept, self.usage, self.spaced_tokens = usage, view_of(usage), spaced_tokens
        self.has_multiwords = expander is not None

    cdef int decide(self, Reader* reader) noexcept nogil:
        cdef const Piece* piece = piece_at(reader, 0)
        cdef float scores[N_DECISIONS]
        cdef float margin
        if piece.gap == NEW_PARAGRAPH:
            reader.end_is_due = False
            return NEXT_SENTENCE
        self.decider.score(feature_value, reader, scores)
        if piece.gap == NEW_LINE or (piece.gap == SPACED and not self.spaced_tokens):
            scores[SAME_TOKEN] = RULED_OUT
        if reader.end_is_due or ends_heading(reader):
            scores[NEXT_SENTENCE] += LIFT * (1 + reader.end_is_due)
        reader.end_is_due = False
        if cannot_end_sentence(reader):
            reader.end_is_due = piece.gap == GLUED and best_of(scores, N_DECISIONS, &margin) == NEXT_SENTENCE
            scores[NEXT_SENTENCE] = RULED_OUT
        cdef int decision = best_of(scores, N_DECISIONS, &margin)
        return NEXT_SENTENCE if decision == NEXT_TOKEN and reader.n_tokens + 1 >= MOST_TOKENS else decision

    cdef int split(
        self, const uint32_t* chars, Py_ssize_t length, bint tokenized, bint resumed, Split* out
    ) except -1 nogil:
        cdef Reader reader
        cdef int decision
        cdef int32_t end
        cdef uint8_t gap
        out.parts.size = out.spelled.size = 0
        if tokenized:
            return self.by_spaces.split(chars, length, tokenized, resumed, out)
        start_reading(&reader, chars, length, &self.usage, &out.scratch[0], resumed)
        out.starts.size = out.ends.size = out.bounds.size = out.closed = 0
        add_number(&out.bounds, 0)
        while next_piece(&reader):
            decision, end = self.decide(&reader), piece_at(&reader, 0).end
            decided(&reader, decision)
            if decision != SAME_TOKEN:
                add_number(&out.starts, reader.token_start)
                add_number(&out.ends, end)
            if decision == NEXT_SENTENCE:
                add_number(&out.bounds, out.ends.size)
                skip_written_blanks(&reader.text, end, &gap)
                if gap == NEW_PARAGRAPH:
                    out.closed = out.bounds.size - 1
        return self.expander.expand(chars, out) if self.has_multiwords else 0
