/* What the files of the runtime share among themselves. */
#ifndef NC_RUNTIME_PRIVATE_H
#define NC_RUNTIME_PRIVATE_H

#include "base/blas.h"
#include "codelets/codelets.h"
#include "runtime/forest.h"
#include "runtime/life.h"
#include "runtime/transport.h"

struct nc_team {
    nc_parallel parallel; /* first, so that a loop finds its team */
    nc_queue queue;
    bool attached;
    nc_runtime_facts runtime;
    nc_part part;                                /* of the latest call on workers */
    hwloc_const_nodeset_t home[NC_MOST_WORKERS]; /* of those workers */
    nc_team_facts facts;
    nc_phase phase;
    double since;
    nc_team_owner owner;
    pthread_t caller;
    nc_team *next_call;
};

/* Run the team's tasks directly from here on. `reason` is for the report's workers_set_by. */
void nc_use_calling_thread(nc_team *team, const char *reason);

/* The parcel that goes back and forth between this rank and another. */
typedef struct nc_port {
    int rank, channel;
    nc_parcel parcel;
    nc_handle handle;
} nc_port;

/* The handles of a tree, which last from its first factorization to the next analysis. */
struct nc_sites {
    nc_site *site;
    nc_block *fronts, *schurs;
    nc_vectors *vectors;
    int32_t *order; /* the leaves, biggest first, and then the inner nodes from the bottom up */
    nc_cg cg;
    nc_handle cg_handle;
    nc_use *step_uses;
    nc_port *ports;
    int port_count;
};

/* Register the forest's handles, unless that is done. */
nestchol_status nc_open_sites(nc_team *team, nc_forest *forest);

/* ---- fork.c ---- */

/* Bracket each call, so that a forked child knows of it. */
void nc_list_call(nc_team *team);
void nc_unlist_call(nc_team *team);

/* ---- links.c ---- */

nestchol_status nc_open_ports(nc_forest *forest, nc_sites *sites);
void nc_empty_ports(nc_sites *sites);

/* Make room for all that PCG will send, so that no rank can fail inside the loop. */
nestchol_status nc_reserve_ports(const nc_forest *forest);

/* Submit a transfer to or from the node's other half, if it has one that way. */
void nc_send_from(nc_queue *queue, nc_forest *forest, const nc_site *site, nc_cargo kind);
void nc_receive_at(nc_queue *queue, nc_forest *forest, const nc_site *site, nc_cargo kind);

/* Submit the sum of the nc_cg's totals over the ranks. */
void nc_share_totals(nc_queue *queue, nc_forest *forest);

#endif
