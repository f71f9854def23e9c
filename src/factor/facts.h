/* What is known of a node's summand and factor without fetching their blocks. The tasks that make
 * those blocks leave these figures for the plans and the report. */
#ifndef NC_FACTOR_FACTS_H
#define NC_FACTOR_FACTS_H

#include <stdbool.h>
#include <stdint.h>

/* What a symbolic factorization foresees for a leaf. */
typedef struct nc_forecast {
    double entries, flops;
    int32_t widest_update;
} nc_forecast;

typedef struct nc_level {
    int64_t candidates, eliminated, entries;
    double kappa;
} nc_level;

enum { NC_MOST_LEVELS = 32 }; /* that are listed: the last row sums all from there on */

typedef struct nc_factor_facts {
    int32_t size, passed_count;
    int64_t bytes; /* that one sweep reads */
    int64_t null_pivots;
    int32_t levels;
    nc_level level[NC_MOST_LEVELS];
} nc_factor_facts;

/* The entries of L and D. */
int64_t nc_factor_entries(const nc_factor_facts *facts);

void nc_add_level(nc_factor_facts *facts, nc_level level);

typedef struct nc_node_facts {
    int32_t own, halo;
    int64_t entries, bytes; /* of its summand's matrix */
    bool in_floats;         /* which lost nothing by being stored so */
    nc_forecast forecast;
    nc_factor_facts factor;
    int worker; /* that owns it in a solve */
} nc_node_facts;

#endif
