/* The processes of one run: team_mpi.c for solvers that use MPI, team_single.c for the others. */
#ifndef BENCH_TEAM_H
#define BENCH_TEAM_H

void team_start(void);
int team_rank(void);
int team_size(void);
void team_barrier(void);

/* Replace each value by its sum over the processes. */
void team_sum(double *values, int count);

void team_stop(void);

#endif
