/* The codelets' submit functions. Each has a file of its own, with its body and its cost. */
#ifndef NC_CODELETS_CODELETS_H
#define NC_CODELETS_CODELETS_H

#include "base/parallel.h"
#include "codelets/task.h"
#include "factor/exact.h"
#include "solve/parcel.h"
#include "solve/residual.h"

/* A tree node's handles, and where its tasks go. */
typedef struct nc_site nc_site;
struct nc_site {
    const nc_site *parent, *child[2]; /* NULL for none */
    nc_handle summand, front, factor, schur, vectors;
    nc_placement placement;
};

/* For a short task that all else waits for. */
#define NC_AT_ONCE ((nc_placement){NC_NO_NODE, NC_ANY_WORKER, .urgency = 1})

static inline nc_use nc_reads(const nc_handle *handle)
{
    return (nc_use){handle, STARPU_R};
}

static inline nc_use nc_changes(const nc_handle *handle)
{
    return (nc_use){handle, STARPU_RW};
}

/* ---- One pass of a parallel loop ---- */

typedef struct nc_loop {
    nc_loop_body body;
    void *context;
    const char *name;
    int64_t count;
} nc_loop;

void nc_submit_pass(nc_queue *queue, const nc_loop *loop, int64_t index);

/* ---- The factorization ---- */

/* What all its tasks share. */
typedef struct nc_factoring {
    nc_factor_recipe recipe;
    const nc_tree *tree;
    const nc_supernodes *supernodes; /* for each leaf, under `exact` */
    nc_store *store;
} nc_factoring;

/* The estimated nanoseconds of a node's factorization. */
double nc_factor_cost(const nc_factoring *job, const nc_site *site);

void nc_submit_assemble(nc_queue *queue, const nc_factoring *job, const nc_site *site);
void nc_submit_factor(nc_queue *queue, const nc_factoring *job, const nc_site *site);

/* The dense front of an inner node under `exact`, with a handle for each of its strips. */
typedef struct nc_dense_front {
    const nc_factoring *job;
    int32_t pivot_strips, count;
    nc_strip *strips;
    nc_handle *handles;
    nc_use *uses; /* room for count + 8 */
} nc_dense_front;

void nc_submit_open_front(nc_queue *queue, const nc_site *site, const nc_dense_front *front);
void nc_submit_assemble_strip(nc_queue *queue, const nc_site *site, const nc_handle *strip);
void nc_submit_factor_strip(nc_queue *queue, const nc_site *site, const nc_handle *strip);
void nc_submit_update_strip(nc_queue *queue, const nc_site *site, const nc_handle *pivots,
                            const nc_handle *strip);
void nc_submit_close_front(nc_queue *queue, const nc_site *site, const nc_dense_front *front);

/* ---- PCG; `cg` is the handle of an nc_cg ---- */

/* The estimated nanoseconds of a pass over some slices, panels and vectors. */
static inline double nc_pass_cost(const nc_handle *cg, double entries, double unknowns)
{
    return (0.35 * entries + unknowns) * (((const nc_cg *)cg->data)->width == 1 ? 1 : 4);
}

static inline const nc_summand *nc_summand_at(const nc_site *site)
{
    return site->summand.data;
}

void nc_submit_load(nc_queue *queue, const nc_handle *cg, const nc_site *site, nc_store *store);
void nc_submit_forward(nc_queue *queue, const nc_handle *cg, const nc_site *site);
void nc_submit_backward(nc_queue *queue, const nc_handle *cg, const nc_site *site,
                        nc_placement placement, bool product);
void nc_submit_store(nc_queue *queue, const nc_handle *cg, const nc_site *site);

/* The two halves of a reduction. They are one task, unless ranks share the totals in between. */
enum { NC_GATHER = 1, NC_ACT = 2 };

/* `uses` changes the nc_cg, and then reads every node's vectors. */
void nc_submit_coarse(nc_queue *queue, const nc_use *uses, int count);
void nc_submit_step(nc_queue *queue, const nc_use *uses, int count, int halves);

void nc_submit_decide(nc_queue *queue, const nc_handle *cg, const nc_site *root, int halves,
                      void (*then)(void *context), void *context);

/* ---- The residual in extended precision ---- */

void nc_submit_product(nc_queue *queue, const nc_iterates *iterates, const nc_site *site);
void nc_submit_residual(nc_queue *queue, const nc_iterates *iterates, const nc_site *site);

/* ---- Between ranks ---- */

typedef enum nc_cargo {
    NC_SWEEP_UP = NC_FORWARD_SWEEP,
    NC_SWEEP_DOWN = NC_BACKWARD_SWEEP,
    NC_PRODUCT_UP = NC_PRODUCT_SWEEP,
    NC_SCHUR,
    NC_TOTALS_UP,
    NC_TOTALS_DOWN
} nc_cargo;

typedef struct nc_shipment {
    nc_cargo kind;
    const nc_handle *parcel;
    const nc_handle
        *cargo[3]; /* a summand, factor and Schur complement; or vectors; or the nc_cg */
} nc_shipment;

void nc_submit_export(nc_queue *queue, const nc_shipment *shipment);
void nc_submit_import(nc_queue *queue, const nc_shipment *shipment, nc_store *store);
void nc_submit_expect(nc_queue *queue, const nc_handle *parcel, const nc_handle *after);

#endif
