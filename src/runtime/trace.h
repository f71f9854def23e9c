/* The record of an executor's tasks, for others to read. */
#ifndef NC_RUNTIME_TRACE_H
#define NC_RUNTIME_TRACE_H

#include <jansson.h>
#include <stdio.h>

#include "runtime/executor.h"

int64_t nc_recorded_tasks(const nc_executor *executor);

/* Write the tasks as a Paje trace, with a row for each worker. */
nestchol_status nc_write_paje(const nc_executor *executor, FILE *file);

/* The tasks in the order of their submission, each with the earlier tasks of its batch that it had
 * to wait for. NULL if memory runs out. */
json_t *nc_tasks_as_json(const nc_executor *executor);

#endif
