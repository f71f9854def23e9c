/* Smoothing of a partition's borders. A cut between clusters is rough at their scale, and on an
 * unstructured mesh a smooth one needs a quarter fewer unknowns in its separators. */
#ifndef NC_TREE_SMOOTH_H
#define NC_TREE_SMOOTH_H

#include "base/parallel.h"
#include "sparse/csr.h"

/* Let border rows join the part that most of their neighbours are in. Parts are numbered from 0 to
 * parts - 1, and a row of part -1 belongs to none and stays there. `border` marks the rows with a
 * neighbour in another part; afterwards it still marks those, and some more. */
nestchol_status nc_smooth_parts(const nc_parallel *parallel, const nc_csr *a, int32_t parts,
                                nc_arena *scratch, int32_t *part, uint8_t *border);

#endif
