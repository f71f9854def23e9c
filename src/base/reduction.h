/* Reductions over the parts of a problem that several processes share. Where one process has the
 * whole problem the reducer is NULL, and the calls here do nothing. */
#ifndef NC_BASE_REDUCTION_H
#define NC_BASE_REDUCTION_H

#include <stdbool.h>

#include "base/status.h"

typedef enum nc_reduction { NC_SUM, NC_MOST } nc_reduction;

/* Each of these calls is collective, and begins by agreeing on the status. So a part that fails
 * between two of them just returns, and agrees once on its way out. */
typedef struct nc_reducer nc_reducer;
struct nc_reducer {
    int part, parts;
    bool settled; /* the last agreement was on a failure */
    nestchol_status (*agree)(nc_reducer *self, nestchol_status status);
    nestchol_status (*reduce)(nc_reducer *self, nc_reduction how, double *values, int count);
    /* Sum `each` values for each unknown that this part shares with others. */
    nestchol_status (*sum_shared)(nc_reducer *self, double *values, int each);
};

/* The gravest status of all parts, with its message. */
static inline nestchol_status nc_agree(nc_reducer *reducer, nestchol_status status)
{
    return reducer ? reducer->agree(reducer, status) : status;
}

/* The same on the way out of a call, where a failure may have been agreed on already. A call that
 * can fail before its first agreement must clear `settled` as it begins. */
static inline nestchol_status nc_conclude(nc_reducer *reducer, nestchol_status status)
{
    return reducer && reducer->settled && status != NESTCHOL_OK ? status
                                                                : nc_agree(reducer, status);
}

static inline nestchol_status nc_reduce(nc_reducer *reducer, nc_reduction how, double *values,
                                        int count)
{
    return reducer ? reducer->reduce(reducer, how, values, count) : NESTCHOL_OK;
}

static inline nestchol_status nc_sum_shared(nc_reducer *reducer, double *values, int each)
{
    return reducer ? reducer->sum_shared(reducer, values, each) : NESTCHOL_OK;
}

#endif
