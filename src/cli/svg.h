/* What the pictures share. All their text is the program's own, so none needs escaping. */
#ifndef NC_CLI_SVG_H
#define NC_CLI_SVG_H

#include <stdio.h>

void nc_svg_begin(FILE *file, double width, double height);
void nc_svg_end(FILE *file);

/* `anchor` is "start", "middle" or "end". */
void nc_svg_text(FILE *file, double x, double y, const char *anchor, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

void nc_svg_box(FILE *file, double x, double y, double width, double height, const char *colour,
                double opacity);
void nc_svg_line(FILE *file, double x1, double y1, double x2, double y2, const char *colour);

/* Colours that are easy to tell apart. They repeat after NC_SVG_COLOURS. */
enum { NC_SVG_COLOURS = 8 };
const char *nc_svg_colour(int index);

#endif
