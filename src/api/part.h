/* The calls for a solver that holds one part of a shared matrix, beyond the public ones. All of its
 * calls that analyse, factor or solve are then collective. */
#ifndef NC_API_PART_H
#define NC_API_PART_H

#include "base/parallel.h"
#include "policy/options.h"
#include "runtime/distribution.h"

/* Make a new solver such a one. The distribution must outlast it, and may change in an analysis. */
void nc_distribute_solver(nestchol_solver *solver, const nc_distribution *distribution);

nc_ledger *nc_ledger_of(nestchol_solver *solver);
const nc_options *nc_options_of(const nestchol_solver *solver);

/* Collective. Refuse settings with which the parts would plan differently, and then wait for each
 * other for ever. */
nestchol_status nc_check_shared_settings(const nestchol_solver *solver);

/* Where a part's matrix comes from. Both steps are collective, and run with the workers started. */
typedef struct nc_part_source nc_part_source;
struct nc_part_source {
    nestchol_status (*connect)(nc_part_source *self); /* counts as start-up time */
    nestchol_status (*fetch)(nc_part_source *self, const nc_parallel *parallel,
                             nestchol_matrix *part, int *block_size);
};

/* `room` is the memory limit, unless the user gives one. */
nestchol_status nc_analyse_part(nestchol_solver *solver, int64_t room, nc_part_source *source);

/* For the work around a solve, which the report should count too. */
void nc_report_solve_seconds(nestchol_solver *solver, double seconds);

#endif
