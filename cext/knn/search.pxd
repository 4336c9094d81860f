"""Find all rows at the k nearest distances.

Branches are taken nearest first. Their rows pass through the sieve, and only those it keeps are
measured, in double precision and in TiMBL's order. Every shortcut is a lower bound, so none is lost.
"""

from mbsp.kernels.knn.base cimport (
    BLOCK, COSINE, DOT_PRODUCT, ONE, Base, Feature, cell, epsilon, first_row_from, row_key, sort_key,
)
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.knn.metrics cimport BY_SHARES, Probe, code_bound, value_distance
from mbsp.kernels.knn.sieve cimport LANE, Mesh, prefetch, scale_costs, sift_avx2, sift_portably
from mbsp.kernels.knn.trees cimport Branch, child_near
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint32_t
from libc.stdlib cimport qsort
from libc.string cimport memset

cdef enum:
    RANKS = 32  # of nearness, among waiting branches
    BATCH = 1024  # rows sifted between looks at the bound

cdef struct RowRange:  # rows that equal the query before `level`
    int32_t low, high, level
    int32_t branch  # the branch with just these rows, or -1
    int32_t position  # where the query would be sorted in

cdef struct Pending:
    int32_t branch, level
    int32_t next  # of the same rank, or -1
    double bound  # of the levels before `level`

cdef struct Neighbor:
    int32_t row, shell
    int64_t count
    double distance, vote

cdef struct Search:
    const Base* base
    const Branch* branches
    bint vectorized, rooted
    bint approximate  # whether a rough distance will do
    double prune
    int64_t max_visits
    Probe* probes
    Mesh* meshes
    double* rest  # per level, a lower bound on that level and those after it
    int32_t left_out_row
    # The state of one search:
    int first_level
    bint rough  # whether some distances have a quick estimate
    double slack  # that estimate's greatest error
    int32_t k, n_nearest, seen_low, seen_high
    double* nearest  # the least distinct distances so far
    double bound  # no neighbour is further
    double reach  # `bound` as a plain sum over the levels
    double scale, scaled_for
    int64_t visits
    Buffer pending, found
    uint32_t kept[BATCH]
    uint32_t ranked[BATCH]


cdef inline int32_t live_count(const Search* search, int32_t row) noexcept nogil:
    return search.base.counts[row] - (row == search.left_out_row)


cdef inline RowRange descend(const Search* search, RowRange span, int depth, int32_t enough) noexcept nogil:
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


cdef inline int measure(Search* search, int32_t row) except -1 nogil:
    cdef const Base* base = search.base
    cdef double distance
    cdef int32_t place, i
    search.visits += 1
    if base.features[0].metric >= COSINE:
        distance = angular_distance(search, row)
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
    reserve(&search.found, 1, sizeof(Neighbor))
    (<Neighbor*>search.found.data)[search.found.size] = Neighbor(row, 0, live_count(search, row), distance, 0)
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


cdef inline void scale_meshes(Search* search, double reach) noexcept nogil:
    """Round the bounds down to bytes, as finely as a sum of `reach` allows."""
    cdef int n_levels = search.base.n_levels, level, lane
    cdef double scale = min(max(250.0, 12.0 * (n_levels - search.first_level)), 6e4) / max(reach, 1e-100)
    cdef uint16_t factor
    cdef const uint16_t* bounds
    cdef Mesh* mesh
    cdef const Probe* probe
    search.scale, search.scaled_for = scale, reach
    for level in range(search.first_level, n_levels):
        mesh, probe = &search.meshes[level], &search.probes[level]
        mesh.graded = search.base.features[level].n_codes * probe.graded
        if probe.graded:
            bounds, factor = probe.bounds, <uint16_t>min(probe.unit * scale * 65536, 32767.0)
            for lane in range((mesh.graded + LANE - 1) // LANE):
                scale_costs(bounds + lane * LANE, factor, mesh.costs + lane * LANE)
        else:
            memset(mesh.costs, probe.code, BLOCK)
            memset(mesh.costs + BLOCK, <int>min(probe.mismatch * scale, 255.0), BLOCK)


cdef inline void fetch_profiles(const Search* search, int32_t row) noexcept nogil:
    """Ask for what measuring a row will read: waiting for memory is most of its cost."""
    cdef const Feature* feature
    cdef const int16_t* profile
    cdef int level
    for level in range(search.first_level, search.base.n_levels):
        if search.probes[level].method == BY_SHARES:
            feature = &search.base.features[level]
            profile = feature.profiles + <Py_ssize_t>cell(search.base, row, level) * feature.profile_width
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
    """Measure those rows that pass the sieve; the levels before `level` cost at least `bound`."""
    cdef const Base* base = search.base
    cdef const uint32_t* kept
    cdef Py_ssize_t row_bytes = base.n_levels * (4 if base.wide else 2)
    cdef int32_t end, row
    cdef int count, limit, fetched, i
    while low < high and bound <= search.reach and search.visits < search.max_visits:
        end = min(<int64_t>high, <int64_t>low - low % BLOCK + BATCH)
        if search.reach < 0.6 * search.scaled_for or search.scaled_for < search.reach < INFINITY:
            scale_meshes(search, search.reach)
        limit = score_limit(search, bound)
        if search.vectorized:
            count = sift_avx2(base.blocks, search.meshes, level, base.n_levels, low, end, limit, search.kept)
        else:
            count = sift_portably(base.blocks, search.meshes, level, base.n_levels, low, end, limit,
                                  search.kept)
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
    cdef double left = (<const Neighbor*>a).distance, right = (<const Neighbor*>b).distance
    return (left > right) - (left < right)


cdef inline void form_shells(Search* search) noexcept nogil:
    """Keep the rows of the k nearest shells, in order, each at the least distance in its shell."""
    cdef Neighbor* found = <Neighbor*>search.found.data
    cdef Neighbor neighbor
    cdef Py_ssize_t size = 0, i, j
    for i in range(search.found.size):
        found[size] = found[i]
        size += found[i].distance <= search.bound
    if size > 128 and search.n_nearest > 1:
        qsort(found, size, sizeof(Neighbor), by_distance)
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


cdef inline int find_neighbors(Search* search, RowRange span, int32_t position, int32_t k) except -1 nogil:
    """Search a span on its remaining levels, starting with the rows around `position`."""
    cdef double total_weight = 1e-300
    cdef int64_t margin = min(BLOCK if k == 1 else BLOCK + 2 * <int64_t>k, BATCH // 4)
    cdef int level
    search.first_level, search.k, search.rough = span.level, k, False
    search.n_nearest = search.found.size = search.visits = search.seen_low = search.seen_high = 0
    search.bound = search.reach = INFINITY
    search.slack = 0
    for level in range(search.base.n_levels - 1, span.level - 1, -1):
        search.rest[level] = search.rest[level + 1] + search.probes[level].least
        if search.probes[level].method == BY_SHARES:
            search.rough = True
            search.slack += search.probes[level].mismatch * search.base.features[level].rounding / ONE
        total_weight += search.probes[level].mismatch
    scale_meshes(search, total_weight * 0.6)

    cdef int32_t low = max(span.low, (position - margin + BLOCK // 2) & -BLOCK)
    cdef int32_t high = min(span.high, (position + margin + BLOCK // 2) & -BLOCK)
    scan(search, low, high, span.level, 0)
    search.seen_low, search.seen_high = low, high
    if span.branch >= 0:
        explore(search, span.branch, span.level)
    else:
        scan(search, span.low, low, span.level, 0)
        scan(search, high, span.high, span.level, 0)
    form_shells(search)
    return 0
