#include "interrupt.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static _Atomic(nestchol_solver *) watched;
static atomic_int running_handlers;
static struct sigaction pythons;
static int depth;

static void on_interrupt(int number)
{
    running_handlers++;
    pythons.sa_handler(number);
    nestchol_cancel(watched);
    running_handlers--;
}

void cancel_on_interrupt(nestchol_solver *solver)
{
    if (depth++ > 0)
        return;
    sigaction(SIGINT, NULL, &pythons);
    if (pythons.sa_handler == SIG_DFL || pythons.sa_handler == SIG_IGN ||
        pythons.sa_flags & SA_SIGINFO)
        return; /* some C library has taken the signal from Python */
    struct sigaction ours = pythons;
    ours.sa_handler = on_interrupt;
    watched = solver;
    sigaction(SIGINT, &ours, NULL);
}

void restore_interrupt(void)
{
    if (--depth > 0 || !atomic_exchange(&watched, NULL))
        return;
    struct sigaction current;
    sigaction(SIGINT, NULL, &current);
    if (current.sa_handler == on_interrupt) /* a monitor may have set a handler meanwhile */
        sigaction(SIGINT, &pythons, NULL);
    while (running_handlers > 0) /* on another thread, and perhaps still holding the solver */
        sched_yield();
}
