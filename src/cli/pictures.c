#include "cli/pictures.h"

#include <string.h>

#include "cli/arguments.h"
#include "io/output.h"

static const struct argp_option options[] = {
    {"draw-tree", NC_FIRST_KEY + NC_TREE_PICTURE, "FILE", 0,
     "Draw the tree as SVG, with each node's size, time and worker", 0},
    {"draw-history", NC_FIRST_KEY + NC_HISTORY_PICTURE, "FILE", 0,
     "Draw the residual at each iteration", 0},
    {"draw-factor", NC_FIRST_KEY + NC_FACTOR_PICTURE, "FILE", 0,
     "Draw the factor's pattern, coloured by level", 0},
    {"pivots", NC_FIRST_KEY + NC_PIVOT_LIST, "FILE", 0,
     "Write each unknown's place in the elimination, node and level, as a Matrix Market array", 0},
    {0}};

static error_t parse_flag(int key, char *argument, struct argp_state *state)
{
    nc_pictures *pictures = state->input;
    const int which = key - NC_FIRST_KEY;
    if (which < 0 || which >= NC_PICTURES)
        return ARGP_ERR_UNKNOWN;
    if (strcmp(argument, "-") == 0)
        nc_die(NESTCHOL_BAD_INPUT, "--%s needs a file: standard output takes the report",
               options[which].name);
    if (which == NC_TREE_PICTURE)
        nc_require(nestchol_set(pictures->solver, "record", "on"));
    pictures->path[which] = argument;
    return 0;
}

const struct argp nc_picture_flags = {options, .parser = parse_flag};

static nestchol_status write_pivots(const char *path, nestchol_solver *solver, nc_arena *arena)
{
    const int64_t n = nestchol_get_report(solver)->n;
    nestchol_pivot *pivots = NC_NEW(arena, nestchol_pivot, n);
    double *columns = NC_NEW(arena, double, 3 * n);
    NC_CHECK(arena);
    NC_TRY(nestchol_get_pivots(solver, pivots));
    for (int64_t k = 0; k < n; k++) {
        columns[pivots[k].row] = (double)k;
        columns[n + pivots[k].row] = pivots[k].node;
        columns[2 * n + pivots[k].row] = pivots[k].level;
    }
    return nestchol_write_file(path, NESTCHOL_MATRIX_MARKET, NULL,
                               &(nestchol_vectors){n, 3, columns});
}

static void write_picture(int which, const char *path, nestchol_solver *solver)
{
    static nestchol_status (*const draw[])(FILE *, void *) = {nc_draw_tree, nc_draw_history,
                                                              nc_draw_factor};
    const char *text = NULL;
    nc_require(nestchol_report_json(solver, true, &text));
    json_t *report = nc_require_memory(json_loads(text, 0, NULL));
    nc_arena arena = {0};
    nc_require(which == NC_PIVOT_LIST
                   ? write_pivots(path, solver, &arena)
                   : nc_write_whole(path, draw[which], &(nc_subject){solver, report, &arena}));
    nc_arena_free(&arena);
    json_decref(report);
}

void nc_write_pictures(const nc_pictures *pictures)
{
    for (int which = 0; which < NC_PICTURES; which++)
        if (pictures->path[which])
            write_picture(which, pictures->path[which], pictures->solver);
}
