/* The options of a solver. They are declared once, in options.c. */
#ifndef NC_POLICY_OPTIONS_H
#define NC_POLICY_OPTIONS_H

#include <stdbool.h>

#include "base/status.h"

typedef enum nc_option {
    NC_OPTION_TOL,
    NC_OPTION_MAX_ITERATIONS,
    NC_OPTION_STOP,
    NC_OPTION_METHOD,
    NC_OPTION_PRESET,
    NC_OPTION_KAPPA,
    NC_OPTION_DROP_TOL,
    NC_OPTION_BLOCK_SIZE,
    NC_OPTION_ORDERING,
    NC_OPTION_DISSECTION,
    NC_OPTION_LEAVES,
    NC_OPTION_SPLIT,
    NC_OPTION_SEED,
    NC_OPTION_WORKERS,
    NC_OPTION_MAPPING,
    NC_OPTION_BACKWARD_ADJUST,
    NC_OPTION_MEMORY_LIMIT,
    NC_OPTION_ISA,
    NC_OPTION_RECORD,
    NC_OPTION_PRECISION,
    NC_OPTION_COUNT
} nc_option;

enum { NC_MOST_LEAVES = 16384 };

/* A choice is held as its place among the choices, not counting "auto". */
typedef struct nc_options {
    double value[NC_OPTION_COUNT];
    bool given[NC_OPTION_COUNT];
} nc_options;

nestchol_status nc_set_option(nc_options *options, const char *name, const char *text);
nestchol_status nc_set_option_number(nc_options *options, const char *name, double value);

/* The option's value: as it was set, or else the preset's, or else its default. Where all that
 * leaves it at "auto", the result is `automatic`. */
double nc_option_or(const nc_options *options, nc_option option, double automatic);

static inline bool nc_option_is_auto(const nc_options *options, nc_option option)
{
    return nc_option_or(options, option, -1) < 0;
}

#endif
