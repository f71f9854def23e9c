#include "cli/summary.h"

#include <string.h>

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Such as "1 leaf" and "2 leaves", after `before`. */
static void print_count(FILE *stream, const char *before, const json_t *report, const char *key,
                        const char *one, const char *many)
{
    const double count = nc_number_in(report, key);
    fprintf(stream, "%s%.0f %s", before, count, count == 1 ? one : many);
}

static void print_factor(FILE *stream, const json_t *report)
{
    fprintf(stream, "method    %s (%s)\n", text_in(report, "method"), text_in(report, "reason"));
    fprintf(stream, "factor    fill %.2f", nc_number_in(report, "fill"));
    print_count(stream, ", ", report, "levels", "level", "levels");
    print_count(stream, ", ", report, "leaves", "leaf", "leaves");
    if (nc_number_in(report, "repairs") > 0)
        print_count(stream, ", ", report, "repairs", "repair", "repairs");
    if (nc_number_in(report, "null_pivots") > 0)
        print_count(stream, ", ", report, "null_pivots", "null pivot", "null pivots");
    fputc('\n', stream);
}

/* How a solve converged, unless by its residual. */
static void print_criterion(FILE *stream, const json_t *report)
{
    static const struct {
        const char *name, *words;
    } criteria[] = {{"energy", "by the error's estimated A-norm"},
                    {"error", "by the estimated error"},
                    {"backward_error", "as far as rounding allows"}};
    for (size_t k = 0; k < sizeof criteria / sizeof *criteria; k++)
        if (strcmp(text_in(report, "converged_by"), criteria[k].name) == 0)
            fprintf(stream, "          %s, with a backward error of %.1e\n", criteria[k].words,
                    nc_number_in(report, "backward_error"));
}

static void print_result(FILE *stream, const json_t *report)
{
    fprintf(stream, "result    %s", text_in(report, "status"));
    print_count(stream, " after ", report, "iterations", "iteration", "iterations");
    fprintf(stream, ", relative residual %.1e\n", nc_number_in(report, "relative_residual"));
    print_criterion(stream, report);
    if (json_is_number(json_object_get(report, "error")))
        fprintf(stream, "error     %.1e (b = A*1, so the largest |x_i - 1|)\n",
                nc_number_in(report, "error"));
}

static void print_costs(FILE *stream, const json_t *report)
{
    const json_t *seconds = json_object_get(report, "seconds");
    fprintf(stream, "seconds   read %.3f, analyse %.3f, factor %.3f, solve %.3f\n",
            nc_number_in(seconds, "read"), nc_number_in(seconds, "analyse"),
            nc_number_in(seconds, "factor"), nc_number_in(seconds, "solve"));
    print_count(stream, "machine   ", report, "workers", "worker", "workers");
    fprintf(stream, " (%s, %s mapping), peak memory %.1f MB\n", text_in(report, "scheduler"),
            text_in(report, "mapping"), nc_number_in(report, "peak_bytes") / 1e6);
}

static void print_levels(FILE *stream, const json_t *table)
{
    fprintf(stream, "\n%5s %5s %12s %12s %14s %8s\n", "depth", "level", "candidates", "eliminated",
            "entries", "kappa");
    for (size_t k = 0; k < json_array_size(table); k++) {
        const json_t *row = json_array_get(table, k);
        fprintf(stream, "%5.0f %5.0f %12.0f %12.0f %14.0f ", nc_number_in(row, "depth"),
                nc_number_in(row, "level"), nc_number_in(row, "candidates"),
                nc_number_in(row, "eliminated"), nc_number_in(row, "entries"));
        const double kappa = nc_number_in(row, "kappa");
        if (kappa > 0)
            fprintf(stream, "%8.3g\n", kappa);
        else
            fprintf(stream, "%8s\n", "-");
    }
}

static void print_ranks(FILE *stream, const json_t *table)
{
    fprintf(stream, "\n%5s %8s %12s %12s %12s %12s\n", "rank", "workers", "unknowns", "peak MB",
            "resident MB", "sent MB");
    for (size_t k = 0; k < json_array_size(table); k++) {
        const json_t *row = json_array_get(table, k);
        fprintf(stream, "%5zu %8.0f %12.0f %12.1f %12.1f %12.1f\n", k, nc_number_in(row, "workers"),
                nc_number_in(row, "unknowns"), nc_number_in(row, "peak_bytes") / 1e6,
                nc_number_in(row, "peak_rss") / 1e6, nc_number_in(row, "bytes_sent") / 1e6);
    }
}

void nc_print_summary(FILE *stream, const json_t *report)
{
    print_count(stream, "system    ", report, "n", "unknown", "unknowns");
    print_count(stream, ", ", report, "nnz", "nonzero", "nonzeros");
    print_count(stream, ", ", report, "right_hand_sides", "right-hand side", "right-hand sides");
    fputc('\n', stream);
    print_factor(stream, report);
    print_result(stream, report);
    print_costs(stream, report);
    if (json_object_get(report, "ranks"))
        print_ranks(stream, json_object_get(report, "ranks"));
    if (json_object_get(report, "level_table"))
        print_levels(stream, json_object_get(report, "level_table"));
}
