/* The pattern of L in the order of elimination. A cell's colour is the level of its columns, and
 * its depth of colour is the share of its entries that are stored, on a logarithmic scale. */
#include <math.h>

#include "base/numbers.h"
#include "cli/pictures.h"
#include "cli/svg.h"

enum { MARGIN = 12, TOP = 36, SIZE = 600, MOST_CELLS = 200, KEY = 130, SHADES = 4 };

typedef struct pattern {
    int64_t n, side;
    nestchol_pivot *pivots;
    int64_t *cells;
} pattern;

/* From 0 for an empty cell to SHADES for a full one. */
static int shade_of(const pattern *p, int64_t i, int64_t j)
{
    const double width = (double)p->n / (double)p->side;
    const double depth = log1p((double)p->cells[i * p->side + j]) / log1p(width * width);
    return (int)ceil(SHADES * fmin(depth, 1));
}

/* Cells of one shade that lie one above another become one rectangle. */
static void draw_column(FILE *file, const pattern *p, int64_t j)
{
    const int level = p->pivots[(2 * j + 1) * p->n / (2 * p->side)].level;
    for (int64_t i = j, end; i < p->side; i = end) {
        const int shade = shade_of(p, i, j);
        for (end = i + 1; end < p->side && shade_of(p, end, j) == shade;)
            end++;
        if (shade > 0)
            nc_svg_box(file, (double)j, (double)i, 1, (double)(end - i), nc_svg_colour(level - 1),
                       (shade + 1.0) / (SHADES + 1));
    }
}

static void draw_key(FILE *file, int64_t levels)
{
    for (int l = 0; l < NC_MIN(levels, NC_SVG_COLOURS); l++) {
        const double x = MARGIN + SIZE - KEY, y = TOP + 10 + 18 * l;
        nc_svg_box(file, x, y, 12, 12, nc_svg_colour(l), 1);
        if (l + NC_SVG_COLOURS < levels)
            nc_svg_text(file, x + 18, y + 10, "start", "levels %d, %d...", l + 1,
                        l + 1 + NC_SVG_COLOURS);
        else
            nc_svg_text(file, x + 18, y + 10, "start", "level %d", l + 1);
    }
}

nestchol_status nc_draw_factor(FILE *file, void *subject)
{
    const nc_subject *s = subject;
    const nestchol_report *report = nestchol_get_report(s->solver);
    pattern p = {report->n, .side = NC_MAX(1, NC_MIN(report->n, MOST_CELLS))};
    p.pivots = NC_ZEROS(s->scratch, nestchol_pivot, p.n + 1);
    p.cells = NC_NEW(s->scratch, int64_t, p.side * p.side);
    NC_CHECK(s->scratch);
    NC_TRY(nestchol_get_pivots(s->solver, p.pivots));
    NC_TRY(nestchol_get_pattern(s->solver, p.side, p.cells));
    nc_svg_begin(file, SIZE + 2 * MARGIN, TOP + SIZE + MARGIN);
    nc_svg_text(file, MARGIN, 22, "start", "L under %s: n = %lld, fill = %.2f, leaves = %lld",
                report->method, (long long)p.n, report->fill, (long long)report->leaves);
    nc_svg_box(file, MARGIN, TOP, SIZE, SIZE, "black", 0.03);
    fprintf(file, "<g transform='translate(%d %d) scale(%g)' shape-rendering='crispEdges'>\n",
            MARGIN, TOP, SIZE / (double)p.side);
    for (int64_t j = 0; j < NC_MIN(p.side, p.n); j++)
        draw_column(file, &p, j);
    fputs("</g>\n", file);
    draw_key(file, report->levels);
    nc_svg_end(file);
    return NESTCHOL_OK;
}
