/* What the subcommands' argp parsers share. */
#ifndef NC_CLI_ARGUMENTS_H
#define NC_CLI_ARGUMENTS_H

#include "cli/command.h"

/* The first key of an option that has no letter. */
enum { NC_FIRST_KEY = 256 };

/* argp_parse, with a suggestion for a misspelt option. Exits on bad usage. */
void nc_parse_arguments(const struct argp *parser, int argc, char **argv, void *input);

/* For a parser's default case: store `count` positional arguments, and refuse more or fewer.
 * `names` is for the message. */
error_t nc_positional(int key, const char *argument, const struct argp_state *state,
                      const char **values, unsigned count, const char *names);

/* The place of `word` among "name|name|...", or death. */
int nc_choice(const char *what, const char *word, const char *choices);

/* A number in [least, most], or death. */
double nc_real(const char *what, const char *text, double least, double most);
int64_t nc_integer(const char *what, const char *text, int64_t least, int64_t most);

/* The format that --format names, or without it the one that the file's name implies. */
nestchol_format nc_output_format(const char *choice, const char *path);

#define NC_FORMAT_OPTION(key)                                                                      \
    {                                                                                              \
        "format", key, "mtx|petsc", 0,                                                             \
            "Matrix Market or PETSc binary (default: petsc for a name that ends in .petsc or "     \
            ".bin, else mtx)",                                                                     \
            0                                                                                      \
    }

#endif
