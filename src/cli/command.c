#include "cli/command.h"

#include <stdarg.h>
#include <stdlib.h>

#include "cli/json.h"
#include "cli/progress.h"

nc_reducer *nc_ranks;
static bool failures_as_json;

int nc_exit_status(nestchol_status status)
{
    if (status == NESTCHOL_OK)
        return NC_EXIT_OK;
    if (status < NESTCHOL_BAD_INPUT)
        return NC_EXIT_NOT_CONVERGED;
    return status < NESTCHOL_OUT_OF_MEMORY ? NC_EXIT_BAD_INPUT : NC_EXIT_FAILED;
}

void nc_report_failures_as_json(void)
{
    failures_as_json = true;
}

void nc_die(nestchol_status status, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (nc_ranks) {
        status = nc_conclude(nc_ranks, NC_FAIL(status, "%s", message));
        snprintf(message, sizeof message, "%s", nestchol_message());
    }
    nc_progress_clear();
    fprintf(stderr, "nestchol: %s\n", message);
    if (failures_as_json)
        nc_print_json(json_pack("{ss so}", "status", nestchol_status_name(status), "message",
                                nc_json_text(message)));
    exit(nc_exit_status(status));
}

void nc_require(nestchol_status status)
{
    if (status != NESTCHOL_OK)
        nc_die(status, "%s", nestchol_message());
}

void *nc_require_memory(void *pointer)
{
    if (!pointer)
        nc_die(NESTCHOL_OUT_OF_MEMORY, "out of memory");
    return pointer;
}

void *nc_new_array(int64_t count, size_t size)
{
    return nc_require_memory(calloc(count > 0 ? (size_t)count : 1, size));
}
