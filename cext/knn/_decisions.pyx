"""Classify one query with IB1, IGTree, TRIBL or TRIBL2."""

from libc.float cimport DBL_MAX
from libc.stdint cimport int32_t
from mbsp.kernels.knn._search cimport NearRow, RowRange, Search, descend, find_neighbors, live_count
from mbsp.kernels.knn._trees cimport Node, count_node, find_child
from mbsp.kernels.knn._votes cimport Tally, Verdict, add_vote, clear, decayed, pick
from mbsp.kernels.knn.base cimport BLOCK, COSINE, IGTREE, TRIBL, TRIBL2, Base, sort_key, stored_slot
from mbsp.kernels.text.buffers cimport reserve


cdef inline double last_distance(const Search* search, int32_t n_shells) noexcept nogil:
    """That of the last of so many shells. A missing shell lies at the greatest distance."""
    cdef const NearRow* found = <const NearRow*>search.found.data
    cdef Py_ssize_t i = search.found.size - 1
    while i >= 0 and found[i].shell >= n_shells:
        i -= 1
    return found[i].distance if i >= 0 and found[i].shell == n_shells - 1 else DBL_MAX


cdef inline double match_vote(const Search* search, int32_t row) noexcept nogil:
    cdef const double* weights = search.base.exemplar_weights
    return live_count(search, row) if weights == NULL else weights[row]


cdef void credit_votes(Search* search, const Rules* rules, const Ballot* ballot) noexcept nogil:
    """Note, after `classify`, what each neighbour added to the votes."""
    cdef NearRow* found = <NearRow*>search.found.data
    cdef double last = last_distance(search, ballot.n_shells)
    cdef Py_ssize_t i
    for i in range(search.found.size):
        if found[i].shell < ballot.n_shells:
            found[i].vote = found[i].count * decayed(rules.decay, rules.alpha, rules.beta, found[i].distance,
                                                     found[0].distance, last)
        elif found[i].shell == 0:
            found[i].vote = match_vote(search, found[i].row)


cdef inline Verdict vote(const Search* search, const Rules* rules, Ballot* ballot,
                         Tally* votes) noexcept nogil:
    """Let the shells that were found vote."""
    cdef const NearRow* found = <const NearRow*>search.found.data
    cdef Py_ssize_t size = search.found.size, i
    cdef double weight, last = last_distance(search, search.k)
    cdef int32_t j, class_id
    clear(votes)
    for i in range(size):
        add_vote(&ballot.shell, search.base.classes[found[i].row], found[i].count)
        if i + 1 == size or found[i + 1].shell != found[i].shell:
            weight = decayed(rules.decay, rules.alpha, rules.beta, found[i].distance, found[0].distance, last)
            for j in range(ballot.shell.size):
                class_id = ballot.shell.classes[j]
                add_vote(votes, class_id, ballot.shell.votes[class_id] * weight)
            clear(&ballot.shell)
    return pick(votes, &ballot.ties)


cdef inline int take_match(Search* search, RowRange match, Ballot* ballot) except -1 nogil:
    """Make the rows that equal the query the only shell, and let them vote without decay."""
    cdef const Base* base = search.base
    cdef int32_t row
    search.found.size = 0
    reserve(&search.found, match.high - match.low, sizeof(NearRow))
    clear(&ballot.votes)
    for row in range(match.low, match.high):
        if live_count(search, row) > 0:
            (<NearRow*>search.found.data)[search.found.size] = NearRow(
                row, 0, live_count(search, row), 0, 0)
            search.found.size += 1
            add_vote(&ballot.votes, base.classes[row], match_vote(search, row))
    return 0


cdef inline void keep_match_and_second_shell(Search* search, RowRange match) noexcept nogil:
    cdef NearRow* found = <NearRow*>search.found.data
    cdef Py_ssize_t i, size = 0
    for i in range(search.found.size):
        found[size] = found[i]
        size += found[i].shell > 0 or match.low <= found[i].row < match.high
    search.found.size = size


cdef inline Answer follow_tree(const Search* search, const Rules* rules, Ballot* ballot,
                               bint with_votes) noexcept nogil:
    """Answer with the default of the last matching node."""
    cdef const Base* base = search.base
    cdef const Node* node = rules.nodes
    cdef const Node* child
    cdef Answer answer = Answer(0, 0, 0, False, False)
    cdef int level
    while node.n_children and search.probes[answer.depth].value >= 0:
        child = find_child(rules.nodes, node,
                           sort_key(&base.features[answer.depth], search.probes[answer.depth].value))
        if child == NULL:
            break
        node = child
        answer.depth += 1
    for level in range(answer.depth, base.n_levels):
        answer.distance += base.features[level].weight
    answer.winner, answer.at_leaf = node.default, rules.algorithm == IGTREE and node.n_children == 0
    if with_votes or node == rules.nodes:
        count_node(base, node, rules.node_counts, &ballot.votes)
    if node == rules.nodes and rules.algorithm == IGTREE:  # TiMBL reports no other tie in a tree
        answer.tied = pick(&ballot.votes, &ballot.ties).tied
    return answer


cdef int classify(Search* search, const Rules* rules, Ballot* ballot, bint with_votes,
                  Answer* answer) except -1 nogil:
    """Fill in the answer; leave its votes in the ballot and its neighbours in the search."""
    cdef const Base* base = search.base
    cdef RowRange span = RowRange(0, base.n_rows, 0, 0, 0), match
    cdef Verdict verdict
    cdef int32_t row
    search.found.size, search.left_out_row = 0, -1
    if rules.algorithm == TRIBL:
        span = descend(search, span, rules.tribl_depth, 0)
    if rules.algorithm == IGTREE or rules.algorithm == TRIBL and span.level < rules.tribl_depth:
        answer[0] = follow_tree(search, rules, ballot, with_votes)
        return 0
    cdef bint needs_match = rules.shortcut or rules.algorithm == TRIBL2 or ballot.ties.left_out >= 0
    match = span
    if search.scores == NULL or needs_match and base.stored[stored_slot(base, search.vector_hash)]:
        match = descend(search, span, base.n_levels, 0 if needs_match else BLOCK)
    if rules.algorithm == TRIBL2:
        span = match
    answer[0] = Answer(0, span.level if rules.algorithm == TRIBL2 else rules.n_columns, 0, False, True)

    cdef bint matched = match.level == base.n_levels
    if matched and ballot.ties.left_out >= 0:
        for row in range(match.low, match.high):
            if base.classes[row] == ballot.ties.left_out:
                search.left_out_row = row
    matched &= span.level == base.n_levels or rules.shortcut and base.features[0].metric < COSINE
    if matched:
        take_match(search, match, ballot)
        matched = search.found.size > 0
    ballot.n_shells = 0 if matched else rules.k
    if matched:
        verdict = pick(&ballot.votes, &ballot.ties)
    else:
        find_neighbors(search, span, match.position, rules.k)
        verdict = vote(search, rules, ballot, &ballot.votes)
        answer.distance = (<NearRow*>search.found.data)[0].distance if search.found.size else DBL_MAX
    answer.winner = verdict.winner if verdict.winner >= 0 else rules.commonest_class
    answer.tied = verdict.tied and rules.tribl_depth < base.n_levels  # as in `follow_tree`

    if verdict.tied and not (matched and (rules.shortcut_is_final or span.level)):
        find_neighbors(search, span, match.position, 2 if matched else rules.k + 1)
        if matched:
            keep_match_and_second_shell(search, match)
        verdict = vote(search, rules, ballot, &ballot.retry)
        if not verdict.tied and verdict.winner >= 0:
            answer.winner, ballot.n_shells = verdict.winner, search.k
            ballot.votes, ballot.retry = ballot.retry, ballot.votes
    return 0
