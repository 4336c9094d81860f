"""Add up one-byte lower bounds on the distances of many rows at once, to rule most of them out."""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset
from mbsp.kernels.knn._metrics cimport Probe
from mbsp.kernels.knn.base cimport BLOCK, GROUPS, Base

cdef enum:
    LANE = 16  # costs that AVX2 looks up at once

cdef extern from *:
    """
    #if defined(__GNUC__) && defined(__x86_64__)
    #include <immintrin.h>
    #define has_avx2() __builtin_cpu_supports("avx2")
    #define has_avx512() (__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bw"))
    #define LOAD(p) _mm256_loadu_si256((const __m256i*)(p))
    #define LOOK_UP(p, codes) \\
        _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i*)(p))), codes)

    __attribute__((target("avx2")))
    static int filter_avx2(const uint8_t* blocks, const Costs* levels, int first_level, int n_levels,
                           int32_t low, int32_t high, int limit, uint32_t* kept) {
        const __m256i zero = _mm256_setzero_si256(), limits = _mm256_set1_epi16((short)limit);
        int count = 0;
        for (int32_t start = low & ~31; start < high; start += 32) {
            const uint8_t* block = blocks + (size_t)start * n_levels;
            __m256i left = zero, right = zero;
            uint32_t passed = ~0u;
            for (int level = first_level; level < n_levels && passed;) {
                int end = level + 12 < n_levels ? level + 8 : n_levels;
                __m256i sum = zero;
                for (; level < end; level++) {
                    const uint8_t* costs = levels[level].bytes;
                    __m256i codes = LOAD(block + 32 * level), cost;
                    if (!levels[level].graded) {
                        cost = _mm256_andnot_si256(_mm256_cmpeq_epi8(codes, LOAD(costs)), LOAD(costs + 32));
                    } else if (levels[level].graded <= 16) {
                        cost = LOOK_UP(costs, codes);
                    } else {
                        __m256i bit4 = _mm256_slli_epi16(codes, 3);
                        cost = _mm256_blendv_epi8(
                            _mm256_blendv_epi8(LOOK_UP(costs, codes), LOOK_UP(costs + 16, codes), bit4),
                            _mm256_blendv_epi8(LOOK_UP(costs + 32, codes), LOOK_UP(costs + 48, codes), bit4),
                            _mm256_slli_epi16(codes, 2));
                    }
                    sum = _mm256_adds_epu8(sum, cost);
                }
                left = _mm256_adds_epu16(left, _mm256_unpacklo_epi8(sum, zero));
                right = _mm256_adds_epu16(right, _mm256_unpackhi_epi8(sum, zero));
                passed = (uint32_t)_mm256_movemask_epi8(_mm256_packs_epi16(
                    _mm256_cmpeq_epi16(_mm256_subs_epu16(left, limits), zero),
                    _mm256_cmpeq_epi16(_mm256_subs_epu16(right, limits), zero)));
            }
            if (start < low) passed &= ~0u << (low - start);
            if (high - start < 32) passed &= ~(~0u << (high - start));
            if (!passed) continue;
            uint16_t scores[32];
            _mm256_storeu_si256((__m256i*)scores, _mm256_permute2x128_si256(left, right, 0x20));
            _mm256_storeu_si256((__m256i*)(scores + 16), _mm256_permute2x128_si256(left, right, 0x31));
            for (; passed; passed &= passed - 1) {
                int lane = __builtin_ctz(passed);
                kept[count++] = (uint32_t)scores[lane] << 16 | (uint32_t)(start + lane - low);
            }
        }
        return count;
    }

    #define WITH_AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi,popcnt")))
    #define EACH_QUARTER for (int i = 0; i < 4; i++)

    WITH_AVX512
    static int score_avx512(const uint8_t* tiles, const Costs* levels, int n_levels, int32_t n_rows,
                            int wanted, uint8_t* scores) {
        __m512i least = _mm512_set1_epi8(-1);
        for (int32_t start = 0; start < n_rows; start += 256) {
            __m512i sums[4];
            EACH_QUARTER sums[i] = _mm512_setzero_si512();
            for (int level = 0; level < n_levels; level++, tiles += 256) {
                const __m512i* codes = (const __m512i*)tiles;
                if (levels[level].graded) {
                    __m512i costs = _mm512_loadu_si512(levels[level].bytes);
                    EACH_QUARTER
                        sums[i] = _mm512_adds_epu8(sums[i], _mm512_permutexvar_epi8(codes[i], costs));
                } else {
                    __m512i own = _mm512_broadcast_i64x4(LOAD(levels[level].bytes));
                    __m512i cost = _mm512_broadcast_i64x4(LOAD(levels[level].bytes + 32));
                    EACH_QUARTER sums[i] = _mm512_mask_adds_epu8(
                        sums[i], _mm512_cmpneq_epi8_mask(own, codes[i]), sums[i], cost);
                }
            }
            EACH_QUARTER {
                least = _mm512_min_epu8(least, sums[i]);
                _mm512_storeu_si512(scores + start + 64 * i, sums[i]);
            }
        }
        int score = 0;
        for (int bit = 128; bit; bit >>= 1) {
            uint64_t below = _mm512_cmplt_epu8_mask(least, _mm512_set1_epi8((char)(score + bit)));
            score += bit & -(__builtin_popcountll(below) < wanted);
        }
        return score;
    }

    /* A branch for each 64 rows would be guessed wrong too often, so their masks are listed first. */
    WITH_AVX512
    static int collect_avx512(const uint8_t* scores, int32_t n_rows, int low, int high, uint32_t* rows) {
        const __m512i lows = _mm512_set1_epi8((char)low), width = _mm512_set1_epi8((char)(high - low));
        uint64_t masks[65];
        int32_t starts[65], start = 0;
        int count = 0;
        while (start < n_rows) {
            int n_masks = 0;
            for (; start < n_rows && n_masks < 64; start += 64) {
                __m512i above = _mm512_sub_epi8(_mm512_loadu_si512(scores + start), lows);
                uint64_t mask = _mm512_cmple_epu8_mask(above, width);
                masks[n_masks] = mask;
                starts[n_masks] = start;
                n_masks += mask != 0;
            }
            for (int i = 0; i < n_masks; i++)
                for (uint64_t mask = masks[i]; mask; mask &= mask - 1)
                    rows[count++] = starts[i] + __builtin_ctzll(mask);
        }
        while (count && rows[count - 1] >= (uint32_t)n_rows) count--;
        return count;
    }

    static inline void scale_lane(const uint16_t* bounds, uint16_t factor, uint8_t* costs) {
        const __m128i factors = _mm_set1_epi16((short)factor), *from = (const __m128i*)bounds;
        _mm_storeu_si128((__m128i*)costs, _mm_packus_epi16(_mm_mulhi_epu16(_mm_loadu_si128(from), factors),
            _mm_mulhi_epu16(_mm_loadu_si128(from + 1), factors)));
    }
    #else
    static inline void scale_lane(const uint16_t* bounds, uint16_t factor, uint8_t* costs) {
        for (int i = 0; i < 16; i++) {
            uint32_t cost = (uint32_t)bounds[i] * factor >> 16;
            costs[i] = cost < 255 ? cost : 255;
        }
    }
    #define has_avx2() 0
    #define has_avx512() 0
    #define filter_avx2(...) 0
    #define score_avx512(...) 0
    #define collect_avx512(...) 0
    #endif
    """
    bint has_avx2() noexcept nogil
    bint has_avx512() noexcept nogil
    void scale_lane(const uint16_t* bounds, uint16_t factor, uint8_t* costs) noexcept nogil
    int filter_avx2(const uint8_t* blocks, const Costs* levels, int first_level, int n_levels,
                    int32_t low, int32_t high, int limit, uint32_t* kept) noexcept nogil
    int score_avx512(const uint8_t* tiles, const Costs* levels, int n_levels, int32_t n_rows, int wanted,
                     uint8_t* scores) noexcept nogil
    int collect_avx512(const uint8_t* scores, int32_t n_rows, int low, int high,
                       uint32_t* rows) noexcept nogil


cdef Vectors best_vectors() noexcept nogil:
    if not has_avx2():
        return PORTABLE
    return AVX512 if has_avx512() else AVX2


cdef void fill_costs(const Base* base, const Probe* probes, int first_level, double scale,
                     Costs* levels) noexcept nogil:
    """Round the probes' bounds, times `scale`, down to bytes."""
    cdef const Probe* probe
    cdef uint8_t* costs
    cdef uint16_t factor
    cdef int level, lane
    for level in range(first_level, base.n_levels):
        probe, costs = &probes[level], levels[level].bytes
        levels[level].graded = base.features[level].n_codes * probe.graded
        if probe.graded:
            factor = <uint16_t>min(probe.unit * scale * 65536, 32767.0)
            for lane in range(GROUPS // LANE):
                scale_lane(probe.bounds + lane * LANE, factor, costs + lane * LANE)
        else:
            memset(costs, probe.code, BLOCK)
            memset(costs + BLOCK, <int>min(probe.mismatch * scale, 255.0), BLOCK)


cdef inline int filter_portably(const uint8_t* blocks, const Costs* levels, int first_level, int n_levels,
                                int32_t low, int32_t high, int limit, uint32_t* kept) noexcept nogil:
    cdef uint32_t scores[BLOCK]
    cdef const uint8_t* codes
    cdef const uint8_t* costs
    cdef uint8_t code, cost
    cdef int32_t start = low - low % BLOCK, row
    cdef int level, lane, count = 0
    while start < high:
        for lane in range(BLOCK):
            scores[lane] = 0
        for level in range(first_level, n_levels):
            codes = blocks + <size_t>start * n_levels + BLOCK * level
            costs = <const uint8_t*>&levels[level]
            if levels[level].graded:
                for lane in range(BLOCK):
                    scores[lane] += costs[codes[lane] & (GROUPS - 1)]
            else:
                code, cost = costs[0], costs[BLOCK]
                for lane in range(BLOCK):
                    scores[lane] += cost if codes[lane] != code else 0
        for row in range(max(start, low), min(start + BLOCK, high)):
            scores[row - start] = min(scores[row - start], <uint32_t>0xFFFF)
            if scores[row - start] <= <uint32_t>limit:
                kept[count] = scores[row - start] << 16 | <uint32_t>(row - low)
                count += 1
        start += BLOCK
    return count


cdef int filter_rows(Vectors vectors, const Base* base, const Costs* levels, int first_level, int32_t low,
                     int32_t high, int limit, uint32_t* kept) noexcept nogil:
    """Write `score << 16 | row - low` for each row whose score is within the limit; return how many."""
    if vectors == PORTABLE:
        return filter_portably(base.blocks, levels, first_level, base.n_levels, low, high, limit, kept)
    return filter_avx2(base.blocks, levels, first_level, base.n_levels, low, high, limit, kept)


cdef int score_all(const Base* base, const Costs* levels, int wanted, uint8_t* scores) noexcept nogil:
    """Score every row of a base with tiles. Return a score within which about `wanted` rows lie."""
    return score_avx512(base.tiles, levels, base.n_levels, base.n_rows, min(wanted, 64), scores)


cdef int rows_within(const uint8_t* scores, int32_t n_rows, int low, int high, uint32_t* rows) noexcept nogil:
    """List the rows that `score_all` scored from `low` to `high`; return how many."""
    return collect_avx512(scores, n_rows, low, high, rows)
