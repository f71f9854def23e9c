#ifndef NC_BASE_CLOCK_H
#define NC_BASE_CLOCK_H

#include <time.h>

/* Seconds since an arbitrary start. For reports only: no decision may depend on the clock. */
static inline double nc_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
