/* The record of a team's tasks, for others to read. */
#ifndef NC_RUNTIME_TRACE_H
#define NC_RUNTIME_TRACE_H

#include <jansson.h>
#include <stdio.h>

#include "runtime/team.h"

/* Mark the start of a phase or of an iteration in StarPU's own trace, if it is writing one. */
void nc_mark_phase(nc_phase phase);
void nc_mark_iteration(int32_t iteration);

int64_t nc_recorded_tasks(const nc_team *team);

/* Write the tasks as a Paje trace, with a row for each worker. */
nestchol_status nc_write_paje(const nc_team *team, FILE *file);

/* The tasks in the order of their submission, each with the earlier tasks of its batch that it had
 * to wait for. NULL if memory runs out. */
json_t *nc_tasks_as_json(const nc_team *team);

#endif
