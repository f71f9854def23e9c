#include "factor/levels.h"

#include "base/numbers.h"
#include "factor/assemble.h"
#include "factor/dense.h"

static const nc_fill_rule *fill_rule(const nc_factor_recipe *recipe)
{
    static const nc_fill_rule *const sample[] = {NC_ADDRESSES_OF(nc_sample_rule)};
    return recipe->rule == NC_SAMPLE ? sample[recipe->isa] : &nc_drop_rule;
}

static nestchol_status list_candidates(nc_elimination *e)
{
    const int32_t size = e->front.n;
    e->candidate = NC_NEW(e->scratch, int32_t, size);
    e->pivot = NC_NEW(e->scratch, int32_t, size);
    e->capacity = 3 * e->front.start[size] + size;
    NC_TRY(nc_rows_create(size, e->capacity, e->scratch, &e->columns));
    e->columns.n = 0;
    for (int32_t i = e->own + e->halo; i < size; i++)
        e->candidate[e->candidates++] = i;
    for (int32_t i = 0; i < e->own; i++)
        e->candidate[e->candidates++] = i;
    return NESTCHOL_OK;
}

static nestchol_status run_levels(nc_elimination *e, const nc_fill_rule *rule, nc_factor *factor)
{
    const int32_t few =
        e->halo / 16; /* so few would make thin levels, and hardly burden the parent */
    double kappa = e->recipe->kappa;
    while (e->candidates > 0 && !e->crowded && (e->candidates > few || factor->levels == 0)) {
        const int64_t offered = e->candidates, entries = e->columns.start[e->columns.n];
        NC_TRY(rule->level(e, kappa));
        nc_factor_add_level(factor, (nc_level){offered, offered - e->candidates,
                                               e->columns.start[e->columns.n] - entries, kappa});
        if (4 * (int64_t)e->candidates > 3 * offered)
            kappa *= 2;
    }
    return NESTCHOL_OK;
}

/* Factor a Schur complement that has no halo as the dense last level. */
static nestchol_status finish_densely(const nc_rows *schur, nc_arena *arena, nc_arena *scratch,
                                      nc_factor *factor)
{
    const int64_t n = schur->n;
    double *value = NC_ZEROS(arena, double, n *n);
    factor->panels = NC_NEW(arena, nc_panel, 1);
    NC_CHECK(arena);
    for (int64_t i = 0; i < n; i++) {
        value[i * n + i] = schur->diagonal[i];
        for (int64_t p = schur->start[i]; p < schur->start[i + 1]; p++)
            value[NC_MIN(i, schur->index[p]) * n + NC_MAX(i, schur->index[p])] = schur->value[p];
    }
    factor->panels[0] = (nc_panel){schur->n, schur->n, factor->passed, value};
    factor->panel_count = 1;
    factor->tallest_panel = schur->n;
    factor->passed_count = 0;
    nc_factor_add_level(factor, (nc_level){n, n, n * (n - 1) / 2, 0});
    return nc_dense_factor(value, n, schur->n, schur->n, scratch, &factor->null_pivots);
}

static nestchol_status hand_up(nc_elimination *e, const nc_fill_rule *rule, nc_arena *arena,
                               nc_factor *factor, nc_block *schur)
{
    const int32_t count = e->halo + e->candidates;
    int32_t *rest = NC_NEW(e->scratch, int32_t, count);
    int32_t *place = NC_NEW(e->scratch, int32_t, e->front.n);
    factor->passed_count = e->candidates;
    factor->passed = NC_COPY(arena, int32_t, e->candidates, e->candidate, e->candidates);
    NC_CHECK(e->scratch);
    NC_CHECK(arena);
    for (int32_t k = 0; k < count; k++) {
        rest[k] = k < e->halo ? e->own + k : e->candidate[k - e->halo];
        place[rest[k]] = k;
    }
    NC_TRY(rule->schur(e, rest, place, &schur->arena, &schur->rows));
    if (e->halo > 0 || e->candidates == 0)
        return NESTCHOL_OK;
    NC_TRY(finish_densely(&schur->rows, arena, e->scratch, factor));
    schur->rows.n = 0;
    return NESTCHOL_OK;
}

nestchol_status nc_factor_levels(const nc_summand *summand, nc_block *front,
                                 const nc_factor_recipe *recipe, uint64_t seed, nc_arena *arena,
                                 nc_arena *scratch, nc_factor *factor, nc_block *schur)
{
    const nc_fill_rule *rule = fill_rule(recipe);
    nc_elimination e = {
        recipe,      scratch, .own = summand->own, .halo = summand->halo, .ordered = !front,
        .seed = seed};
    NC_TRY(nc_factor_start(summand, recipe->rule, arena, factor));
    if (front) {
        e.front = front->rows;
        factor->size = e.front.n;
        factor->inherited[0] = front->inherited[0];
        factor->inherited[1] = front->inherited[1];
    } else {
        NC_TRY(nc_scaled_summand(summand, recipe, scratch, &e.front));
    }
    NC_TRY(list_candidates(&e));
    NC_TRY(rule->start(&e));
    NC_TRY(run_levels(&e, rule, factor));
    NC_TRY(hand_up(&e, rule, arena, factor, schur));
    if (front)
        nc_arena_free(&front->arena);
    factor->null_pivots += e.null_pivots;
    factor->pivots = NC_COPY(arena, int32_t, e.columns.n, e.pivot, e.columns.n);
    NC_CHECK(arena);
    return nc_pack_columns(&e.columns, e.pivot, factor->size, e.precision, e.gain, arena, scratch,
                           &factor->columns);
}
