from libc.stdint cimport int32_t
from mbsp.kernels.knn._search cimport Search
from mbsp.kernels.knn._trees cimport ClassCount, Node
from mbsp.kernels.knn._votes cimport Tally, TieRule
from mbsp.kernels.knn.base cimport Algorithm, Decay

cdef struct Rules:
    Algorithm algorithm
    int32_t k, tribl_depth, n_columns, commonest_class
    Decay decay
    double alpha, beta
    bint shortcut, shortcut_is_final
    const Node* nodes
    const ClassCount* node_counts

cdef struct Ballot:
    Tally votes, retry, shell
    TieRule ties
    int32_t n_shells  # that the votes come from, or 0 for an exact match

cdef struct Answer:
    int32_t winner, depth
    double distance
    bint tied, at_leaf


cdef int classify(Search* search, const Rules* rules, Ballot* ballot, bint with_votes,
                  Answer* answer) except -1 nogil
cdef void credit_votes(Search* search, const Rules* rules, const Ballot* ballot) noexcept nogil
