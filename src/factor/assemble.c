#include "factor/assemble.h"

static void scale_rows(const nc_rows *rows, const double *scale, double shift)
{
    for (int32_t i = 0; i < rows->n; i++) {
        rows->diagonal[i] = rows->diagonal[i] * scale[i] * scale[i] * (1 + shift);
        for (int64_t p = rows->start[i]; p < rows->start[i + 1]; p++)
            rows->value[p] = rows->value[p] * scale[i] * scale[rows->index[p]];
    }
}

static void separate_components(const nc_rows *rows, const uint8_t *component)
{
    for (int64_t i = 0, p = 0, q = 0; i < rows->n; rows->start[++i] = q)
        for (; p < rows->start[i + 1]; p++) {
            const int32_t j = rows->index[p];
            rows->index[q] = j;
            rows->value[q] = rows->value[p];
            q += component[j] == component[i];
        }
}

nestchol_status nc_scaled_summand(const nc_summand *summand, const nc_factor_recipe *recipe,
                                  nc_arena *arena, nc_rows *rows)
{
    const nc_rule rule = recipe->rule;
    NC_TRY(nc_unpack_rows(&summand->matrix, nc_summand_size(summand), arena, rows));
    if (rule == NC_SAMPLE && summand->component)
        separate_components(rows, summand->component);
    if (summand->scale)
        scale_rows(rows, summand->scale, recipe->shift);
    for (int32_t k = 0; k < summand->own; k++) {
        const double pin = nc_is_pinned(recipe, summand, k) ? rows->diagonal[k] : 0;
        rows->diagonal[k] = pin + (rule == NC_SAMPLE ? summand->ground[k] : rows->diagonal[k]);
    }
    return NESTCHOL_OK;
}

nestchol_status nc_assemble(const nc_summand *summand, const nc_contribution children[2],
                            const nc_factor_recipe *recipe, nc_arena *scratch, nc_block *front)
{
    nc_rows own;
    NC_TRY(nc_scaled_summand(summand, recipe, scratch, &own));
    nc_term terms[3] = {{.rows = &own}};
    int32_t size = own.n;
    for (int c = 0; c < 2; c++) {
        const nc_rows *schur = &children[c].schur->rows;
        const int32_t halo = children[c].summand->halo;
        int32_t *place = NC_COPY(scratch, int32_t, schur->n, children[c].summand->in_parent, halo);
        NC_CHECK(scratch);
        for (int32_t k = halo; k < schur->n; k++)
            place[k] = size++;
        front->inherited[c] = schur->n - halo;
        terms[c + 1] = (nc_term){schur, place, true};
    }
    NC_TRY(nc_rows_sum(size, terms, 3, &front->arena, &front->rows));
    nc_arena_free(&children[0].schur->arena);
    nc_arena_free(&children[1].schur->arena);
    return NESTCHOL_OK;
}
