/* Ctrl-C during a call that has released the GIL. Python's own handler only notes the signal for
 * the interpreter, so ours goes in front of it and cancels the call. For the main thread alone. */
#ifndef NESTCHOL_PYTHON_INTERRUPT_H
#define NESTCHOL_PYTHON_INTERRUPT_H

#include <nestchol.h>

/* Until the matching restore_interrupt, SIGINT also cancels `solver`. A monitor may use another
 * solver, so pairs may nest; then the outermost solver is the one that is cancelled. */
void cancel_on_interrupt(nestchol_solver *solver);
void restore_interrupt(void);

#endif
