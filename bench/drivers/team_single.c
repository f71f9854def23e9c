/* A team of one process, which has nobody to wait for. */
#include "team.h"

void team_start(void)
{
}

int team_rank(void)
{
    return 0;
}

int team_size(void)
{
    return 1;
}

void team_barrier(void)
{
}

void team_sum(double *values, int count)
{
    (void)values;
    (void)count;
}

void team_stop(void)
{
}
