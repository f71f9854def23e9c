/* A forked child has only the thread that forked. The calls that other threads were making never
 * end there, so the child drops what they were changing. Memory that is dropped is not freed, since
 * its lists may be half changed. */
#include "base/singleton.h"
#include "runtime/private.h"

static pthread_mutex_t calls_lock = PTHREAD_MUTEX_INITIALIZER;
static nc_team *calls; /* the teams between nc_team_begin and nc_team_end */

static void lock(void)
{
    pthread_mutex_lock(&calls_lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&calls_lock);
}

void nc_list_call(nc_team *team)
{
    lock();
    team->caller = pthread_self();
    team->next_call = calls;
    calls = team;
    unlock();
}

void nc_unlist_call(nc_team *team)
{
    lock();
    nc_team **place = &calls;
    while (*place && *place != team)
        place = &(*place)->next_call;
    if (*place)
        *place = team->next_call;
    unlock();
}

static void abandon_call(nc_team *team)
{
    nc_ledger *ledger = team->queue.scratch.arena[0].ledger;
    ledger->locked = false;
    ledger->idle = NULL;
    team->queue = (nc_queue){0};
    nc_queue_init(&team->queue, ledger);
    team->owner.recover(team->owner.context, team->phase);
}

static void in_child(void)
{
    for (nc_team *team = calls; team; team = team->next_call)
        if (pthread_equal(team->caller, pthread_self()))
            nc_use_calling_thread(team, "fork"); /* a monitor has forked, and its solve goes on */
        else
            abandon_call(team);
    calls = NULL;
    unlock();
}

NC_AT_LOAD static void set_up(void)
{
    pthread_atfork(lock, unlock, in_child);
}
