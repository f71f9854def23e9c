/* The codelets' submit functions. Each codelet has a file of its own, with its buffers, its body
 * and its performance model. What a pointer leads to must last until the task has ended. */
#ifndef NC_CODELETS_CODELETS_H
#define NC_CODELETS_CODELETS_H

#include <hwloc.h>

#include "coarse/space.h"
#include "codelets/node.h"
#include "factor/rule.h"
#include "operator/magnitude.h"
#include "operator/residual.h"

/* ---- The analysis ---- */

typedef struct nc_loop {
    nc_loop_body body;
    void *context;
    const char *name;
    int64_t count;
} nc_loop;

void nc_submit_loop(nc_queue *queue, const nc_loop *loop, int64_t index);
void nc_submit_summand(nc_queue *queue, const nc_summand_recipe *recipe, nc_node_data *node);
void nc_submit_symbolic(nc_queue *queue, const nc_rule *rule, nc_node_data *leaf);
void nc_submit_coarse_factor(nc_queue *queue, nc_coarse_space *space, nc_data *factor);
void nc_submit_coarse_basis(nc_queue *queue, const nc_coarse_space *space, nc_node_data *node);

/* ---- The factorization ---- */

void nc_submit_assemble(nc_queue *queue, const nc_recipe *recipe, nc_node_data *node);
void nc_submit_factor(nc_queue *queue, const nc_recipe *recipe, uint64_t seed, nc_node_data *node);

/* The strips go by their numbers in nc_strip_of. */
void nc_submit_assemble_strip(nc_queue *queue, const nc_recipe *recipe, nc_node_data *node,
                              int strip);
void nc_submit_factor_strip(nc_queue *queue, const nc_recipe *recipe, nc_node_data *node,
                            int strip);
void nc_submit_update_strip(nc_queue *queue, const nc_recipe *recipe, nc_node_data *node,
                            int pivots, int strip);

/* ---- A solve ---- */

void nc_submit_allocate(nc_queue *queue, nc_node_data *node, int width, int count);
void nc_submit_move(nc_queue *queue, nc_node_data *node, hwloc_topology_t topology,
                    hwloc_const_nodeset_t home);

/* One task's share of a pass, and the place for what it sums. */
typedef struct nc_pass_job {
    const nc_pass *pass;
    nc_sums *sums;
} nc_pass_job;

void nc_submit_forward(nc_queue *queue, nc_pass_job job, nc_node_data *node, bool with_coarse);
void nc_submit_coarse(nc_queue *queue, nc_pass_job job, nc_data *factor, nc_data_list terms,
                      nc_data *solution);
void nc_submit_backward(nc_queue *queue, nc_pass_job job, nc_node_data *node,
                        nc_placement placement, nc_data *coarse_solution);
void nc_submit_update(nc_queue *queue, nc_pass_job job, nc_node_data *node);

void nc_submit_residual(nc_queue *queue, const nc_iterates *iterates, nc_node_data *node,
                        nc_norms *norms);
void nc_submit_measure(nc_queue *queue, const double *vector, nc_node_data *node,
                       nc_exponents *exponents);

/* ---- Between ranks ---- */

void nc_submit_expect(nc_queue *queue, nc_data *incoming, nc_data *after);

#endif
