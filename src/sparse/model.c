#include "sparse/model.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"

enum { PATTERN_PROBES = 32, ROW_PROBES = 512, LARGEST_BLOCK = 6, LONGEST_PROBE = 4096 };

/* Unknown i is component (i / stride) % size of its vertex. */
typedef struct layout {
    int32_t size, stride;
} layout;

static int32_t probe_row(int32_t rows, int k)
{
    return (int32_t)(nc_uniform(0, (uint64_t)k) * rows);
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

enum { MOST_MISSES = PATTERN_PROBES / 8 };

static int count_misses(const nc_csr *a, layout l)
{
    int misses = 0;
    for (int k = 0; k < PATTERN_PROBES && misses <= MOST_MISSES; k++)
        misses += !row_fits(a, l, probe_row(a->n, k));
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
        const int32_t first = run_end(a, probe_row(a->n, k));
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

/* The layout with the fewest misses, and among those the largest blocks. */
static layout detect_layout(const nc_csr *a, int block_size)
{
    layout best = {NC_MAX(block_size, 1), 1};
    int fewest = MOST_MISSES + 1;
    for (int32_t size = block_size ? block_size : LARGEST_BLOCK; size >= NC_MAX(block_size, 2);
         size--)
        for (int by_component = 0; by_component < 2 && fewest > 0 && a->n % size == 0;
             by_component++) {
            const layout l = {size, by_component ? a->n / size : 1};
            const int misses = count_misses(a, l);
            best = misses < fewest ? l : best;
            fewest = NC_MIN(fewest, misses);
        }
    return best;
}

static nestchol_status find_components(const nc_csr *a, int block_size, nc_arena *arena,
                                       nc_model *model)
{
    const layout l = detect_layout(a, block_size);
    model->block_size = l.size > 1 || block_size ? l.size : nc_usual_run(a);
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

static double scale_of(const nc_csr *a, const nc_model *model, double multiplier, int32_t i)
{
    return model->unit_diagonal ? nc_unit_scale(a, multiplier, i) : 1;
}

nc_row_sum nc_model_row_sum(const nc_csr *a, const nc_model *model, double multiplier, int32_t i)
{
    double sum = 0, size = 0;
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
        const int32_t j = a->index[p];
        double v = multiplier * a->value[p] * scale_of(a, model, multiplier, j);
        if (model->component)
            v *= model->component[j] == model->component[i];
        sum += v;
        size += fabs(v);
    }
    const double scale = scale_of(a, model, multiplier, i);
    return (nc_row_sum){scale * sum, scale * size * nc_sum_rounding(a->start[i + 1] - a->start[i])};
}

/* Sums over a sample of the first `rows` rows. */
enum { PROBED, REPULSION, DEFICIT, BALANCED, BOUND, MEASURES };

static void measure_row(const nc_csr *a, const nc_model *model, int32_t i, double sums[MEASURES])
{
    const double diagonal = nc_csr_at(a, i, i) * scale_of(a, model, 1, i);
    sums[PROBED]++;
    if (diagonal <= 0 || a->start[i + 1] - a->start[i] > LONGEST_PROBE)
        return;
    double push = 0, pull = 0, across = 0;
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
        const int32_t j = a->index[p];
        const double v = j == i ? 0 : a->value[p] * scale_of(a, model, 1, j) / diagonal;
        if (model->component && model->component[j] != model->component[i])
            across += v;
        else if (v > 0)
            push += v;
        else
            pull -= v;
    }
    const double sum = 1 - pull + push, own = nc_csr_at(a, i, i);
    bool bound = false;
    for (int64_t p = a->start[i]; p < a->start[i + 1] && !bound && sums[PROBED] <= PATTERN_PROBES;
         p++)
        bound = a->index[p] != i && fabs(a->value[p]) > 0.8 * own &&
                a->value[p] / own * a->value[p] > 0.64 * nc_csr_at(a, a->index[p], a->index[p]);
    sums[BOUND] += bound;
    sums[REPULSION] += NC_MIN(push, 1);
    sums[DEFICIT] += NC_MIN(NC_MAX(-sum, 0), 1);
    sums[BALANCED] += fabs(sum) < 0.01 || fabs(sum + across) < 0.01;
}

static nestchol_status measure(const nc_csr *a, int32_t rows, nc_peers *peers, nc_model *model)
{
    double sums[MEASURES] = {0};
    for (int k = 0; rows > 0 && k < NC_MIN(rows / 128 + 24, ROW_PROBES); k++)
        measure_row(a, model, probe_row(rows, k), sums);
    NC_TRY(nc_reduce(peers, NC_SUM, sums, MEASURES));
    const double probed = NC_MAX(sums[PROBED], 1);
    model->repulsion = sums[REPULSION] / probed;
    model->deficit = sums[DEFICIT] / probed;
    model->balanced = sums[BALANCED] / probed;
    model->bound = sums[BOUND] / NC_MIN(probed, PATTERN_PROBES);
    return NESTCHOL_OK;
}

static nestchol_status choose_scale(const nc_csr *a, int32_t rows, nc_peers *peers, nc_model *model)
{
    model->unit_diagonal = false;
    NC_TRY(measure(a, rows, peers, model));
    if (model->deficit <= 1e-3)
        return NESTCHOL_OK;
    nc_model scaled = *model;
    scaled.unit_diagonal = true;
    NC_TRY(measure(a, rows, peers, &scaled));
    if (scaled.deficit < model->deficit / 2)
        *model = scaled;
    return NESTCHOL_OK;
}

/* In a mesh, the rim of a large ball is at most about as big as the ball. Hubs are not followed,
 * since they cost a separator only themselves. */
static nestchol_status test_growth(const nc_csr *a, nc_arena *arena, nc_model *model)
{
    const int64_t ball = 64 * (a->start[a->n] / a->n + 1), most = 4 * ball,
                  hub = nc_hub_length(a->n, a->start[a->n]);
    if (2 * most > a->n)
        return NESTCHOL_OK;
    const nc_mark mark = nc_arena_mark(arena);
    uint8_t *seen = NC_ZEROS(arena, uint8_t, a->n / 8 + 1);
    int32_t *queue = NC_NEW(arena, int32_t, most + hub);
    NC_CHECK(arena);
    int votes = 0;
    for (int k = 0; k < 3 && votes == k; k++) {
        int64_t tail = 1;
        queue[0] = probe_row(a->n, k);
        for (int64_t head = 0; head < NC_MIN(tail, ball) && tail < most; head++) {
            const int64_t first = a->start[queue[head]], end = a->start[queue[head] + 1];
            for (int64_t p = first; p < end && end - first <= hub; p++) {
                const int32_t j = queue[tail] = a->index[p];
                tail += !(seen[j / 8] >> j % 8 & 1);
                seen[j / 8] |= (uint8_t)(1 << j % 8);
            }
        }
        for (int64_t t = 0; t < tail; t++)
            seen[queue[t] / 8] = 0;
        votes += tail >= most;
    }
    model->tangled = votes == 3;
    nc_arena_rewind(arena, mark);
    return NESTCHOL_OK;
}

nestchol_status nc_fit_model(const nc_csr *a, int block_size, nc_arena *arena, nc_model *model)
{
    *model = (nc_model){.block_size = 1};
    if (a->n == 0)
        return NESTCHOL_OK;
    NC_TRY(test_growth(a, arena, model));
    NC_TRY(measure(a, a->n, NULL, model));
    if (block_size || model->repulsion > 1e-3) /* or else it is a scalar problem already */
        NC_TRY(find_components(a, block_size, arena, model));
    return model->component || model->deficit > 0 ? choose_scale(a, a->n, NULL, model)
                                                  : NESTCHOL_OK;
}

nestchol_status nc_fit_shared_model(const nc_csr *a, nc_peers *peers, int block_size,
                                    nc_arena *arena, nc_model *model)
{
    *model = (nc_model){.block_size = block_size};
    model->component = block_size > 1 ? NC_NEW(arena, uint8_t, a->n) : NULL;
    NC_CHECK(arena);
    for (int32_t i = 0; model->component && i < a->n; i++)
        model->component[i] = (uint8_t)(peers->frame.global[i] % block_size);
    return choose_scale(a, peers->frame.interior, peers, model);
}
