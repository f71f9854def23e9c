/* Assembly into dense fronts, for leaves and inner nodes alike. */
#ifndef NC_FACTOR_EXACT_EXTEND_ADD_H
#define NC_FACTOR_EXACT_EXTEND_ADD_H

#include "factor/rule.h"

/* Add the columns of `from` that fall in `to`, which holds a front's columns from `first` on. Row k
 * of `from` is the front's row place[k], and the places rise. */
static inline void nc_extend_add(nc_panel from, const int32_t *place, int64_t first, nc_panel to)
{
    const int64_t n = from.rows;
    for (int64_t j = 0; j < from.columns && place[j] < first + to.columns; j++) {
        if (place[j] < first)
            continue;
        const double *restrict source = from.value + j * n;
        double *restrict target = to.value + (place[j] - first) * to.rows;
        for (int64_t i = j; i < n; i++)
            target[place[i] - first] += source[i];
    }
}

/* Put column j of S A S, from its diagonal down, into a column of zeros in which unknown i has the
 * row row_of[i]. */
static inline void nc_set_column(const nc_node_job *job, nc_line line, int32_t j,
                                 const int32_t *row_of, double *column)
{
    const nc_sell a = job->summand->matrix;
    const double *scale = job->summand->scale;
    const int32_t k = row_of[j];
    for (int32_t t = 0; t < line.length; t++) { /* the upper part lands on the diagonal */
        const int32_t i = nc_line_index(&a, line, t), below = -(int32_t)(i > j);
        column[(row_of[i] & below) | (k & ~below)] =
            nc_line_value(&a, line, t) * scale[j] * scale[i];
    }
    column[k] = a.diagonal[line.lane] * scale[j] * scale[j] *
                (1 + job->recipe->shift + nc_is_pinned(job->recipe, job->summand, j));
}

#endif
