#include "factor/panels.h"

#include "base/numbers.h"

nc_stored_panel nc_count_panel(nc_panels *sizes, int32_t rows, int32_t columns)
{
    const nc_stored_panel panel = {rows, columns, sizes->index_count, sizes->value_count};
    sizes->count++;
    sizes->tallest = NC_MAX(sizes->tallest, rows);
    sizes->index_count += rows;
    sizes->value_count += (int64_t)rows * columns;
    return panel;
}

void nc_arrange_panels(nc_panels *panels, nc_layout *layout)
{
    panels->panel = NC_ARRAY(layout, nc_stored_panel, panels->count);
    panels->index = NC_ARRAY(layout, int32_t, panels->index_count);
    panels->value = nc_next_array(layout, panels->value_count, panels->precision);
}

static void arrange(void *view, nc_layout *layout)
{
    nc_arrange_panels(view, layout);
}

nestchol_status nc_create_panels(nc_block *block, nc_panels *panels)
{
    return nc_block_create(block, arrange, panels, sizeof *panels);
}

nc_panels nc_open_panels(const nc_block *block)
{
    nc_panels panels;
    nc_block_open(block, arrange, &panels, sizeof panels);
    return panels;
}

int64_t nc_panels_bytes(const nc_panels *panels)
{
    return panels->value_count * panels->precision +
           panels->index_count * (int64_t)sizeof *panels->index;
}
