/* What the record of a run says about where a policy puts PCG's tasks. */
#ifndef NC_CLI_PLACEMENT_H
#define NC_CLI_PLACEMENT_H

#include "cli/json.h"

/* Shares, from 0 to 1, of PCG's tasks on tree nodes. */
typedef struct nc_placements {
    double moved;    /* ran on another worker than their node's task before */
    double followed; /* of those that waited, ran on the worker that ended the wait */
} nc_placements;

/* `report` is a detailed one, with its tasks. */
nc_placements nc_count_placements(const json_t *report);

#endif
