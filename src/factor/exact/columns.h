/* The summand's part of a dense front, for leaves and inner nodes alike. */
#ifndef NC_FACTOR_EXACT_COLUMNS_H
#define NC_FACTOR_EXACT_COLUMNS_H

#include "factor/dense.h"
#include "factor/rule.h"

static inline nc_precision nc_dense_precision(const nc_recipe *recipe)
{
    return recipe->single ? NC_FLOAT : NC_DOUBLE;
}

static inline const nc_dense_kernels *nc_kernels_of(const nc_recipe *recipe)
{
    return nc_dense_kernels_for(recipe->isa, nc_dense_precision(recipe));
}

NC_INLINE void nc_put(nc_precision precision, void *array, int64_t at, double value)
{
    if (precision == NC_FLOAT)
        ((float *)array)[at] = (float)value;
    else
        ((double *)array)[at] = value;
}

/* Put column j of S A S, from its diagonal down, into a panel of zeros in which unknown i has the
 * row row_of[i]. */
static inline void nc_set_column(const nc_node_job *job, nc_line line, int32_t j,
                                 const int32_t *row_of, nc_panel panel)
{
    const nc_sell a = job->summand->matrix;
    const double *scale = job->summand->scale;
    const int32_t k = row_of[j];
    const int64_t column = (int64_t)k * panel.rows;
    for (int32_t t = 0; t < line.length; t++) { /* the upper part lands on the diagonal */
        const int32_t i = nc_line_index(&a, line, t), below = -(int32_t)(i > j);
        nc_put(panel.precision, panel.value, column + ((row_of[i] & below) | (k & ~below)),
               nc_line_value(&a, line, t) * scale[j] * scale[i]);
    }
    nc_put(panel.precision, panel.value, column + k,
           a.diagonal[line.lane] * scale[j] * scale[j] *
               (1 + job->recipe->shift + nc_is_pinned(job->recipe, job->summand, j)));
}

#endif
