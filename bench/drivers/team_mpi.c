/* A team of MPI ranks. MPI's default handler ends the run on any error. */
#include "team.h"

#include <mpi.h>

void team_start(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
}

int team_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int team_size(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

void team_barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

void team_sum(double *values, int count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

void team_stop(void)
{
    MPI_Finalize();
}
