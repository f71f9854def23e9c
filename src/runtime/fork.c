#include "runtime/fork.h"

#include "base/singleton.h"

static pthread_mutex_t calls_lock = PTHREAD_MUTEX_INITIALIZER;
static nc_running_call *calls;

static void lock(void)
{
    pthread_mutex_lock(&calls_lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&calls_lock);
}

void nc_list_call(nc_running_call *call)
{
    lock();
    call->caller = pthread_self();
    call->next = calls;
    calls = call;
    unlock();
}

void nc_unlist_call(nc_running_call *call)
{
    lock();
    nc_running_call **place = &calls;
    while (*place && *place != call)
        place = &(*place)->next;
    if (*place)
        *place = call->next;
    unlock();
}

static void in_child(void)
{
    for (nc_running_call *call = calls; call; call = call->next)
        call->in_child(call->context, pthread_equal(call->caller, pthread_self()));
    calls = NULL;
    unlock();
}

NC_AT_LOAD static void set_up(void)
{
    pthread_atfork(lock, unlock, in_child);
}
