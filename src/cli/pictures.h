/* Pictures of a solve, and the list of its pivots. */
#ifndef NC_CLI_PICTURES_H
#define NC_CLI_PICTURES_H

#include "base/arena.h"
#include "cli/command.h"
#include "cli/json.h"

enum { NC_TREE_PICTURE, NC_HISTORY_PICTURE, NC_FACTOR_PICTURE, NC_PIVOT_LIST, NC_PICTURES };

typedef struct nc_pictures {
    nestchol_solver *solver;
    const char *path[NC_PICTURES]; /* NULL for one that is not wanted */
} nc_pictures;

/* A child parser, whose input is an nc_pictures with its solver set. */
extern const struct argp nc_picture_flags;

/* After the solve: write those that were asked for, or die. */
void nc_write_pictures(const nc_pictures *pictures);

/* What the pictures are drawn from. */
typedef struct nc_subject {
    nestchol_solver *solver;
    const json_t *report; /* the detailed one */
    nc_arena *scratch;
} nc_subject;

/* Each writes an SVG document of the nc_subject at `subject`. */
nestchol_status nc_draw_tree(FILE *file, void *subject);
nestchol_status nc_draw_history(FILE *file, void *subject);
nestchol_status nc_draw_factor(FILE *file, void *subject);

#endif
