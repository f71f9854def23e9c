/* Dense lower trapezoids over some of a node's unknowns: the dense columns of a Cholesky factor, or
 * the terms of a dense Schur complement. */
#ifndef NC_FACTOR_PANELS_H
#define NC_FACTOR_PANELS_H

#include "sparse/sell.h"

/* The first `columns` of its rows are also its columns. */
typedef struct nc_panel {
    int32_t rows, columns;
    int32_t *index; /* rows */
    void *value;    /* rows x columns, by columns; above the diagonal it is undefined */
    nc_precision precision;
} nc_panel;

/* A panel as it is stored, with offsets into its list's arrays. */
typedef struct nc_stored_panel {
    int32_t rows, columns;
    int64_t index, value;
} nc_stored_panel;

typedef struct nc_panels {
    int32_t count;
    int32_t tallest; /* the most rows of any */
    int64_t index_count, value_count;
    nc_stored_panel *panel;
    int32_t *index;
    char *value;
    nc_precision precision; /* floats or doubles */
} nc_panels;

static inline nc_panel nc_panel_at(const nc_panels *panels, int32_t k)
{
    const nc_stored_panel p = panels->panel[k];
    return (nc_panel){p.rows, p.columns, panels->index + p.index,
                      panels->value + p.value * panels->precision, panels->precision};
}

/* Add one panel to the sizes of a list. Returns its place there. */
nc_stored_panel nc_count_panel(nc_panels *sizes, int32_t rows, int32_t columns);

void nc_arrange_panels(nc_panels *panels, nc_layout *layout);

/* For a block that holds such a list and nothing else. */
nestchol_status nc_create_panels(nc_block *block, nc_panels *panels);
nc_panels nc_open_panels(const nc_block *block);

/* The bytes that one sweep reads. */
int64_t nc_panels_bytes(const nc_panels *panels);

#endif
