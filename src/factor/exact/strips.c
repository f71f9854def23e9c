#include "factor/exact/strips.h"

#include <string.h>

#include "base/denormals.h"
#include "base/numbers.h"
#include "factor/exact/columns.h"

/* Add the strip that starts at column `first` to the sizes of a list. */
static nc_stored_panel count_strip(const nc_summand *summand, int32_t first, nc_panels *sizes)
{
    const int32_t size = nc_summand_size(summand), end = first < summand->own ? summand->own : size;
    return nc_count_panel(sizes, size - first, NC_MIN(NC_STRIP, end - first));
}

nestchol_status nc_start_dense_front(const nc_node_job *job)
{
    const int32_t own = job->summand->own;
    nc_factor factor = {.size = nc_summand_size(job->summand)};
    nc_panels strips = {.precision = nc_dense_precision(job->recipe)};
    for (int32_t first = 0; first < own; first += NC_STRIP)
        count_strip(job->summand, first, &strips);
    job->facts->size = factor.size;
    job->facts->bytes = nc_panels_bytes(&strips);
    nc_add_level(job->facts, (nc_level){own, own, nc_trapezoid_entries(factor.size, own), 0});
    return nc_create_factor(job->summand, job->factor, &factor);
}

static nc_panel open_strip(const nc_block *block)
{
    const nc_panels panels = nc_open_panels(block);
    return nc_panel_at(&panels, 0);
}

static nestchol_status create_strip(const nc_node_job *job, int32_t first, nc_block *block)
{
    const nc_summand *summand = job->summand;
    nc_panels panels = {.precision = nc_dense_precision(job->recipe)};
    const nc_stored_panel stored = count_strip(summand, first, &panels);
    NC_TRY(nc_create_panels(block, &panels));
    nc_block_prefault(block);
    panels.panel[0] = stored;
    const int32_t origin = first < summand->own ? first : first - summand->own;
    for (int64_t k = 0; k < stored.rows; k++)
        panels.index[k] = origin + (int32_t)k;
    memset(panels.value, 0, (size_t)panels.value_count * panels.precision);
    return NESTCHOL_OK;
}

/* A summand has no entry between two unknowns of its halo, so only pivot strips need this. */
static nestchol_status set_columns(const nc_node_job *job, int32_t first, nc_panel strip)
{
    const int32_t size = nc_summand_size(job->summand);
    const nc_line *lines = nc_find_lines(&job->summand->matrix, size, job->scratch);
    int32_t *row_of = NC_NEW(job->scratch, int32_t, size);
    NC_CHECK(job->scratch);
    for (int32_t i = 0; i < size; i++)
        row_of[i] = i - first;
    for (int32_t k = 0; k < strip.columns; k++)
        nc_set_column(job, lines[first + k], first + k, row_of, strip);
    return NESTCHOL_OK;
}

/* `child_place` takes the child's halo into the front, and `place` is room for as many. */
static void add_terms(const nc_recipe *recipe, const nc_panels *terms, const int32_t *child_place,
                      int32_t *place, int32_t first, nc_panel strip)
{
    for (int32_t e = 0; e < terms->count; e++) {
        const nc_panel term = nc_panel_at(terms, e);
        if (child_place[term.index[0]] >= first + strip.columns ||
            child_place[term.index[term.columns - 1]] < first)
            continue;
        for (int32_t k = 0; k < term.rows; k++)
            place[k] = child_place[term.index[k]];
        nc_kernels_of(recipe)->extend_add(term, place, first, strip);
    }
}

nestchol_status nc_assemble_strip(const nc_node_job *job, const nc_block_list children[2],
                                  int32_t first, nc_block *strip)
{
    const nc_summand *summand = job->summand;
    int32_t *place = NC_NEW(job->scratch, int32_t, nc_summand_size(summand));
    NC_CHECK(job->scratch);
    NC_TRY(create_strip(job, first, strip));
    const nc_panel sum = open_strip(strip);
    if (first < summand->own)
        NC_TRY(set_columns(job, first, sum));
    for (int c = 0; c < 2; c++)
        for (int k = 0; k < children[c].count; k++) {
            const nc_panels terms = nc_open_panels(children[c].block[k]);
            add_terms(job->recipe, &terms, summand->child_place[c], place, first, sum);
        }
    return NESTCHOL_OK;
}

/* All strips end at the front's last row. */
nestchol_status nc_update_strip(const nc_recipe *recipe, const nc_block *pivots, nc_block *strip)
{
    const unsigned mode = nc_flush_denormals();
    const nestchol_status status =
        nc_kernels_of(recipe)->update(open_strip(pivots), true, open_strip(strip));
    nc_restore_denormals(mode);
    return status;
}

nestchol_status nc_factor_strip(const nc_recipe *recipe, nc_block *strip, int64_t *null_pivots)
{
    const unsigned mode = nc_flush_denormals();
    const nestchol_status status = nc_kernels_of(recipe)->factor(open_strip(strip), null_pivots);
    nc_restore_denormals(mode);
    return status;
}
