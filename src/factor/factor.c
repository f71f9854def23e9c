#include "factor/factor.h"

#include "base/numbers.h"

int64_t nc_factor_entries(const nc_factor *factor)
{
    int64_t entries = 0;
    for (int32_t l = 0; l < NC_MIN(factor->levels, NC_MOST_LEVELS); l++)
        entries += factor->level[l].entries + factor->level[l].eliminated;
    return entries;
}

int64_t nc_factor_bytes(const nc_factor *factor)
{
    int64_t bytes = nc_slices_bytes(&factor->columns);
    for (const nc_panel *p = factor->panels; p < factor->panels + factor->panel_count; p++)
        bytes +=
            (int64_t)p->rows * (p->columns * (int64_t)sizeof *p->value + (int64_t)sizeof *p->index);
    return bytes;
}

/* The scale is copied, since a factor may outlive the values that it was made from. */
nestchol_status nc_factor_start(const nc_summand *summand, nc_rule rule, nc_arena *arena,
                                nc_factor *factor)
{
    const int32_t size = nc_summand_size(summand), own = summand->own;
    *factor = (nc_factor){.size = size, .diagonal = rule == NC_DIAGONAL};
    if (factor->diagonal) {
        factor->scale = NC_COPY(arena, double, own, summand->inverse_diagonal, own);
        nc_factor_add_level(factor, (nc_level){own, own, 0, 1});
    } else if (summand->scale) {
        factor->scale = NC_COPY(arena, double, size, summand->scale, size);
    }
    NC_CHECK(arena);
    return NESTCHOL_OK;
}

void nc_factor_add_level(nc_factor *factor, nc_level level)
{
    if (level.candidates == 0)
        return;
    nc_level *row = &factor->level[NC_MIN(factor->levels, NC_MOST_LEVELS - 1)];
    factor->levels++;
    row->candidates = NC_MAX(row->candidates, level.candidates);
    row->eliminated += level.eliminated;
    row->entries += level.entries;
    row->kappa = level.kappa;
}
