/* The rule `exact`: a multifrontal Cholesky factorization.
 *
 * A leaf runs through its supernodes in one go. An inner node is one dense front, which is cut into
 * strips of columns so that its steps can run as separate tasks: after nc_open_front, each strip
 * is assembled, takes the updates of the pivot strips before it, and is then factored if it holds
 * pivots. The strips of the halo become the Schur complement. */
#ifndef NC_FACTOR_EXACT_H
#define NC_FACTOR_EXACT_H

#include "factor/assemble.h"
#include "factor/supernodes.h"

nestchol_status nc_factor_supernodes(const nc_summand *summand, const nc_supernodes *supernodes,
                                     const nc_factor_recipe *recipe, nc_arena *arena,
                                     nc_arena *scratch, nc_factor *factor, nc_block *schur);

enum { NC_STRIP = 256 };

static inline int32_t nc_strip_count(int32_t columns)
{
    return (columns + NC_STRIP - 1) / NC_STRIP;
}

/* Columns first..first+columns-1 of a front, from their diagonal down. */
typedef struct nc_strip {
    int32_t first, rows, columns;
    int64_t lead;
    double *value;
    int64_t null_pivots;
} nc_strip;

/* Allocate the front, set out its strips (the pivots' and then the halo's), and leave the scaled
 * summand in `front`. */
nestchol_status nc_open_front(const nc_summand *summand, const nc_factor_recipe *recipe,
                              nc_arena *arena, nc_factor *factor, nc_block *front, nc_block *schur,
                              nc_strip *strips);

nestchol_status nc_assemble_strip(const nc_block *front, const nc_contribution children[2],
                                  nc_arena *scratch, const nc_strip *strip);

nestchol_status nc_update_strip(const nc_strip *pivots, const nc_strip *strip);

nestchol_status nc_factor_strip(nc_arena *scratch, nc_strip *strip);

#endif
