/* The relative residual against the iteration, on a logarithmic scale. */
#include <math.h>

#include "cli/pictures.h"
#include "cli/svg.h"

enum { LEFT = 56, TOP = 36, WIDTH = 480, HEIGHT = 280, MARGIN = 44, MOST_TICKS = 10 };

typedef struct axes {
    int iterations;
    int low, high; /* powers of ten */
} axes;

/* A residual of zero lies on the lower edge. */
static double y_of(const axes *a, double power)
{
    return TOP + HEIGHT * (a->high - fmax(power, a->low)) / (a->high - a->low);
}

static double x_of(const axes *a, double iteration)
{
    return LEFT + WIDTH * iteration / a->iterations;
}

static axes fit_axes(const json_t *history)
{
    axes a = {(int)fmax(1, (double)json_array_size(history)), -1, 0};
    for (size_t k = 0; k < json_array_size(history); k++) {
        const double residual = json_number_value(json_array_get(history, k));
        if (residual > 0) {
            a.low = (int)fmin(a.low, floor(log10(residual)));
            a.high = (int)fmax(a.high, ceil(log10(residual)));
        }
    }
    return a;
}

/* The least of 1, 2, 5, 10, 20... that covers `span` in few enough steps. */
static int tick_step(int span)
{
    static const int leading[] = {1, 2, 5};
    for (int scale = 1;; scale *= 10)
        for (int k = 0; k < 3; k++)
            if (leading[k] * scale * MOST_TICKS >= span)
                return leading[k] * scale;
}

static void draw_axes(FILE *file, const axes *a)
{
    for (int power = a->high; power >= a->low; power -= tick_step(a->high - a->low)) {
        nc_svg_line(file, LEFT, y_of(a, power), LEFT + WIDTH, y_of(a, power), "#ddd");
        nc_svg_text(file, LEFT - 6, y_of(a, power) + 4, "end", "1e%d", power);
    }
    for (int k = 0; k <= a->iterations; k += tick_step(a->iterations)) {
        nc_svg_line(file, x_of(a, k), TOP, x_of(a, k), TOP + HEIGHT, "#ddd");
        nc_svg_text(file, x_of(a, k), TOP + HEIGHT + 16, "middle", "%d", k);
    }
    nc_svg_text(file, x_of(a, a->iterations / 2.0), TOP + HEIGHT + 34, "middle", "iteration");
}

nestchol_status nc_draw_history(FILE *file, void *subject)
{
    const nc_subject *s = subject;
    const nestchol_report *report = nestchol_get_report(s->solver);
    const json_t *history = json_object_get(s->report, "history");
    const axes a = fit_axes(history);
    nc_svg_begin(file, LEFT + WIDTH + MARGIN, TOP + HEIGHT + MARGIN);
    nc_svg_text(file, LEFT, 22, "start", "Relative residual under %s: %.1e after iteration %lld",
                report->method, report->relative_residual, (long long)report->iterations);
    draw_axes(file, &a);
    fprintf(file, "<g fill='%s'>\n", nc_svg_colour(0));
    for (size_t k = 0; k < json_array_size(history); k++) {
        const json_t *residual = json_array_get(history, k);
        if (json_is_number(residual))
            fprintf(file, "<circle cx='%.1f' cy='%.1f' r='2.5'/>\n", x_of(&a, (double)k + 1),
                    y_of(&a, log10(json_number_value(residual))));
    }
    fputs("</g>\n", file);
    nc_svg_end(file);
    return NESTCHOL_OK;
}
