/* A solver's hold on the workers. No StarPU type shows here, or in this folder's other public
 * headers: forest.h and trace.h. */
#ifndef NC_RUNTIME_TEAM_H
#define NC_RUNTIME_TEAM_H

#include "base/parallel.h"
#include "base/store.h"

typedef struct nc_team nc_team;

typedef enum nc_phase { NC_READING, NC_ANALYSING, NC_FACTORING, NC_SOLVING, NC_PHASES } nc_phase;
extern const char *const nc_phase_names[NC_PHASES];

typedef struct nc_team_wishes {
    int workers;     /* the option, or 0 */
    bool direct;     /* run every task on the calling thread, without StarPU */
    bool continuing; /* the call is part of a longer one, so a cancellation stays in force */
    bool recording;  /* keep an event for each task */
    bool ranks;      /* tasks wait for messages, which only StarPU can do */
} nc_team_wishes;

typedef struct nc_team_facts {
    int workers, unused_cores;
    int numa_node[NC_MOST_WORKERS]; /* of each worker, or -1 */
    const char *scheduler, *workers_set_by;
    double startup_seconds;
    /* Of the latest analysis, factorization and solve: */
    double seconds[NC_PHASES];
    double busy[NC_PHASES][NC_MOST_WORKERS];
} nc_team_facts;

/* In a forked child, `recover` learns that another thread's call was cut off in that phase. */
typedef struct nc_team_owner {
    void (*recover)(void *context, nc_phase phase);
    void *context;
} nc_team_owner;

nestchol_status nc_team_create(nc_ledger *ledger, nc_team_owner owner, nc_arena *arena,
                               nc_team **team);
void nc_team_destroy(nc_team *team);

/* Bracket each call that runs tasks. StarPU starts on the first that is not direct. In a
 * child that was forked while StarPU ran, all are direct. */
nestchol_status nc_team_begin(nc_team *team, nc_team_wishes wishes, nc_phase phase);
void nc_team_end(nc_team *team);

/* Book the time from here on to `phase`. */
void nc_team_enter(nc_team *team, nc_phase phase);
nc_phase nc_team_phase(const nc_team *team);

/* Forget the times of the phases from `phase` on. Events go with the analysis. */
void nc_team_forget(nc_team *team, nc_phase phase);

/* Give the workers' scratch memory back. */
void nc_team_tidy(nc_team *team);

void nc_team_cancel(nc_team *team);

const nc_parallel *nc_team_parallel(const nc_team *team);
const nc_team_facts *nc_team_report(const nc_team *team);

#endif
