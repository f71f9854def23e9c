/* A subcommand is a file that defines one nc_command, which main.c lists. */
#ifndef NC_CLI_COMMAND_H
#define NC_CLI_COMMAND_H

#include <argp.h>
#include <stdbool.h>

#include "base/reduction.h"

typedef struct nc_command {
    const char *name, *summary;
    int (*run)(int argc, char **argv); /* argv[0] is "nestchol NAME"; gives the exit status */
} nc_command;

extern const nc_command nc_solve_command, nc_info_command, nc_convert_command, nc_generate_command,
    nc_compare_command;

enum { NC_EXIT_OK, NC_EXIT_NOT_CONVERGED, NC_EXIT_BAD_INPUT, NC_EXIT_FAILED };

/* The ranks of nestchol-mpi, which all die of one failure; NULL in nestchol. */
extern nc_reducer *nc_ranks;

int nc_exit_status(nestchol_status status);

/* From now on, a failure also prints its status and message as JSON on standard output. */
void nc_report_failures_as_json(void);

/* Print a message on standard error, and exit as `status` asks. */
_Noreturn void nc_die(nestchol_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Die with the library's message unless the call succeeded. */
void nc_require(nestchol_status status);

/* `pointer`, from an allocation that must have succeeded. */
__attribute__((returns_nonnull)) void *nc_require_memory(void *pointer);

/* Zeroed memory, for free(). */
__attribute__((returns_nonnull)) void *nc_new_array(int64_t count, size_t size);

#endif
