"""Add up one-byte lower bounds for 32 rows at once, and keep the rows that may be near enough."""

from mbsp.kernels.knn.base cimport BLOCK, GROUPS
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

cdef enum:
    LANE = 16  # costs that one instruction looks up

cdef extern from *:
    """
    /* A cost for each of `graded` codes; or, if that is 0, 32 copies of the query's code and 32 of a
       mismatch's cost. */
    typedef struct { uint8_t costs[64]; int graded; int padding[7]; } Mesh;

    #if defined(__GNUC__) && defined(__x86_64__)
    #include <immintrin.h>
    #define has_avx2() __builtin_cpu_supports("avx2")
    #define LOAD(p) _mm256_loadu_si256((const __m256i*)(p))
    #define LOOK_UP(p, codes) \\
        _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i*)(p))), codes)

    __attribute__((target("avx2")))
    static int sift_avx2(const uint8_t* blocks, const Mesh* meshes, int first_level, int n_levels,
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
                    const uint8_t* costs = meshes[level].costs;
                    __m256i codes = LOAD(block + 32 * level), cost;
                    if (!meshes[level].graded) {
                        cost = _mm256_andnot_si256(_mm256_cmpeq_epi8(codes, LOAD(costs)), LOAD(costs + 32));
                    } else if (meshes[level].graded <= 16) {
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

    static inline void scale_costs(const uint16_t* bounds, uint16_t factor, uint8_t* costs) {
        const __m128i factors = _mm_set1_epi16((short)factor), *from = (const __m128i*)bounds;
        _mm_storeu_si128((__m128i*)costs, _mm_packus_epi16(_mm_mulhi_epu16(_mm_loadu_si128(from), factors),
            _mm_mulhi_epu16(_mm_loadu_si128(from + 1), factors)));
    }
    #else
    static inline void scale_costs(const uint16_t* bounds, uint16_t factor, uint8_t* costs) {
        for (int i = 0; i < 16; i++) {
            uint32_t cost = (uint32_t)bounds[i] * factor >> 16;
            costs[i] = cost < 255 ? cost : 255;
        }
    }
    #define has_avx2() 0
    #define sift_avx2(...) 0
    #endif

    #if defined(__GNUC__)
    /* Without the empty asm, GCC drops a loop that only prefetches. */
    #define prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
    #else
    #define prefetch(address)
    #endif
    """
    ctypedef struct Mesh:
        uint8_t costs[GROUPS]
        int graded

    bint has_avx2() noexcept nogil
    void scale_costs(const uint16_t* bounds, uint16_t factor, uint8_t* costs) noexcept nogil  # of a LANE
    void prefetch(const void* address) noexcept nogil
    int sift_avx2(const uint8_t* blocks, const Mesh* meshes, int first_level, int n_levels,
                  int32_t low, int32_t high, int limit, uint32_t* kept) noexcept nogil


cdef inline int sift_portably(const uint8_t* blocks, const Mesh* meshes, int first_level, int n_levels,
                              int32_t low, int32_t high, int limit, uint32_t* kept) noexcept nogil:
    """Write `score << 16 | row - low` for each row whose score is within the limit; return how many."""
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
            costs = <const uint8_t*>&meshes[level]
            if meshes[level].graded:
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
