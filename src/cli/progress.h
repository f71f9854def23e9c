/* One line on standard error that says what is going on, if that is a terminal. */
#ifndef NC_CLI_PROGRESS_H
#define NC_CLI_PROGRESS_H

#include "nestchol.h"

void nc_progress(const char *phase);

/* Show the iterations of the solver's solves. */
void nc_progress_follow(nestchol_solver *solver);

/* Safe in a signal handler. */
void nc_progress_clear(void);

#endif
