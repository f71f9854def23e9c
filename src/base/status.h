/* Failures: a status travels by return value, and its message stays with the thread. */
#ifndef NC_BASE_STATUS_H
#define NC_BASE_STATUS_H

#include <stdatomic.h>

#include "nestchol.h"

enum { NC_MESSAGE_BYTES = 512 };

/* Set this thread's message. The old message may be among the arguments. */
void nc_explain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Set the message and yield `status`. */
#define NC_FAIL(status, ...) (nc_explain(__VA_ARGS__), (status))

/* Return from the enclosing function unless `call` succeeds. */
#define NC_TRY(call)                                                                               \
    do {                                                                                           \
        const nestchol_status tried = (call);                                                      \
        if (tried != NESTCHOL_OK)                                                                  \
            return tried;                                                                          \
    } while (0)

/* Name the flag that cancels this thread's work from here on, or NULL for none. */
void nc_obey_cancellation(const atomic_bool *flag);

/* NESTCHOL_CANCELLED if that flag is set. A kernel that can run for long asks between its steps. */
nestchol_status nc_check_cancellation(void);

#endif
