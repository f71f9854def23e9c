#include "cli/solver_flags.h"

#include "cli/arguments.h"
#include "cli/suggest.h"

static error_t parse_flag(int key, char *argument, struct argp_state *state)
{
    const nestchol_option *option = nestchol_option_at(key - NC_FIRST_KEY);
    if (!option)
        return ARGP_ERR_UNKNOWN;
    char flag[NC_LONGEST_NAME];
    snprintf(flag, sizeof flag, "--%s", option->name);
    if (option->choices)
        nc_choice(flag, argument, option->choices);
    const nestchol_status status = nestchol_set(state->input, option->name, argument);
    if (status != NESTCHOL_OK)
        nc_die(status, "--%s", nestchol_message()); /* which starts with the option's name */
    return 0;
}

static struct argp_option flag_for(const nestchol_option *option, int key)
{
    char *help = NULL;
    if (asprintf(&help, "%s (default: %s)", option->help, option->fallback) < 0)
        help = NULL;
    const char *number = option->kind == NESTCHOL_OPTION_INTEGER ? "N" : "X";
    return (struct argp_option){.name = option->name,
                                .key = key,
                                .arg = option->choices ? option->choices : number,
                                .doc = nc_require_memory(help)};
}

const struct argp_child *nc_solver_flags(void)
{
    static struct argp parser = {.parser = parse_flag};
    static const struct argp_child children[] = {{&parser, 0, "Solver options:", -2}, {0}};
    int count = 0;
    while (nestchol_option_at(count))
        count++;
    struct argp_option *flags = nc_new_array(count + 1, sizeof *flags);
    for (int k = 0; k < count; k++)
        flags[k] = flag_for(nestchol_option_at(k), NC_FIRST_KEY + k);
    parser.options = flags;
    return children;
}
