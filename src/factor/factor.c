#include "factor/factor.h"

#include <string.h>

static void arrange(void *view, nc_layout *layout)
{
    nc_factor *f = view;
    f->passed = NC_ARRAY(layout, int32_t, f->passed_count);
    f->scale = NC_ARRAY_IF(f->scale_count > 0, layout, double, f->scale_count);
    nc_arrange_sell(&f->columns, layout);
    f->pivots = NC_ARRAY(layout, int32_t, f->column_count);
    nc_arrange_panels(&f->dense, layout);
}

nestchol_status nc_create_factor(const nc_summand *summand, nc_block *block, nc_factor *factor)
{
    const double *scale = factor->diagonal ? summand->inverse_diagonal : summand->scale;
    factor->scale_count = factor->diagonal ? summand->own : scale ? nc_summand_size(summand) : 0;
    NC_TRY(nc_block_create(block, arrange, factor, sizeof *factor));
    if (scale && factor->scale)
        memcpy(factor->scale, scale, (size_t)factor->scale_count * sizeof *scale);
    return NESTCHOL_OK;
}

nc_factor nc_open_factor(const nc_block *block)
{
    nc_factor factor;
    nc_block_open(block, arrange, &factor, sizeof factor);
    return factor;
}
