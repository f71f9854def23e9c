#include "cli/progress.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

#define ERASE_LINE "\r\033[K"

static volatile sig_atomic_t shown;

static bool on_terminal(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void nc_progress(const char *phase)
{
    if (on_terminal()) {
        shown = true;
        fprintf(stderr, ERASE_LINE "%s...", phase);
        fflush(stderr);
    }
}

void nc_progress_clear(void)
{
    if (shown)
        shown = write(STDERR_FILENO, ERASE_LINE, strlen(ERASE_LINE)) < 0;
}

static int show_iteration(void *context, int64_t iteration, double relative_residual)
{
    (void)context;
    static double next;
    if (nc_seconds() >= next) {
        char phase[80];
        snprintf(phase, sizeof phase, "solving: iteration %lld, residual %.1e",
                 (long long)iteration, relative_residual);
        nc_progress(phase);
        next = nc_seconds() + 0.1;
    }
    return 0;
}

void nc_progress_follow(nestchol_solver *solver)
{
    if (on_terminal())
        nestchol_set_monitor(solver, show_iteration, NULL);
}
