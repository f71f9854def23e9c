#include "factor/front.h"

static void arrange(void *view, nc_layout *layout)
{
    nc_front *f = view;
    f->rows.start = NC_ARRAY(layout, int64_t, (int64_t)f->rows.n + 1);
    f->rows.diagonal = NC_ARRAY(layout, double, f->rows.n);
    f->rows.index = NC_ARRAY(layout, int32_t, f->room);
    f->rows.value = NC_ARRAY(layout, double, f->room);
}

nestchol_status nc_create_schur(int32_t n, int64_t entries, nc_block *block, nc_rows *rows)
{
    nc_front schur = {.rows.n = n, .room = entries};
    NC_TRY(nc_block_create(block, arrange, &schur, sizeof schur));
    schur.rows.start[0] = 0;
    *rows = schur.rows;
    return NESTCHOL_OK;
}

nc_front nc_open_front(const nc_block *block)
{
    nc_front front;
    nc_block_open(block, arrange, &front, sizeof front);
    return front;
}

static void scale_rows(const nc_rows *rows, const double *scale, double shift)
{
    for (int32_t i = 0; i < rows->n; i++) {
        rows->diagonal[i] = rows->diagonal[i] * scale[i] * scale[i] * (1 + shift);
        for (int64_t p = rows->start[i]; p < rows->start[i + 1]; p++)
            rows->value[p] = rows->value[p] * scale[i] * scale[rows->index[p]];
    }
}

static void separate_fields(const nc_rows *rows, const uint8_t *field)
{
    for (int64_t i = 0, p = 0, q = 0; i < rows->n; rows->start[++i] = q)
        for (; p < rows->start[i + 1]; p++) {
            const int32_t j = rows->index[p];
            rows->index[q] = j;
            rows->value[q] = rows->value[p];
            q += field[j] == field[i];
        }
}

nestchol_status nc_scaled_summand(const nc_summand *summand, const nc_recipe *recipe,
                                  nc_arena *arena, nc_rows *rows)
{
    const bool graph = recipe->rule->reads_graph;
    NC_TRY(nc_unpack_rows(&summand->matrix, nc_summand_size(summand), arena, rows));
    if (graph && summand->field)
        separate_fields(rows, summand->field);
    if (summand->scale)
        scale_rows(rows, summand->scale, recipe->shift);
    for (int32_t k = 0; k < summand->own; k++) {
        const double pin = nc_is_pinned(recipe, summand, k) ? rows->diagonal[k] : 0;
        rows->diagonal[k] = pin + (graph ? summand->ground[k] : rows->diagonal[k]);
    }
    return NESTCHOL_OK;
}

nestchol_status nc_assemble_front(const nc_summand *summand, const nc_block *const schur[2],
                                  const nc_recipe *recipe, nc_arena *scratch, nc_block *front)
{
    nc_rows own, child[2];
    NC_TRY(nc_scaled_summand(summand, recipe, scratch, &own));
    nc_term terms[3] = {{.rows = &own}};
    nc_front sum = {.rows.n = own.n};
    for (int c = 0; c < 2; c++) {
        const int32_t halo = summand->child_halo[c];
        child[c] = nc_open_front(schur[c]).rows;
        int32_t *place = NC_COPY(scratch, int32_t, child[c].n, summand->child_place[c], halo);
        NC_CHECK(scratch);
        for (int32_t k = halo; k < child[c].n; k++)
            place[k] = sum.rows.n++;
        sum.inherited[c] = child[c].n - halo;
        terms[c + 1] = (nc_term){&child[c], place, true};
    }
    sum.room = nc_room_for_sum(terms, 3);
    NC_TRY(nc_block_create(front, arrange, &sum, sizeof sum));
    return nc_rows_sum(terms, 3, scratch, &sum.rows);
}
