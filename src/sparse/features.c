#include "sparse/features.h"

enum { MOST_SAMPLED = 512, SAMPLED_FOR_TIES = 32 };

/* Sums over a sample of the first `rows` rows. */
enum { PROBED, POSITIVE, DEFICIT, BALANCED, TIED, MEASURES };

static void measure_row(const nc_csr *a, const nc_model *model, int32_t i, double sums[MEASURES])
{
    const double diagonal = nc_csr_at(a, i, i) * nc_model_scale(a, model, 1, i);
    sums[PROBED]++;
    if (diagonal <= 0 || a->start[i + 1] - a->start[i] > NC_LONGEST_SAMPLED)
        return;
    double push = 0, pull = 0, across = 0;
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
        const int32_t j = a->index[p];
        const double v = j == i ? 0 : a->value[p] * nc_model_scale(a, model, 1, j) / diagonal;
        if (model->fields.of && model->fields.of[j] != model->fields.of[i])
            across += v;
        else if (v > 0)
            push += v;
        else
            pull -= v;
    }
    const double sum = 1 - pull + push, own = nc_csr_at(a, i, i);
    bool tied = false;
    for (int64_t p = a->start[i]; p < a->start[i + 1] && !tied && sums[PROBED] <= SAMPLED_FOR_TIES;
         p++)
        tied = a->index[p] != i && fabs(a->value[p]) > 0.8 * own &&
               a->value[p] / own * a->value[p] > 0.64 * nc_csr_at(a, a->index[p], a->index[p]);
    sums[TIED] += tied;
    sums[POSITIVE] += NC_MIN(push, 1);
    sums[DEFICIT] += NC_MIN(NC_MAX(-sum, 0), 1);
    sums[BALANCED] += fabs(sum) < 0.01 || fabs(sum + across) < 0.01;
}

static nestchol_status measure(const nc_csr *a, int32_t rows, nc_reducer *reducer,
                               nc_features *features)
{
    double sums[MEASURES] = {0};
    for (int k = 0; rows > 0 && k < NC_MIN(rows / 128 + 24, MOST_SAMPLED); k++)
        measure_row(a, &features->model, nc_sampled_row(rows, k), sums);
    NC_TRY(nc_reduce(reducer, NC_SUM, sums, MEASURES));
    const double probed = NC_MAX(sums[PROBED], 1);
    features->positive = sums[POSITIVE] / probed;
    features->deficit = sums[DEFICIT] / probed;
    features->balanced = sums[BALANCED] / probed;
    features->tied = sums[TIED] / NC_MIN(probed, SAMPLED_FOR_TIES);
    return NESTCHOL_OK;
}

static nestchol_status choose_scale(const nc_csr *a, int32_t rows, nc_reducer *reducer,
                                    nc_features *features)
{
    NC_TRY(measure(a, rows, reducer, features));
    if (features->deficit <= 1e-3)
        return NESTCHOL_OK;
    nc_features scaled = *features;
    scaled.model.unit_diagonal = true;
    NC_TRY(measure(a, rows, reducer, &scaled));
    if (scaled.deficit < features->deficit / 2)
        *features = scaled;
    return NESTCHOL_OK;
}

/* In a mesh, the rim of a large ball is at most about as big as the ball. Hubs are not followed,
 * since they cost a separator only themselves. */
static nestchol_status test_growth(const nc_csr *a, nc_arena *arena, bool *expander)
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
        queue[0] = nc_sampled_row(a->n, k);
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
    *expander = votes == 3;
    nc_arena_rewind(arena, mark);
    return NESTCHOL_OK;
}

nestchol_status nc_find_features(const nc_csr *a, int block_size, nc_arena *arena,
                                 nc_features *features)
{
    nc_fields *fields = &features->model.fields;
    *features = (nc_features){.model.fields.count = 1};
    if (a->n == 0)
        return NESTCHOL_OK;
    NC_TRY(test_growth(a, arena, &features->expander));
    NC_TRY(measure(a, a->n, NULL, features));
    if (block_size || features->positive > 1e-3) /* or else it is a scalar problem already */
        NC_TRY(nc_find_fields(a, block_size, arena, fields));
    return fields->of || features->deficit > 0 ? choose_scale(a, a->n, NULL, features)
                                               : NESTCHOL_OK;
}

nestchol_status nc_find_shared_features(const nc_csr *a, int32_t rows, nc_fields fields,
                                        nc_reducer *reducer, nc_features *features)
{
    *features = (nc_features){.model.fields = fields};
    return choose_scale(a, rows, reducer, features);
}
