#include "cli/arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/suggest.h"

typedef struct search {
    nc_suggestion typed;
    const struct argp_option *match; /* an option that starts with what was typed */
} search;

static void search_options(const struct argp_option *option, search *s)
{
    for (; option && (option->name || option->key || option->doc); option++) {
        if (!option->name)
            continue;
        nc_offer(&s->typed, option->name, strlen(option->name));
        if (strncmp(option->name, s->typed.word, strlen(s->typed.word)) == 0)
            s->match = option;
    }
}

/* Returns the option that the argument names or abbreviates, or dies with a suggestion. */
static const struct argp_option *find_option(const struct argp *parser, const char *argument)
{
    static const struct argp_option built_in[] = {
        {.name = "help"}, {.name = "usage"}, {.name = "version"}, {0}};
    char name[NC_LONGEST_NAME + 2];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument + 2, "="), argument + 2);
    search s = {.typed.word = name};
    search_options(built_in, &s);
    search_options(parser->options, &s);
    for (const struct argp_child *child = parser->children; child && child->argp; child++)
        search_options(child->argp->options, &s);
    if (!s.match)
        nc_die(NESTCHOL_BAD_INPUT, "there is no option '--%s'%s", name, nc_suggest(&s.typed, "--"));
    return s.match;
}

void nc_parse_arguments(const struct argp *parser, int argc, char **argv, void *input)
{
    int end = 1;
    for (; end < argc && strcmp(argv[end], "--") != 0; end++)
        if (strcmp(argv[end], "--json") == 0)
            nc_report_failures_as_json(); /* early, for the arguments before it */
    for (int k = 1; k < end; k++)
        if (strncmp(argv[k], "--", 2) == 0 && find_option(parser, argv[k])->arg)
            k += !strchr(argv[k], '=');
    argp_err_exit_status = NC_EXIT_BAD_INPUT;
    if (argp_parse(parser, argc, argv, 0, NULL, input) != 0)
        nc_die(NESTCHOL_OUT_OF_MEMORY, "out of memory");
}

error_t nc_positional(int key, const char *argument, const struct argp_state *state,
                      const char **values, unsigned count, const char *names)
{
    if (key == ARGP_KEY_ARG && state->arg_num >= count)
        nc_die(NESTCHOL_BAD_INPUT, "'%s' is one argument too many; see '%s --help'", argument,
               state->name);
    if (key == ARGP_KEY_END && state->arg_num < count)
        nc_die(NESTCHOL_BAD_INPUT, "expected %s; see '%s --help'", names, state->name);
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    values[state->arg_num] = argument;
    return 0;
}

int nc_choice(const char *what, const char *word, const char *choices)
{
    int place = 0;
    for (const char *name = choices; *name; place++) {
        const size_t length = strcspn(name, "|");
        if (strlen(word) == length && strncmp(word, name, length) == 0)
            return place;
        name += length + (name[length] == '|');
    }
    nc_suggestion typed = {.word = word};
    nc_offer_choices(&typed, choices);
    nc_die(NESTCHOL_BAD_INPUT, "%s must be one of %s, not '%s'%s", what, choices, word,
           nc_suggest(&typed, ""));
}

double nc_real(const char *what, const char *text, double least, double most)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        nc_die(NESTCHOL_BAD_INPUT, "%s must be a number from %.10g to %.10g, not '%s'", what, least,
               most, text);
    return value;
}

int64_t nc_integer(const char *what, const char *text, int64_t least, int64_t most)
{
    const double value = nc_real(what, text, (double)least, (double)most);
    if (value != floor(value))
        nc_die(NESTCHOL_BAD_INPUT, "%s must be a whole number, not '%s'", what, text);
    return (int64_t)value;
}

nestchol_format nc_output_format(const char *choice, const char *path)
{
    if (choice)
        return (nestchol_format)nc_choice("--format", choice, "mtx|petsc");
    const char *suffix = strrchr(path, '.');
    const bool petsc = suffix && (strcmp(suffix, ".petsc") == 0 || strcmp(suffix, ".bin") == 0);
    return petsc ? NESTCHOL_PETSC_BINARY : NESTCHOL_MATRIX_MARKET;
}
