#include "runtime/engine_mpi.h"

#include <starpu_mpi.h>
#include <stdlib.h>

#include "runtime/life.h"

/* StarPU-MPI's headers offer no way to ask whether it runs, and no safe way to stop it:
 * starpu_mpi_shutdown waits for all of MPI_COMM_WORLD and for the host's tasks, and stops StarPU
 * too if the host has ever called starpu_mpi_init_conf. Versions 1.3 and 1.4 both export its table
 * of communicators, which is NULL unless it runs, and the local steps of its shutdown. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern void *_starpu_mpi_comms_cache;
void _starpu_mpi_progress_shutdown(void **result);
void _starpu_mpi_comm_amounts_shutdown(void);
void _starpu_mpi_cache_shutdown(void);
void _starpu_mpi_mpi_backend_shutdown(void);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

bool nc_engine_runs(void)
{
    return _starpu_mpi_comms_cache != NULL;
}

static bool is_on(const char *variable)
{
    const char *text = getenv(variable);
    return text && strtol(text, NULL, 10) != 0;
}

/* Under these two settings the start has a barrier on MPI_COMM_WORLD. */
static nestchol_status check_environment(MPI_Comm communicator)
{
    int ranks, all;
    MPI_Comm_size(communicator, &ranks);
    MPI_Comm_size(MPI_COMM_WORLD, &all);
#ifdef STARPU_USE_FXT
    const bool tracing = is_on("STARPU_FXT_TRACE");
#else
    const bool tracing = false;
#endif
    if (ranks == all || !(tracing || is_on("STARPU_DISPLAY_BINDINGS")))
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                   "under %s StarPU-MPI waits for all %d ranks, but the solver has %d; unset it",
                   tracing ? "STARPU_FXT_TRACE" : "STARPU_DISPLAY_BINDINGS", all, ranks);
}

static int start(void *communicator)
{
    return starpu_mpi_init_comm(NULL, NULL, 0, *(MPI_Comm *)communicator);
}

nestchol_status nc_engine_start(MPI_Comm communicator)
{
    /* The progress thread gets no core of its own, so it must be free to move. */
    static const nc_setting settings[] = {{"STARPU_MPI_NOBIND", "1"}, {0}};
    NC_TRY(check_environment(communicator));
    return nc_with_settings(settings, start, &communicator)
               ? NC_FAIL(NESTCHOL_RUNTIME_FAILED, "StarPU-MPI did not start")
               : NESTCHOL_OK;
}

void nc_engine_stop(void)
{
    void *result;
    _starpu_mpi_progress_shutdown(&result);
    _starpu_mpi_comm_amounts_shutdown();
    _starpu_mpi_cache_shutdown();
    _starpu_mpi_mpi_backend_shutdown();
}

void nc_engine_add(MPI_Comm communicator)
{
#if STARPU_MINOR_VERSION >= 4
    starpu_mpi_comm_register(communicator);
#else
    (void)communicator;
#endif
}
