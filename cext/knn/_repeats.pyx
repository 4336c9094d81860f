"""Keep the answers to the latest queries, so that one that comes again needs no search."""

from libc.stdint cimport int32_t, uint64_t
from mbsp.kernels.knn._decisions cimport Answer
from mbsp.kernels.knn._search cimport Search
from mbsp.kernels.knn._votes cimport Tally, add_vote, clear
from mbsp.kernels.text.hashing cimport scaled


cdef inline int32_t* slot_for(const Repeats* repeats, const Search* search) noexcept nogil:
    return &repeats.slots[scaled(search.vector_hash, <uint64_t>repeats.size * SLOTS_PER_REPEAT)]


cdef bint recall(const Repeats* repeats, const Search* search, Answer* answer, Tally* votes) noexcept nogil:
    """Fill in the answer and votes, if those to the search's query are kept."""
    cdef Py_ssize_t place = slot_for(repeats, search)[0] - 1, n_levels = search.base.n_levels, i
    if place < 0 or repeats.ring[place].vector_hash != search.vector_hash:
        return False
    for i in range(n_levels):
        if repeats.values[place * n_levels + i] != search.probes[i].value:
            return False
    cdef const Repeat* repeat = &repeats.ring[place]
    answer[0] = repeat.answer
    clear(votes)
    for i in range(repeat.n_votes):
        add_vote(votes, repeat.classes[i], repeat.votes[i])
    return True


cdef void keep(Repeats* repeats, const Search* search, const Answer* answer,
               const Tally* votes) noexcept nogil:
    cdef Py_ssize_t place = repeats.next, n_levels = search.base.n_levels, i
    cdef Repeat* repeat = &repeats.ring[place]
    if votes.size > KEPT_VOTES:
        return
    repeat.vector_hash, repeat.answer, repeat.n_votes = search.vector_hash, answer[0], votes.size
    for i in range(votes.size):
        repeat.classes[i], repeat.votes[i] = votes.classes[i], votes.votes[votes.classes[i]]
    for i in range(n_levels):
        repeats.values[place * n_levels + i] = search.probes[i].value
    slot_for(repeats, search)[0] = place + 1
    repeats.next = place + 1 if place + 1 < repeats.size else 0
