"""Rules for tokens that start with a symbol: punctuation, faces, emoji, paths and names in code."""

from libc.stdint cimport uint8_t
from mbsp.kernels.text.token_text cimport *


cdef int symbol_end(const Text* text, int start, uint8_t* kind) noexcept nogil:
    """The end of a token that is no word."""
    cdef int end
    kind[0] = EMOTICON
    if is_keycap(text, start) or text.kind[start] == PICTURE or text.kind[start] == FLAG_HALF:
        return picture_end(text, start)
    if is_among(text, start, b"./~\\") and opens_path(text, start):
        kind[0] = ADDRESS
        return address_end(text, start)
    if is_among(text, start, b".!?") or text.plain[start] == DOTS:
        if not spells(text, start, b"!="):
            return run_end(text, stops_end(text, start, kind), MARK)
    end = emoticon_end(text, start)
    if end == start and text.plain[start] == b"'":
        kind[0] = WORD
        end = elision_end(text, start)
    if end == start:
        kind[0] = FULL_STOP if text.kind[start] == WIDE_STOP else SYMBOL
        end = max(tag_end(text, start), signs_end(text, start))
    return run_end(text, end, MARK)


cdef int signs_end(const Text* text, int start) noexcept nogil:
    """The end of an operator such as "<=", or of a run of one sign."""
    cdef int end = start + 1
    if is_among(text, start, b"<>!") and text.plain[end] == b"=":
        return end + 1
    if is_among(text, start, b"-=") and text.plain[end] == b">":
        return end + 1
    if is_among(text, start, b"-=*_~#<>+$/`',&|") or text.plain[start] == SECTION_SIGN:
        while text.plain[end] == text.plain[start] and text.kind[end] == PUNCTUATION:
            end += 1
    return end


cdef int tag_end(const Text* text, int start) noexcept nogil:
    """The end of "<b>", "</h1>" or "<br/>"; `start` if there is none."""
    cdef int name = start + 1 + (text.plain[start + 1] == b"/"), at = run_end(text, name, LOWER)
    if text.plain[start] != b"<" or at == name:
        return start
    at += text.kind[at] == DIGIT
    at += text.plain[at] == b"/"
    return at + 1 if text.plain[at] == b">" else start


cdef int stops_end(const Text* text, int start, uint8_t* kind) noexcept nogil:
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


cdef int emoticon_end(const Text* text, int start) noexcept nogil:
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


cdef int picture_end(const Text* text, int start) noexcept nogil:
    """The end of an emoji, with its skin tone, its flag's other half and whatever is joined to it."""
    cdef int at = start + 1 + (text.kind[start] == FLAG_HALF and text.kind[start + 1] == FLAG_HALF)
    while True:
        at = run_end(text, at, MARK)
        if text.plain[at] != ZERO_WIDTH_JOINER or text.kind[at + 1] != PICTURE:
            return at
        at += 2


cdef int elision_end(const Text* text, int start) noexcept nogil:
    """The end of "'s", "'em" or "'90s"; `start` if the apostrophe is a quotation mark."""
    cdef int end = letters_end(text, start + 1)
    if run_end(text, start + 1, DIGIT) == start + 3:
        end = start + 3 + (text.plain[start + 3] == b"s")
    elif not listed(text, start + 1, end) & (CLITIC | ELIDED):
        return start
    if spells(text, start, b"'n'"):
        return end + 1
    return start if is_alphanumeric(text, end) or is_among(text, end, b"'-") else end


cdef bint opens_path(const Text* text, int start) noexcept nogil:
    """Is this the start of "~/x", "./x", "../x", "/x/y" or a path on a Windows server?"""
    cdef int at = start + spells(text, start, b"..") + is_among(text, start, b".~\\")
    if not is_among(text, at, b"/\\") or not may_open(text, start):
        return False
    if at == start:
        at = letters_end(text, at + 1)
        return at > start + 1 and text.plain[at] == b"/" and not is_blank(text, at + 1)
    return is_alphanumeric(text, at + 1) or is_among(text, at + 1, b"._")


cdef int address_end(const Text* text, int at) noexcept nogil:
    """The end of a URL or path, short of the punctuation and brackets that belong to its sentence."""
    cdef int start = at, depth = 0
    while text.kind[at] >= MARK or (32 < text.plain[at] < 127 and not is_among(text, at, b'<>"`')):
        depth += is_among(text, at, b"([{") - is_among(text, at, b")]}")
        if depth < 0:
            break
        at += 1
    while at > start + 1 and is_among(text, at - 1, b".,;:!?'*([{"):
        at -= 1
    return at


cdef int prefix_length(const Text* text, int at) noexcept nogil:
    """How many symbols belong to the word after them, as in "@anna", "-5", ".NET" or "--help"."""
    cdef int end
    if is_among(text, at, b"@#"):
        return is_letter(text, at + 1) and not is_alphanumeric(text, at - 1)
    if not (may_open(text, at) or text.plain[at - 1] == b"$"):
        return 0
    if text.kind[at + 1] == DIGIT:
        return is_among(text, at, b"-+.")
    if is_among(text, at, b"./") and text.kind[at + 1] == LOWER:
        return not opens_path(text, at)
    if is_among(text, at, b".$") and text.kind[at + 1] == UPPER:
        end = run_end(text, at + 1, UPPER)
        if text.plain[at] == b"$":  # "$HOME", but not "$US5"
            return end > at + 3 and not is_alphanumeric(text, end)
        if lists_at(text, at + 1) & CODE_NAME:
            return 1
        return at + 2 < end <= at + 5 and not is_letter(text, end) and not lists_at(text, at + 1) & STARTER
    if text.plain[at] == b"-":
        return option_dashes(text, at)
    if text.plain[at] == b"_":
        return name_underscores(text, at)
    return 2 * (spells(text, at, b"*.") and text.kind[at + 2] == LOWER)


cdef bint may_open(const Text* text, int at) noexcept nogil:
    if is_among(text, at - 1, b"`\"'"):
        at -= 1
    return is_blank(text, at - 1) or text.kind[at - 1] == OPENER


cdef int option_dashes(const Text* text, int at) noexcept nogil:
    """The dashes of "-v" or "--dry-run"; 0 for those of prose."""
    cdef int word = at + 1 + (text.plain[at + 1] == b"-"), end = letters_end(text, word)
    if text.kind[word] != LOWER or is_among(text, end, b"'"):
        return 0
    if word == at + 1:
        return end - word == 1 or (end - word == 2 and not lists_at(text, word) & (STARTER | UNFINISHED))
    if lists_at(text, word) & (STARTER | UNFINISHED) and not is_among(text, end, b"-="):
        return 0
    return 2


cdef int name_underscores(const Text* text, int at) noexcept nogil:
    """The underscores that open "_my_name" or "__init__"; 0 for those of emphasis."""
    cdef int word = at + 1 + (text.plain[at + 1] == b"_"), end = letters_end(text, word)
    if end > word and text.plain[end] == b"_":
        if is_alphanumeric(text, end + 1) or (word == at + 2 and listed(text, word, end) & CODE_NAME):
            return word - at
    return 0
