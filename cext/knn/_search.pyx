"""Find all rows at the k nearest distances.

Branches are taken nearest first. Their rows pass through the filter, and only those it keeps are
measured, in double precision and in TiMBL's order. Every shortcut is a lower bound, so none is lost.
A small base needs no branches: all its rows are scored at once, and measured from the best scores up.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint32_t
from libc.stdlib cimport qsort
from libc.string cimport memset
from mbsp.kernels.knn._filter cimport FULL, fill_costs, filter_rows, rows_within, score_all
from mbsp.kernels.knn._metrics cimport (
    BY_IDENTITY, BY_NUMBER, BY_SHARES, BY_TABLE, Probe, class_distance, code_bound, number_distance,
    remembered_distance,
)
from mbsp.kernels.knn._trees cimport Branch, child_near
from mbsp.kernels.knn.base cimport (
    BLOCK, COSINE, DOT_PRODUCT, ONE, PROFILE, Base, Feature, cell, profile_of, epsilon, first_row_from, prefetch,
    row_key,
    sort_key,
)
from mbsp.kernels.text.buffers cimport reserve

cdef enum:
    RANKS = 32  # of nearness, among waiting branches
    FIRST_BAND = 4  # scores beyond the best ones that are measured with them
    BAND = 16  # the least span of scores that is measured next

cdef struct Pending:
    int32_t branch, level
    int32_t next  # of the same rank, or -1
    double bound  # of the levels before `level`


cdef RowRange descend(const Search* search, RowRange span, int depth, int32_t enough) noexcept nogil:
    """Narrow a span by the query's values, down to `depth`, a mismatch, or `enough` rows."""
    cdef const Base* base = search.base
    cdef const Probe* probe
    cdef int32_t low, high, branch
    cdef int64_t key
    while span.level < depth:
        probe, low, high, branch = &search.probes[span.level], span.low, span.high, -1
        span.position = low + (high - low) // 2
        if probe.value < 0 or high - low <= enough:
            break
        key = sort_key(&base.features[span.level], probe.value)
        if span.branch >= 0 and search.branches[span.branch].n_children:
            branch = child_near(search.branches, &search.branches[span.branch], probe.code)
            low, high = search.branches[branch].low, search.branches[branch].high
        if row_key(base, low, span.level) != key or row_key(base, high - 1, span.level) != key:
            low, branch = first_row_from(base, low, high, span.level, key), -1
            if low == high or row_key(base, low, span.level) != key:
                span.position = low
                break
            high = first_row_from(base, low + 1, high, span.level, key + 1)
        span = RowRange(low, high, span.level + 1, branch, low)
    return span


cdef inline int16_t excess(const int16_t* a, const int16_t* b) noexcept nogil:
    cdef int16_t total = 0
    cdef int i
    for i in range(PROFILE):
        total += max(a[i], b[i]) - b[i]
    return total


cdef inline double rough_mvdm(const Feature* feature, const Probe* probe, int32_t value) noexcept nogil:
    """MVDM from the profiles: free of branches, and too high by at most their rounding."""
    cdef const int16_t* profile = profile_of(feature, value)
    cdef int total = excess(probe.profile, profile)
    if feature.profile_width > PROFILE:
        total += excess(probe.profile + PROFILE, profile + PROFILE)
    return total * (value != probe.value) * (1.0 / ONE)


cdef inline double value_distance(const Feature* feature, Probe* probe, int32_t value,
                                  bint rough) noexcept nogil:
    if probe.method == BY_IDENTITY:
        return value != probe.value
    if probe.method == BY_TABLE:
        return probe.row[value]
    if probe.method == BY_SHARES and rough:
        return rough_mvdm(feature, probe, value)
    if value == probe.value:
        return 0
    if probe.method == BY_NUMBER:
        return number_distance(feature, probe.number, feature.numbers[value])
    if probe.method == BY_SHARES:
        return class_distance(feature, probe.value, probe.total, probe.left_out, value)
    return remembered_distance(feature, probe, value)


cdef inline double angular_distance(const Search* search, int32_t row) noexcept nogil:
    cdef double a, b, product = 0, norm_a = 0, norm_b = 0, weight
    cdef int level
    for level in range(search.first_level, search.base.n_levels):
        a, weight = search.probes[level].number, search.probes[level].weight
        b = search.base.features[level].numbers[cell(search.base, row, level)]
        a, b = a if a == a else 0, b if b == b else 0
        product += a * b * weight
        norm_a += a * a * weight
        norm_b += b * b * weight
    if search.base.features[0].metric == DOT_PRODUCT:
        return (2147483647 - product) / 2147483647
    return max(1 - product / (sqrt(norm_a * norm_b) + epsilon()), 0.0)


cdef inline double summed_distance(Search* search, int32_t row, bint rough) noexcept nogil:
    """The weighted sum over the levels, or infinity once it is out of reach."""
    cdef const Base* base = search.base
    cdef double total = 0, reach = search.reach + search.slack
    cdef int level
    for level in range(search.first_level, base.n_levels):
        total += search.probes[level].weight * value_distance(
            &base.features[level], &search.probes[level], cell(base, row, level), rough)
        if total > reach and (not rough or level & 15 == 15):
            break
    return total if total <= reach else INFINITY


cdef inline double quick_distance(const Search* search, int32_t row) noexcept nogil:
    """The rough `summed_distance`, where no level needs a call and the cells are narrow."""
    cdef const Base* base = search.base
    cdef const uint16_t* cells = <const uint16_t*>base.cells + <Py_ssize_t>row * base.n_levels
    cdef const Probe* probe
    cdef double total = 0
    cdef int level
    for level in range(search.first_level, base.n_levels):
        probe = &search.probes[level]
        if probe.method == BY_TABLE:
            total += probe.weight * probe.row[cells[level]]
        elif probe.method == BY_IDENTITY:
            total += probe.weight * (cells[level] != probe.value)
        else:
            total += probe.weight * rough_mvdm(&base.features[level], probe, cells[level])
    return total if total <= search.reach + search.slack else INFINITY


cdef inline int measure(Search* search, int32_t row) except -1 nogil:
    cdef const Base* base = search.base
    cdef double distance
    cdef int32_t place, i
    search.visits += 1
    if base.features[0].metric >= COSINE:
        distance = angular_distance(search, row)
    else:
        if search.quick:
            distance = quick_distance(search, row)
        else:
            distance = summed_distance(search, row, search.rough)
        if search.rough and not search.approximate and distance < INFINITY:
            distance = summed_distance(search, row, False)
        if search.rooted:
            distance = sqrt(distance)
    if base.exemplar_weights != NULL:
        distance /= base.exemplar_weights[row] + epsilon()
    if not distance <= search.bound or distance == INFINITY:
        return 0
    if live_count(search, row) <= 0:
        return 0
    reserve(&search.found, 1, sizeof(NearRow))
    (<NearRow*>search.found.data)[search.found.size] = NearRow(row, 0, live_count(search, row), distance, 0)
    search.found.size += 1

    place = search.n_nearest
    while place and search.nearest[place - 1] - distance >= epsilon():
        place -= 1
    if place == search.k or place and distance - search.nearest[place - 1] < epsilon():
        return 0
    search.n_nearest = min(search.n_nearest + 1, search.k)
    for i in range(search.n_nearest - 1, place, -1):
        search.nearest[i] = search.nearest[i - 1]
    search.nearest[place] = distance
    if search.n_nearest == search.k:
        search.bound = search.nearest[search.k - 1] + 2 * epsilon()
        if base.features[0].metric < COSINE:
            distance = search.bound * base.heaviest
            search.reach = (distance * distance if search.rooted else distance) * (1 + 1e-9) + 1e-13
    return 0


cdef inline void scale_costs(Search* search, double reach) noexcept nogil:
    """Round the bounds down to bytes, as finely as a sum of `reach` allows."""
    cdef int n_levels = search.base.n_levels - search.first_level
    search.scale, search.scaled_for = min(max(250.0, 12.0 * n_levels), 6e4) / max(reach, 1e-100), reach
    fill_costs(search.base, search.probes, search.first_level, search.scale, search.costs)


cdef inline void fetch_profiles(const Search* search, int32_t row) noexcept nogil:
    """Ask for what measuring a row will read: waiting for memory is most of its cost."""
    cdef const Feature* feature
    cdef const int16_t* profile
    cdef int level
    for level in range(search.first_level, search.base.n_levels):
        if search.probes[level].method == BY_SHARES:
            feature = &search.base.features[level]
            profile = profile_of(feature, cell(search.base, row, level))
            prefetch(profile)
            prefetch(profile + feature.profile_width - 1)


cdef inline const uint32_t* rank(Search* search, int count) noexcept nogil:
    """Put the kept rows roughly in order of score, so that the bound falls early."""
    cdef int32_t starts[65]
    cdef uint32_t top = 0
    cdef int i, best = 0, shift = 16
    if search.k == 1:  # The best row alone sets the bound.
        for i in range(count):
            best = i if search.kept[i] < top or i == 0 else best
            top = min(top, search.kept[i]) if i else search.kept[0]
        search.kept[0], search.kept[best] = top, search.kept[0]
        return search.kept
    for i in range(count):
        top = max(top, search.kept[i])
    while top >> shift >= 64:
        shift += 1
    memset(starts, 0, sizeof(starts))
    for i in range(count):
        starts[(search.kept[i] >> shift) + 1] += 1
    for i in range(<int>(top >> shift)):
        starts[i + 1] += starts[i]
    for i in range(count):
        search.ranked[starts[search.kept[i] >> shift]] = search.kept[i]
        starts[search.kept[i] >> shift] += 1
    return search.ranked


cdef inline int score_limit(const Search* search, double bound) noexcept nogil:
    """An approximate search is bolder with branches than with rows, whose scores are nearer the truth."""
    return <int>max(0.0, min(65535.0, (search.reach * (1 + search.prune) / 2 - bound) * search.scale))


cdef inline int scan(Search* search, int32_t low, int32_t high, int level, double bound) except -1 nogil:
    """Measure those rows that pass the filter; the levels before `level` cost at least `bound`."""
    cdef const Base* base = search.base
    cdef const uint32_t* kept
    cdef Py_ssize_t row_bytes = base.n_levels * (4 if base.wide else 2)
    cdef int32_t end, row
    cdef int count, limit, fetched, i
    while low < high and bound <= search.reach and search.visits < search.max_visits:
        end = min(<int64_t>high, <int64_t>low - low % BLOCK + BATCH)
        if search.reach < 0.6 * search.scaled_for or search.scaled_for < search.reach < INFINITY:
            scale_costs(search, search.reach)
        limit = score_limit(search, bound)
        count = filter_rows(search.vectors, base, search.costs, level, low, end, limit, search.kept)
        search.visits += (end - low + BLOCK - 1) // BLOCK
        kept = rank(search, count) if count > 8 else search.kept
        for i in range(min(count, 16)):
            prefetch(<const char*>base.cells + (low + (kept[i] & 0xFFFF)) * row_bytes)
        fetched = 0 if search.rough else count
        for i in range(count):
            if kept[i] >> 16 > <uint32_t>limit:
                continue
            while fetched < min(count, i + 4):
                if kept[fetched] >> 16 <= <uint32_t>limit:
                    fetch_profiles(search, low + (kept[fetched] & 0xFFFF))
                fetched += 1
            row = low + (kept[i] & 0xFFFF)
            if not search.seen_low <= row < search.seen_high:
                measure(search, row)
                limit = score_limit(search, bound)
                if search.visits >= search.max_visits and search.found.size:
                    break
        low = end
    return 0


cdef inline int explore(Search* search, int32_t root, int level) except -1 nogil:
    """Take the branches nearest first, from a queue with a list per rank."""
    cdef Pending item = Pending(root, level, -1, 0)
    cdef const Branch* branch
    cdef const Probe* probe
    cdef const double* rest = search.rest
    cdef double bound, room, to_rank = RANKS / (min(search.reach, 2 * search.scaled_for) - rest[level])
    cdef int32_t heads[RANKS]
    cdef int32_t child, first, end
    cdef int current = 0, place
    memset(heads, 0xFF, sizeof(heads))
    search.pending.size = 0
    while search.visits < search.max_visits:
        branch = &search.branches[item.branch]
        room = (search.reach - rest[level]) * search.prune + rest[level] - rest[item.level]
        if item.bound <= room and branch.n_children:
            probe = &search.probes[item.level]
            room += probe.least
            reserve(&search.pending, branch.n_children, sizeof(Pending))
            first, end = branch.first_child, branch.first_child + branch.n_children
            if not probe.graded and item.bound + probe.mismatch > room:  # Only a match is near enough.
                first = child_near(search.branches, branch, probe.code)
                end = first + 1
            for child in range(first, end):
                bound = item.bound + code_bound(probe, search.branches[child].code)
                if bound <= room:
                    place = <int>min(RANKS - 1.0, (bound + rest[item.level + 1] - rest[level]) * to_rank)
                    place = max(place, current)
                    (<Pending*>search.pending.data)[search.pending.size] = Pending(
                        child, item.level + 1, heads[place], bound)
                    heads[place] = search.pending.size
                    search.pending.size += 1
        elif item.bound <= room and (branch.low < search.seen_low or branch.high > search.seen_high):
            scan(search, branch.low, branch.high, item.level, item.bound)
        while heads[current] < 0:
            current += 1
            if current == RANKS:
                return 0
        item = (<Pending*>search.pending.data)[heads[current]]
        heads[current] = item.next
    return 0


cdef inline int by_distance(const void* a, const void* b) noexcept nogil:
    cdef double left = (<const NearRow*>a).distance, right = (<const NearRow*>b).distance
    return (left > right) - (left < right)


cdef inline void form_shells(Search* search) noexcept nogil:
    """Keep the rows of the k nearest shells, in order, each at the least distance in its shell."""
    cdef NearRow* found = <NearRow*>search.found.data
    cdef NearRow neighbor
    cdef Py_ssize_t size = 0, i, j
    for i in range(search.found.size):
        found[size] = found[i]
        size += found[i].distance <= search.bound
    if size > 128 and search.n_nearest > 1:
        qsort(found, size, sizeof(NearRow), by_distance)
    for i in range(1, size):
        neighbor, j = found[i], i
        while j and found[j - 1].distance > neighbor.distance:
            found[j] = found[j - 1]
            j -= 1
        found[j] = neighbor
    for i in range(1, size):
        if found[i].distance - found[i - 1].distance < epsilon():
            found[i].shell, found[i].distance = found[i - 1].shell, found[i - 1].distance
        elif found[i - 1].shell + 1 < search.k:
            found[i].shell = found[i - 1].shell + 1
        else:
            size = i
            break
    search.found.size = size


cdef inline void forget_found(Search* search) noexcept nogil:
    search.n_nearest = search.found.size = search.visits = search.seen_low = search.seen_high = 0
    search.bound = search.reach = INFINITY


cdef inline int measure_band(Search* search, int low, int high) except -1 nogil:
    """Measure the rows with these scores, as far as they are still within reach."""
    cdef const Base* base = search.base
    cdef uint32_t* rows = search.candidates
    cdef Py_ssize_t row_bytes = base.n_levels * (4 if base.wide else 2)
    cdef int count = rows_within(search.scores, base.n_rows, low, high, rows), i
    for i in range(-8 if search.rough else 0, count):
        if search.rough and i + 8 < count:
            prefetch(<const char*>base.cells + rows[i + 8] * row_bytes)
        if search.rough and 0 <= i + 4 < count:
            fetch_profiles(search, rows[i + 4])
        if i >= 0 and search.scores[rows[i]] <= search.reach * search.scale:
            measure(search, rows[i])
    return 0


cdef inline bint sweep(Search* search, double reach, int last_score) except -1 nogil:
    """Score every row, and measure them from the best scores up. Return whether `last_score` sufficed."""
    cdef int low = 0, high
    search.scale = (FULL - 1) / max(reach, 1e-100)
    fill_costs(search.base, search.probes, 0, search.scale, search.costs)
    high = score_all(search.base, search.costs, search.k, search.scores) + FIRST_BAND
    while low <= last_score and low <= search.reach * search.scale:
        high = <int>min(<double>min(high, last_score), search.reach * search.scale)
        measure_band(search, low, high)
        low, high = high + 1, high + high // 2 + BAND
    return low > search.reach * search.scale


cdef inline int search_tiles(Search* search, double total_weight) except -1 nogil:
    """Scores are finest if they just span the reach, which is guessed from that of earlier queries."""
    cdef double usual = search.usual_reach if search.usual_reach > 0 else total_weight / 8
    cdef double reach = min(search.rest[0] + 4 * usual, total_weight)
    if not sweep(search, reach, FULL - 1):
        reach = min(search.reach, total_weight)
        forget_found(search)
        sweep(search, reach, FULL)
    search.usual_reach = usual + (min(search.reach, total_weight) - search.rest[0] - usual) / 16
    return 0


cdef inline int search_branches(Search* search, RowRange span, int32_t position,
                                double total_weight) except -1 nogil:
    cdef int64_t margin = min(BLOCK if search.k == 1 else BLOCK + 2 * <int64_t>search.k, BATCH // 4)
    cdef int32_t low = max(span.low, (position - margin + BLOCK // 2) & -BLOCK)
    cdef int32_t high = min(span.high, (position + margin + BLOCK // 2) & -BLOCK)
    scale_costs(search, total_weight * 0.6)
    scan(search, low, high, span.level, 0)
    search.seen_low, search.seen_high = low, high
    if span.branch >= 0:
        explore(search, span.branch, span.level)
    else:
        scan(search, span.low, low, span.level, 0)
        scan(search, high, span.high, span.level, 0)
    return 0


cdef int find_neighbors(Search* search, RowRange span, int32_t position, int32_t k) except -1 nogil:
    """Search a span on its remaining levels, starting with the rows around `position`."""
    cdef const Probe* probe
    cdef double total_weight = 1e-300
    cdef int level
    search.first_level, search.k, search.slack = span.level, k, 0
    search.rough, search.quick = False, not search.base.wide
    forget_found(search)
    for level in range(search.base.n_levels - 1, span.level - 1, -1):
        probe = &search.probes[level]
        search.rest[level] = search.rest[level + 1] + probe.least
        search.quick &= probe.method <= BY_SHARES
        if probe.method == BY_SHARES:
            search.rough = True
            search.slack += probe.mismatch * search.base.features[level].rounding / ONE
        total_weight += probe.mismatch
    if search.scores != NULL:
        search_tiles(search, total_weight)
    else:
        search_branches(search, span, position, total_weight)
    form_shells(search)
    return 0
