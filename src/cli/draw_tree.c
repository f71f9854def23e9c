/* The tree, with its root on the left and a row for each leaf. */
#include <math.h>
#include <string.h>

#include "cli/pictures.h"
#include "cli/svg.h"

enum { MARGIN = 12, TOP = 40, WIDTH = 180, HEIGHT = 34, COLUMN = 200, ROW = 40, LEAST_WIDTH = 560 };

typedef struct box {
    double x, y;
    int children;
    double factor_seconds, solve_seconds;
} box;

static void add_up_times(const json_t *tasks, int64_t count, box *boxes)
{
    const json_t *task;
    for (size_t k = 0; (task = json_array_get(tasks, k)); k++) {
        const int64_t t = (int64_t)nc_number_in(task, "node");
        if (t < 0 || t >= count) /* the record keeps the tasks of trees that were given up */
            continue;
        const bool solving = !strcmp(json_string_value(json_object_get(task, "phase")), "solve");
        *(solving ? &boxes[t].solve_seconds : &boxes[t].factor_seconds) +=
            nc_number_in(task, "end") - nc_number_in(task, "start");
    }
}

/* Children come before their parent, which stands midway between them. Returns the far corner. */
static box place_boxes(const json_t *nodes, box *boxes)
{
    box corner = {.x = LEAST_WIDTH, .y = TOP};
    const json_t *node;
    for (size_t t = 0; (node = json_array_get(nodes, t)); t++) {
        const int64_t parent = (int64_t)nc_number_in(node, "parent");
        boxes[t].x = MARGIN + COLUMN * nc_number_in(node, "depth");
        if (boxes[t].children == 0) {
            boxes[t].y = corner.y;
            corner.y += ROW;
        }
        if (parent >= 0) {
            boxes[parent].y += boxes[t].y / 2;
            boxes[parent].children++;
        }
        corner.x = fmax(corner.x, boxes[t].x + WIDTH + MARGIN);
    }
    return corner;
}

static void draw_node(FILE *file, const json_t *node, size_t t, const box *boxes)
{
    const box *b = &boxes[t];
    const int parent = (int)nc_number_in(node, "parent"),
              worker = (int)nc_number_in(node, "worker");
    if (parent >= 0)
        nc_svg_line(file, boxes[parent].x + WIDTH, boxes[parent].y + HEIGHT / 2.0, b->x,
                    b->y + HEIGHT / 2.0, "gray");
    nc_svg_box(file, b->x, b->y, WIDTH, HEIGHT, nc_svg_colour(worker), 0.3);
    nc_svg_text(file, b->x + 5, b->y + 14, "start", "%zu: %.0f unknowns", t,
                nc_number_in(node, "own"));
    nc_svg_text(file, b->x + 5, b->y + 29, "start", "worker %d, %.1f + %.1f ms", worker,
                1e3 * b->factor_seconds, 1e3 * b->solve_seconds);
}

nestchol_status nc_draw_tree(FILE *file, void *subject)
{
    const nc_subject *s = subject;
    const json_t *nodes = json_object_get(s->report, "nodes");
    const int64_t count = (int64_t)json_array_size(nodes);
    box *boxes = NC_ZEROS(s->scratch, box, count);
    NC_CHECK(s->scratch);
    add_up_times(json_object_get(s->report, "tasks"), count, boxes);
    const box corner = place_boxes(nodes, boxes);
    nc_svg_begin(file, corner.x, corner.y + MARGIN);
    nc_svg_text(file, MARGIN, 22, "start",
                "Each node's unknowns, the worker that factored it, and its factorization + PCG");
    for (size_t t = 0; t < (size_t)count; t++)
        draw_node(file, json_array_get(nodes, t), t, boxes);
    nc_svg_end(file);
    return NESTCHOL_OK;
}
