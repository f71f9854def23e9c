/* What a node's factorization takes and leaves.
 *
 * A node numbers its own unknowns, then its halo, then the pivots that its children passed up.
 * Its Schur complement is over its halo, and then the pivots that it passes up in turn. */
#ifndef NC_FACTOR_FACTOR_H
#define NC_FACTOR_FACTOR_H

#include "base/isa.h"
#include "tree/summand.h"

typedef enum nc_rule { NC_DROP, NC_SAMPLE, NC_EXACT, NC_DIAGONAL } nc_rule;

typedef struct nc_factor_recipe {
    nc_rule rule;
    double kappa, drop_tol;
    double compensation;   /* how much of each dropped entry moves to the diagonal, from 0 to 1 */
    double shift;          /* the share by which the diagonal is raised, under `drop` and `exact` */
    const uint8_t *pinned; /* rows of A that are tied to ground by their diagonal entry; or NULL */
    nc_ordering ordering;
    nc_isa isa;
    bool precise; /* store L in the next wider type, since next to nothing is dropped */
} nc_factor_recipe;

static inline bool nc_is_pinned(const nc_factor_recipe *recipe, const nc_summand *summand,
                                int32_t k)
{
    return recipe->pinned && recipe->pinned[summand->original[k]];
}

/* Dense columns of a Cholesky factor. The first `columns` of the rows are their pivots. */
typedef struct nc_panel {
    int32_t rows, columns;
    const int32_t *index; /* rows */
    double *value;        /* rows x columns, by columns; above the diagonal it is undefined */
} nc_panel;

typedef struct nc_level {
    int64_t candidates, eliminated, entries;
    double kappa;
} nc_level;

enum { NC_MOST_LEVELS = 32 }; /* that are listed: the last row sums all from there on */

/* The node's part of the factor of S A S: first sparse columns, then dense ones. */
typedef struct nc_factor {
    int32_t size;         /* all its unknowns */
    int32_t inherited[2]; /* from each child */
    int32_t passed_count;
    int32_t *passed;
    double *scale;     /* S over own and halo unknowns; NULL for the identity */
    bool diagonal;     /* there are no columns, and `scale` is the whole preconditioner */
    nc_slices columns; /* the entries of -L, with D^-1 as the diagonal */
    int32_t *pivots;   /* of those columns, level by level */
    int32_t panel_count, tallest_panel;
    nc_panel *panels;
    int64_t null_pivots;
    int32_t worker; /* that owns it in PCG */
    int32_t levels;
    nc_level level[NC_MOST_LEVELS];
} nc_factor;

/* A dense symmetric matrix over some of a node's unknowns, as a lower triangle by columns. */
typedef struct nc_element {
    int32_t n;
    const int32_t *index;
    double *value; /* n x n */
} nc_element;

/* A matrix on its way up the tree: an assembled front, or a Schur complement. Its reader frees it.
 * Under `sample` the diagonal holds the edges to ground. */
typedef struct nc_block {
    nc_arena arena;
    nc_rows rows;
    int32_t inherited[2];
    int32_t element_count; /* under `exact`, in place of the rows */
    nc_element *elements;
} nc_block;

/* The entries of L and D. */
int64_t nc_factor_entries(const nc_factor *factor);

/* The bytes that one sweep reads. */
int64_t nc_factor_bytes(const nc_factor *factor);

/* Start a node's factor, with no columns yet. */
nestchol_status nc_factor_start(const nc_summand *summand, nc_rule rule, nc_arena *arena,
                                nc_factor *factor);

void nc_factor_add_level(nc_factor *factor, nc_level level);

#endif
