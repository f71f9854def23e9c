#include "sparse/model.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"

enum { PATTERN_PROBES = 64, ROW_PROBES = 512, LARGEST_BLOCK = 6, LONGEST_PROBE = 4096 };

/* Unknown i is component (i / stride) % size of its vertex. */
typedef struct layout {
    int32_t size, stride;
} layout;

static int32_t probe_row(const nc_csr *a, int k)
{
    return (int32_t)(nc_uniform(0, (uint64_t)k) * a->n);
}

static int32_t component_of(layout l, int32_t i)
{
    return i / l.stride % l.size;
}

/* The first unknown of i's vertex. */
static int32_t vertex_of(layout l, int32_t i)
{
    return i - component_of(l, i) * l.stride;
}

static bool has_entry(const nc_csr *a, int32_t i, int32_t j)
{
    return nc_csr_at(a, i, j) != 0;
}

/* Whether row i couples components, and meets nearly the same vertices as the vertex's next row.
 * Stored zeros may have been left out, so a few differences are allowed. */
static bool row_fits(const nc_csr *a, layout l, int32_t i)
{
    const int32_t mine = component_of(l, i);
    const int32_t sibling = vertex_of(l, i) + (mine + 1) % l.size * l.stride;
    const int64_t length = a->start[i + 1] - a->start[i];
    int64_t shared = 0, across = 0;
    for (int64_t p = a->start[i]; p < a->start[i + 1] && length <= LONGEST_PROBE; p++) {
        bool met = a->value[p] == 0;
        for (int32_t c = 0; c < l.size && !met; c++)
            met = has_entry(a, sibling, vertex_of(l, a->index[p]) + c * l.stride);
        shared += met;
        across += component_of(l, a->index[p]) != mine;
    }
    return 20 * shared >= 19 * length && 3 * across >= length && length > 3 * (int64_t)l.size;
}

static bool layout_fits(const nc_csr *a, layout l)
{
    int misses = 0;
    for (int k = 0; k < PATTERN_PROBES && misses <= PATTERN_PROBES / 8; k++)
        misses += !row_fits(a, l, probe_row(a, k));
    return misses <= PATTERN_PROBES / 8;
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

/* The length of most runs of equal rows, or 1 if there is no clear winner. */
static int usual_run(const nc_csr *a)
{
    int votes[LARGEST_BLOCK + 2] = {0};
    for (int k = 0; k < PATTERN_PROBES; k++) {
        const int32_t first = run_end(a, probe_row(a, k));
        if (first < a->n)
            votes[run_end(a, first) - first]++;
    }
    for (int size = 2; size <= LARGEST_BLOCK; size++)
        if (2 * votes[size] > PATTERN_PROBES)
            return size;
    return 1;
}

/* Vertices that lost constrained rows leave short runs. Such a row joins the component that
 * pulls on it hardest. */
static void label_runs(const nc_csr *a, int size, uint8_t *component)
{
    const uint8_t unknown = (uint8_t)size;
    for (int32_t first = 0, end; first < a->n; first = end) {
        end = run_end(a, first);
        end = NC_MIN(end, first + size);
        for (int32_t i = first; i < end; i++)
            component[i] = end - first == size ? (uint8_t)(i - first) : unknown;
    }
    for (int32_t i = 0; i < a->n; i++) {
        if (component[i] != unknown)
            continue;
        double pull[LARGEST_BLOCK + 1] = {0};
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
            pull[component[a->index[p]]] -= a->value[p];
        component[i] = 0;
        for (int c = 1; c < size; c++)
            if (pull[c] > pull[component[i]])
                component[i] = (uint8_t)c;
    }
}

static layout detect_layout(const nc_csr *a, int block_size)
{
    for (int32_t size = block_size ? block_size : LARGEST_BLOCK; size > 1; size--) {
        const layout interleaved = {size, 1}, by_component = {size, a->n / size};
        if (a->n % size == 0 && layout_fits(a, interleaved))
            return interleaved;
        if (a->n % size == 0 && layout_fits(a, by_component))
            return by_component;
        if (block_size)
            return interleaved;
    }
    return (layout){1, 1};
}

static nestchol_status find_components(const nc_csr *a, int block_size, nc_arena *arena,
                                       nc_model *model)
{
    const layout l = detect_layout(a, block_size);
    model->block_size = l.size > 1 || block_size ? l.size : usual_run(a);
    if (model->block_size == 1)
        return NESTCHOL_OK;
    model->component = NC_NEW(arena, uint8_t, a->n);
    NC_CHECK(arena);
    if (l.size == 1)
        label_runs(a, model->block_size, model->component);
    for (int32_t i = 0; l.size > 1 && i < a->n; i++)
        model->component[i] = (uint8_t)component_of(l, i);
    return NESTCHOL_OK;
}

static double scale_of(const nc_csr *a, const nc_model *model, int32_t i)
{
    const double diagonal = model->unit_diagonal ? nc_csr_at(a, i, i) : 1;
    return diagonal > 0 ? 1 / sqrt(diagonal) : 1;
}

static void measure(const nc_csr *a, nc_model *model)
{
    const int probes = NC_MIN(a->n / 16 + 16, ROW_PROBES);
    model->repulsion = model->deficit = model->surplus = 0;
    for (int k = 0; k < probes; k++) {
        const int32_t i = probe_row(a, k);
        const double diagonal = nc_csr_at(a, i, i) * scale_of(a, model, i);
        if (diagonal <= 0 || a->start[i + 1] - a->start[i] > LONGEST_PROBE)
            continue;
        double push = 0, pull = 0, across = 0;
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
            const int32_t j = a->index[p];
            const double v = j == i ? 0 : a->value[p] * scale_of(a, model, j) / diagonal;
            if (model->component && model->component[j] != model->component[i])
                across += fabs(v);
            else if (v > 0)
                push += v;
            else
                pull -= v;
        }
        model->repulsion += fmin(push, 1) / probes;
        model->deficit += fmin(fmax(pull - push - 1, 0), 1) / probes;
        model->surplus += fmax(1 - pull - push - across, 0) / probes;
    }
}

nestchol_status nc_fit_model(const nc_csr *a, int block_size, nc_arena *arena, nc_model *model)
{
    *model = (nc_model){.block_size = 1};
    if (a->n == 0)
        return NESTCHOL_OK;
    NC_TRY(find_components(a, block_size, arena, model));
    measure(a, model);
    if (model->deficit > 1e-3) {
        nc_model scaled = *model;
        scaled.unit_diagonal = true;
        measure(a, &scaled);
        if (scaled.deficit < model->deficit / 2)
            *model = scaled;
    }
    return NESTCHOL_OK;
}
