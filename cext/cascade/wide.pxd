"""AVX-512 forms of the loops over a row's classes. They give the same bits as the portable ones."""

from libc.stdint cimport int8_t, int32_t, uint64_t


cdef extern from * nogil:
    """
    #if defined(__x86_64__) && defined(__GNUC__)
    #include <immintrin.h>
    #define WIDE __attribute__((target("avx512f"), unused)) static
    #define has_avx512() __builtin_cpu_supports("avx512f")
    #define EACH_VECTOR(n) for (int c = 0, used; c < n && (used = n - c < 16 ? (1 << (n - c)) - 1 : 0xFFFF); c += 16)
    #define INTS _mm512_set1_epi32
    #define FLOATS _mm512_set1_ps

    WIDE void add_dense_wide(int32_t* votes, int n, const int8_t* entries, const uint64_t* nodes, Py_ssize_t count) {
        for (Py_ssize_t i = 0; i < count; i++) {
            int32_t* tally = votes + (nodes[i] >> 32);
            const int8_t* row = entries + (nodes[i] & 0x1FFFFFF);
            for (int c = 0; c < n; c += 16) {
                __m512i more = _mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i*)(row + c)));
                _mm512_storeu_si512(tally + c, _mm512_add_epi32(_mm512_loadu_si512(tally + c), more));
            }
        }
    }

    WIDE void pool_wide(float* scores, int n, const int32_t* rows, int count, int32_t* votes, float carry,
                        const float* bias, float nats_per_vote) {
        for (int i = 0; i < count; i++, votes += (n + 15) & -16) {
            float* row = scores + (Py_ssize_t)rows[i] * n;
            EACH_VECTOR(n) {
                __m512 old = _mm512_maskz_loadu_ps(used, row + c) * FLOATS(carry);
                old += _mm512_maskz_loadu_ps(used, bias + c);
                _mm512_mask_storeu_ps(row + c, used,
                                      old + _mm512_cvtepi32_ps(_mm512_loadu_si512(votes + c)) * FLOATS(nats_per_vote));
                _mm512_storeu_si512(votes + c, INTS(0));
            }
        }
    }

    WIDE inline __m512i ranked_wide(__m512 scores, int c) {
        __m512i places = _mm512_sub_epi32(INTS(4095 - c), _mm512_setr_epi32(0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15));
        return _mm512_add_epi32(_mm512_slli_epi32(_mm512_cvttps_epi32(scores * FLOATS(256)), 12), places);
    }

    WIDE inline __m512i power_wide(__m512 exponent) {
        __m512 twos = exponent * FLOATS(1.442695) + FLOATS(127 + 18);
        __m512i whole = _mm512_cvttps_epi32(twos);
        twos -= _mm512_cvtepi32_ps(whole);
        twos = FLOATS(1) + twos * (FLOATS(0.6951) + twos * (FLOATS(0.2268) + twos * FLOATS(0.0781)));
        return _mm512_cvttps_epi32(_mm512_castsi512_ps(_mm512_slli_epi32(whole, 23)) * twos);
    }

    WIDE void find_leaders_wide(const float* scores, int n, const int32_t* rows, int count, int32_t* keys) {
        for (int i = 0; i < count; i++) {
            const float* row = scores + (Py_ssize_t)rows[i] * n;
            __m512i first = INTS(-0x7FFFFFFF);
            EACH_VECTOR(n)
                first = _mm512_mask_max_epi32(first, used, first, ranked_wide(_mm512_maskz_loadu_ps(used, row + c), c));
            keys[i] = _mm512_reduce_max_epi32(first);
        }
    }

    WIDE void weigh_rivals_wide(const float* scores, int n, const int32_t* rows, int count, const int32_t* best,
                                float floor, int32_t* keys, int32_t* totals) {
        for (int i = 0; i < count; i++) {
            const float* row = scores + (Py_ssize_t)rows[i] * n;
            __m512i runner = INTS(-0x7FFFFFFF), total = INTS(0);
            EACH_VECTOR(n) {
                int others = ~((best[i] >> 4 == c >> 4) << (best[i] & 15));
                __m512 gaps = _mm512_maskz_loadu_ps(used, row + c) - FLOATS(row[best[i]]);
                gaps = _mm512_mask_max_ps(FLOATS(floor), others, gaps, FLOATS(floor));
                runner = _mm512_mask_max_epi32(runner, used, runner, ranked_wide(gaps, c));
                total = _mm512_mask_add_epi32(total, used, total, power_wide(gaps));
            }
            keys[i] = _mm512_reduce_max_epi32(runner), totals[i] = _mm512_reduce_add_epi32(total);
        }
    }

    WIDE void normalize_wide(float* scores, int n, const int32_t* rows, int count, const int32_t* best, float floor,
                             const float* shifts) {
        for (int i = 0; i < count; i++) {
            float* row = scores + (Py_ssize_t)rows[i] * n;
            __m512 top = FLOATS(row[best[i]]);
            EACH_VECTOR(n) {
                __m512 gaps = _mm512_max_ps(_mm512_maskz_loadu_ps(used, row + c) - top, FLOATS(floor));
                _mm512_mask_storeu_ps(row + c, used, gaps + FLOATS(shifts[i]));
            }
        }
    }
    #else
    #define has_avx512() 0
    #define add_dense_wide(...)
    #define pool_wide(...)
    #define find_leaders_wide(...)
    #define weigh_rivals_wide(...)
    #define normalize_wide(...)
    #endif
    """
    bint has_avx512()
    void add_dense_wide(int32_t*, int, const int8_t*, const uint64_t*, Py_ssize_t)
    void pool_wide(float*, int, const int32_t*, int, int32_t*, float, const float*, float)
    void find_leaders_wide(const float*, int, const int32_t*, int, int32_t*)
    void weigh_rivals_wide(const float*, int, const int32_t*, int, const int32_t*, float, int32_t*, int32_t*)
    void normalize_wide(float*, int, const int32_t*, int, const int32_t*, float, const float*)
