"""Patterns over tokens, and wildcards over strings."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from mbsp.kernels.text.buffers cimport Buffer, reserve

cpdef enum:
    MOST_GROUPS = 63

cdef enum:
    NOWHERE = -1
    STAR = 42


cdef struct Search:
    int steps, groups  # Group 0 is the whole match. Step number `steps` is the state before any step.
    Py_ssize_t tokens
    const int32_t* lengths
    const int32_t* follower_bounds
    const int32_t* followers
    const uint8_t* final
    const uint64_t* membership
    int32_t* reach  # [token in the sentence, step]: the furthest end of a match that takes this step there


cdef inline int best_follower(const Search* search, int step, const int32_t* reach) noexcept nogil:
    """Of the steps that may come next, the first that leads furthest; NOWHERE if none leads to a match."""
    cdef int i, best = NOWHERE, furthest = NOWHERE
    for i in range(search.follower_bounds[step], search.follower_bounds[step + 1]):
        if reach[search.followers[i]] > furthest:
            best = search.followers[i]
            furthest = reach[best]
    return best


cdef bint look_ahead(const Search* search, int first, int end) noexcept nogil:
    """Fill `reach` from the sentence's end backwards, so that no choice has to be undone later."""
    cdef int token, step, length, follower, furthest
    cdef const int32_t* after
    cdef bint any_end = False
    for step in range(search.steps):
        search.reach[(end - first) * search.steps + step] = NOWHERE
    for token in range(end - 1, first - 1, -1):
        for step in range(search.steps):
            length, furthest = search.lengths[step * search.tokens + token], NOWHERE
            if 0 < length <= end - token:
                after = search.reach + (token + length - first) * search.steps
                follower = best_follower(search, step, after)
                if follower != NOWHERE:
                    furthest = after[follower]
                elif search.final[step]:
                    furthest, any_end = token + length, True
            search.reach[(token - first) * search.steps + step] = furthest
    return any_end


cdef int walk(const Search* search, int first, int end, bint anchored, Buffer* found) except -1 nogil:
    """Add the sentence's matches to `found`."""
    cdef int token = first, step, group, after
    cdef int32_t* spans
    while token < (first + 1 if anchored else end):
        step = best_follower(search, search.steps, search.reach + (token - first) * search.steps)
        if step == NOWHERE:
            token += 1
            continue
        reserve(found, 2 * search.groups, sizeof(int32_t))
        spans = <int32_t*>found.data + found.size
        found.size += 2 * search.groups
        for group in range(2 * search.groups):
            spans[group] = NOWHERE
        while step != NOWHERE:
            after = token + search.lengths[step * search.tokens + token]
            for group in range(search.groups):
                if search.membership[step] >> group & 1:
                    if spans[2 * group] == NOWHERE:
                        spans[2 * group] = token
                    spans[2 * group + 1] = after
            token = after
            step = best_follower(search, step, search.reach + (token - first) * search.steps)
    return 0


def find(
    const int32_t[:, ::1] lengths, const int32_t[::1] sentence_bounds, const int32_t[::1] follower_bounds,
    const int32_t[::1] followers, const uint8_t[::1] final, const uint64_t[::1] membership, int groups,
    bint anchored,
):
    cdef Py_ssize_t steps = lengths.shape[0], tokens = lengths.shape[1], longest = 0, i
    if not steps == final.shape[0] == membership.shape[0] == follower_bounds.shape[0] - 2:
        raise ValueError("the steps' tables differ in length")
    for i in range(sentence_bounds.shape[0] - 1):
        if not 0 <= sentence_bounds[i] <= sentence_bounds[i + 1] <= tokens:
            raise ValueError(f"sentence {i} lies outside the tokens")
        longest = max(longest, sentence_bounds[i + 1] - sentence_bounds[i])
    if not longest:
        return np.zeros((0, groups, 2), dtype=np.int32)
    cdef Search search = Search(
        steps, groups, tokens, &lengths[0, 0], &follower_bounds[0], &followers[0], &final[0], &membership[0],
        <int32_t*>malloc((longest + 1) * steps * sizeof(int32_t)),
    )
    cdef Buffer found = Buffer(NULL, 0, 0)
    if not search.reach:
        raise MemoryError
    try:
        with nogil:
            for i in range(sentence_bounds.shape[0] - 1):
                if look_ahead(&search, sentence_bounds[i], sentence_bounds[i + 1]):
                    walk(&search, sentence_bounds[i], sentence_bounds[i + 1], anchored, &found)
        data = (<char*>found.data)[:found.size * sizeof(int32_t)] if found.size else b""
        return np.frombuffer(data, dtype=np.int32).reshape(-1, groups, 2)
    finally:
        free(search.reach)
        free(found.data)


cdef bint fits(const uint32_t* text, int size, const uint32_t* wanted, int length) noexcept nogil:
    """Only the latest star ever needs to take more characters."""
    cdef int at = 0, place = 0, star = NOWHERE, resumed = 0
    while at < size:
        if place < length and wanted[place] == STAR:
            star, resumed, place = place, at, place + 1
        elif place < length and wanted[place] == text[at]:
            at, place = at + 1, place + 1
        elif star == NOWHERE:
            return False
        else:
            resumed += 1
            at, place = resumed, star + 1
    while place < length and wanted[place] == STAR:
        place += 1
    return place == length


def fit_wildcard(const uint32_t[::1] chars, const int32_t[::1] offsets, const uint32_t[::1] wildcard):
    fitting_array = np.empty(offsets.shape[0] - 1, dtype=np.uint8)
    cdef uint8_t[::1] fitting = fitting_array
    cdef const uint32_t* text = &chars[0] if chars.shape[0] else NULL
    cdef Py_ssize_t i
    with nogil:
        for i in range(fitting.shape[0]):
            fitting[i] = fits(text + offsets[i], offsets[i + 1] - offsets[i], &wildcard[0], wildcard.shape[0])
    return fitting_array.view(np.bool_)
