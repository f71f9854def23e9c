/* A forked child has only the thread that forked. The calls that other threads were making never
 * end there, so the child must learn of them. */
#ifndef NC_RUNTIME_FORK_H
#define NC_RUNTIME_FORK_H

#include <pthread.h>
#include <stdbool.h>

typedef struct nc_running_call nc_running_call;
struct nc_running_call {
    /* Runs in the child. The call goes on there only if its own thread has forked. */
    void (*in_child)(void *context, bool goes_on);
    void *context;
    pthread_t caller;
    nc_running_call *next;
};

/* Bracket each call, whose first two members are set. */
void nc_list_call(nc_running_call *call);
void nc_unlist_call(nc_running_call *call);

#endif
