/* One case: a problem, options and a sequence of calls, all drawn from the case's number. */
#ifndef DIFFERENTIAL_SCENARIO_H
#define DIFFERENTIAL_SCENARIO_H

#include "oracle.h"

enum { STATUSES = NESTCHOL_RUNTIME_FAILED + 1 };

/* Kept current as the case runs, so that it tells where a crash happened. */
typedef struct outcome {
    fault found;
    text story;
    int endings[STATUSES][REASONS]; /* counts of solves, and of refusals before one */
    int unreferenced;               /* solves of a matrix that is not well posed */
} outcome;

bool is_large_case(long number);

/* Stops at the first fault. With `dump`, each solve's input goes to the current folder. */
void run_case(long number, bool dump, outcome *result);

#endif
