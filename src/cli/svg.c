#include "cli/svg.h"

#include <stdarg.h>

void nc_svg_begin(FILE *file, double width, double height)
{
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' "
            "viewBox='0 0 %.0f %.0f' font-family='sans-serif' font-size='12'>\n",
            width, height, width, height);
    nc_svg_box(file, 0, 0, width, height, "white", 1);
}

void nc_svg_end(FILE *file)
{
    fputs("</svg>\n", file);
}

void nc_svg_text(FILE *file, double x, double y, const char *anchor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(file, "<text x='%.1f' y='%.1f' text-anchor='%s'>", x, y, anchor);
    vfprintf(file, format, arguments);
    fputs("</text>\n", file);
    va_end(arguments);
}

void nc_svg_box(FILE *file, double x, double y, double width, double height, const char *colour,
                double opacity)
{
    fprintf(file, "<rect x='%g' y='%g' width='%g' height='%g' fill='%s' opacity='%.2g'/>\n", x, y,
            width, height, colour, opacity);
}

void nc_svg_line(FILE *file, double x1, double y1, double x2, double y2, const char *colour)
{
    fprintf(file, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>\n", x1, y1, x2, y2, colour);
}

const char *nc_svg_colour(int index)
{
    static const char *const colours[NC_SVG_COLOURS] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                        "#e69f00", "#56b4e9", "#7b3294", "#555555"};
    return colours[index % NC_SVG_COLOURS];
}
