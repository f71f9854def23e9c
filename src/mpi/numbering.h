/* A hash table from rows of the whole matrix to this rank's numbers for them. */
#ifndef NC_MPI_NUMBERING_H
#define NC_MPI_NUMBERING_H

#include <string.h>

#include "base/arena.h"

typedef struct nc_binding {
    int32_t row, number; /* both -1 while it is free */
} nc_binding;

typedef struct nc_numbering {
    nc_binding *slots;
    uint64_t size;
} nc_numbering;

static inline nestchol_status nc_numbering_create(int64_t most_rows, nc_arena *arena,
                                                  nc_numbering *table)
{
    table->size = (uint64_t)(most_rows + most_rows / 2 + 16) | 15;
    table->slots = NC_NEW(arena, nc_binding, (int64_t)table->size);
    NC_CHECK(arena);
    memset(table->slots, -1, table->size * sizeof *table->slots);
    return NESTCHOL_OK;
}

/* The row's binding, or the free slot where it would go. Rows that differ in their lowest bits
 * alone land side by side, which keeps the matrix's locality. */
static inline nc_binding *nc_numbering_find(const nc_numbering *table, int32_t row)
{
    const uint32_t group = (uint32_t)row / 8 * 0x9e3779b1U;
    uint64_t at = ((group * (table->size / 8)) >> 32) * 8 + (uint32_t)row % 8;
    while (table->slots[at].row != row && table->slots[at].row >= 0)
        at = at + 1 < table->size ? at + 1 : 0;
    return &table->slots[at];
}

#endif
