/* Keeps a command's outputs off each other and off its inputs, by whatever names they go. */
#ifndef NC_CLI_PATHS_H
#define NC_CLI_PATHS_H

#include <stdbool.h>

typedef enum nc_use {
    NC_READS,
    NC_UPDATES, /* reads a file that an NC_SOLVES may replace */
    NC_WRITES,
    NC_SOLVES, /* writes x */
    NC_PRINTS  /* on standard output, unless a file is written there */
} nc_use;

typedef struct nc_path {
    nc_use use;
    const char *role; /* such as "--rhs" */
    const char *name; /* NULL if it was not given; "-" is standard input or output */
} nc_path;

#define NC_PRINTOUT ((nc_path){NC_PRINTS, "standard output", "-"})

/* Die if one of the paths would spoil another. The list ends with {0}. */
void nc_check_paths(const nc_path *paths);

/* Whether an output with this name, which may be NULL, goes to standard output. */
bool nc_is_standard_output(const char *name);

#endif
