/* The nestchol-mpi command: `nestchol solve` on every rank, of which the first alone speaks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/engine.h"
#include "cli/process.h"
#include "mpi/comm.h"

/* The report must be out before any rank ends, since a launcher may then stop the others. */
static void leave_mpi(void)
{
    fflush(stdout);
    nc_engine.destroy(NULL);
    MPI_Finalize();
}

/* The descriptors stay open, so that a crash can still be reported. */
static void keep_quiet(void)
{
    stdout = stderr = nc_require_memory(fopen("/dev/null", "we"));
}

int main(int argc, char **argv)
{
    static nc_comm world;
    int threads;
    /* StarPU-MPI's thread shares a core with a worker, so it should give way while it polls. */
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
    /* Open MPI 5's mpirun can put an unfinished line of one stream into the other. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threads);
    nc_comm_init(MPI_COMM_WORLD, &world);
    nc_ranks = &world.reducer;
    nc_guard_process();
    atexit(leave_mpi);
    if (nc_ranks->part > 0)
        keep_quiet();
    nc_require(nc_agree(nc_ranks, NESTCHOL_OK));
    argp_program_version = "nestchol-mpi " NC_VERSION;
    const bool named = argc > 1 && strcmp(argv[1], "solve") == 0;
    if (!named && (argc != 2 || argv[1][0] != '-'))
        nc_die(NESTCHOL_BAD_INPUT, "the one command is 'solve'; see 'nestchol-mpi --help'");
    argv[named] = "nestchol-mpi solve";
    return nc_solve_command.run(argc - named, argv + named);
}
