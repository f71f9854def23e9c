#include "sparse/fields.h"

#include <string.h>

enum { PATTERN_PROBES = 32, LARGEST_BLOCK = 6 };

/* Unknown i is field (i / stride) % size of its vertex. */
typedef struct numbering {
    int32_t size, stride;
} numbering;

static int32_t field_of(numbering l, int32_t i)
{
    return i / l.stride % l.size;
}

/* The first unknown of i's vertex. */
static int32_t vertex_of(numbering l, int32_t i)
{
    return i - field_of(l, i) * l.stride;
}

static bool has_entry(const nc_csr *a, int32_t i, int32_t j)
{
    return nc_csr_at(a, i, j) != 0;
}

/* Whether row i couples fields, and meets nearly the same vertices as the vertex's next row.
 * Stored zeros may have been left out, so a few differences are allowed. */
static bool row_fits(const nc_csr *a, numbering l, int32_t i)
{
    const int32_t mine = field_of(l, i);
    const int32_t sibling = vertex_of(l, i) + (mine + 1) % l.size * l.stride;
    const int64_t length = a->start[i + 1] - a->start[i];
    int64_t shared = 0, across = 0;
    for (int64_t p = a->start[i]; p < a->start[i + 1] && length <= NC_LONGEST_SAMPLED; p++) {
        bool met = a->value[p] == 0;
        for (int32_t c = 0; c < l.size && !met; c++)
            met = has_entry(a, sibling, vertex_of(l, a->index[p]) + c * l.stride);
        shared += met;
        across += field_of(l, a->index[p]) != mine;
    }
    return 20 * shared >= 19 * length && 3 * across >= length && length > 3 * (int64_t)l.size;
}

enum { MOST_MISSES = PATTERN_PROBES / 8 };

static int count_misses(const nc_csr *a, numbering l)
{
    int misses = 0;
    for (int k = 0; k < PATTERN_PROBES && misses <= MOST_MISSES; k++)
        misses += !row_fits(a, l, nc_sampled_row(a->n, k));
    return misses;
}

static bool same_pattern(const nc_csr *a, int32_t i, int32_t j)
{
    const int64_t length = a->start[i + 1] - a->start[i];
    return length == a->start[j + 1] - a->start[j] &&
           !memcmp(a->index + a->start[i], a->index + a->start[j],
                   (size_t)length * sizeof(int32_t));
}

/* The end of the run of equal rows that goes on from row i. */
static int32_t run_end(const nc_csr *a, int32_t i)
{
    int32_t end = i + 1;
    while (end < a->n && end - i <= LARGEST_BLOCK && same_pattern(a, i, end))
        end++;
    return end;
}

int nc_usual_run(const nc_csr *a)
{
    int votes[LARGEST_BLOCK + 2] = {0};
    for (int k = 0; k < PATTERN_PROBES; k++) {
        const int32_t first = run_end(a, nc_sampled_row(a->n, k));
        if (first < a->n)
            votes[run_end(a, first) - first]++;
    }
    for (int size = 2; size <= LARGEST_BLOCK; size++)
        if (2 * votes[size] > PATTERN_PROBES)
            return size;
    return 1;
}

/* Vertices that lost constrained rows leave short runs. Such a row joins the field that
 * pulls on it hardest. */
static void label_runs(const nc_csr *a, int size, uint8_t *field)
{
    const uint8_t unknown = (uint8_t)size;
    for (int32_t first = 0, end; first < a->n; first = end) {
        end = run_end(a, first);
        end = NC_MIN(end, first + size);
        for (int32_t i = first; i < end; i++)
            field[i] = end - first == size ? (uint8_t)(i - first) : unknown;
    }
    for (int32_t i = 0; i < a->n; i++) {
        if (field[i] != unknown)
            continue;
        double pull[LARGEST_BLOCK + 1] = {0};
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
            pull[field[a->index[p]]] -= a->value[p];
        field[i] = 0;
        for (int c = 1; c < size; c++)
            if (pull[c] > pull[field[i]])
                field[i] = (uint8_t)c;
    }
}

/* The numbering with the fewest misses, and among those the largest blocks. */
static numbering detect_numbering(const nc_csr *a, int block_size)
{
    numbering best = {NC_MAX(block_size, 1), 1};
    int fewest = MOST_MISSES + 1;
    for (int32_t size = block_size ? block_size : LARGEST_BLOCK; size >= NC_MAX(block_size, 2);
         size--)
        for (int by_field = 0; by_field < 2 && fewest > 0 && a->n % size == 0; by_field++) {
            const numbering l = {size, by_field ? a->n / size : 1};
            const int misses = count_misses(a, l);
            best = misses < fewest ? l : best;
            fewest = NC_MIN(fewest, misses);
        }
    return best;
}

nestchol_status nc_find_fields(const nc_csr *a, int count, nc_arena *arena, nc_fields *fields)
{
    const numbering l = detect_numbering(a, count);
    *fields = (nc_fields){.count = l.size > 1 || count ? l.size : nc_usual_run(a)};
    if (fields->count == 1)
        return NESTCHOL_OK;
    fields->of = NC_NEW(arena, uint8_t, a->n);
    NC_CHECK(arena);
    if (l.size == 1)
        label_runs(a, fields->count, fields->of);
    for (int32_t i = 0; l.size > 1 && i < a->n; i++)
        fields->of[i] = (uint8_t)field_of(l, i);
    return NESTCHOL_OK;
}

nestchol_status nc_interleave_fields(int32_t n, const int32_t *row, int count, nc_arena *arena,
                                     nc_fields *fields)
{
    *fields = (nc_fields){count, count > 1 ? NC_NEW(arena, uint8_t, n) : NULL};
    NC_CHECK(arena);
    for (int32_t i = 0; fields->of && i < n; i++)
        fields->of[i] = (uint8_t)(row[i] % count);
    return NESTCHOL_OK;
}
