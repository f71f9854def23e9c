/* Making a vertex separator lighter, by the method of Fiduccia and Mattheyses.
 *
 * A separator's vertex can join one side if its neighbours on the other side join the separator. A
 * pass makes such moves towards one side, the best first. It goes on for a while through moves that
 * gain nothing, and then returns to the best separator that it saw. */
#ifndef NC_TREE_THIN_H
#define NC_TREE_THIN_H

#include "base/arena.h"
#include "tree/graph.h"

typedef struct nc_cut {
    uint8_t *side;
    int64_t weight[3]; /* of each side */
} nc_cut;

/* Lower is better: the separator's weight, raised for a lack of balance. */
double nc_cut_cost(const int64_t weight[3]);

/* Improve cut->side, and set the weights. The graph must have vertex weights. */
nestchol_status nc_thin_separator(const nc_graph *graph, nc_arena *scratch, nc_cut *cut);

#endif
