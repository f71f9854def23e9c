#include "policy/options.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/singleton.h"
#include "base/store.h"

#define INTEGER(name, fallback, least, most, help)                                                 \
    {                                                                                              \
        name, NESTCHOL_OPTION_INTEGER, fallback, NULL, least, most, help                           \
    }
#define REAL(name, fallback, least, most, help)                                                    \
    {                                                                                              \
        name, NESTCHOL_OPTION_REAL, fallback, NULL, least, most, help                              \
    }
#define CHOICE(name, fallback, choices, help)                                                      \
    {                                                                                              \
        name, NESTCHOL_OPTION_CHOICE, fallback, choices, 0, 0, help                                \
    }

/* Choices stand in the order of the enumeration that they become. */
static const nestchol_option TABLE[NC_OPTION_COUNT] = {
    [NC_OPTION_TOL] = REAL("tol", "1e-8", 1e-300, 1, "Relative tolerance of a solve"),
    [NC_OPTION_MAX_ITERATIONS] =
        INTEGER("max-iterations", "100000", 0, 1e9, "Most iterations of a solve"),
    [NC_OPTION_STOP] = CHOICE("stop", "residual", "residual|energy",
                              "Stop on the true residual, or on an estimate of the error's A-norm"),
    [NC_OPTION_METHOD] =
        CHOICE("method", "auto", "auto|drop|sample|exact|diagonal", "Rule for fill"),
    [NC_OPTION_PRESET] =
        CHOICE("preset", "none", "none|thesis", "Defaults of the published configuration"),
    [NC_OPTION_KAPPA] = REAL("kappa", "auto", 1, 1e30, "Bound on the norm of L's inverse"),
    [NC_OPTION_DROP_TOL] =
        REAL("drop-tol", "auto", 0, 1e30, "Size under which fill is dropped or sampled"),
    [NC_OPTION_BLOCK_SIZE] = INTEGER("block-size", "auto", 1, 255, "Unknowns at each vertex"),
    [NC_OPTION_ORDERING] = CHOICE("ordering", "auto", "auto|amd|nd|rcm|bfs|natural",
                                  "Order of elimination within a node"),
    [NC_OPTION_DISSECTION] =
        CHOICE("dissection", "auto", "auto|clustered|top|full|refined", "How the tree is cut"),
    [NC_OPTION_LEAVES] = INTEGER("leaves", "auto", 1, NC_MOST_LEAVES, "Leaves of the tree"),
    [NC_OPTION_SPLIT] =
        REAL("split", "auto", 1, 2048, "Split each leaf that holds over 1/split of the entries"),
    [NC_OPTION_SEED] = INTEGER("seed", "0", 0, 4294967295.0, "Seed of dissection and sampling"),
    [NC_OPTION_WORKERS] = INTEGER("workers", "auto", 1, NC_MOST_WORKERS, "Threads"),
    [NC_OPTION_MAPPING] =
        CHOICE("mapping", "static", "static|dynamic",
               "Keep a node's PCG tasks on one worker, or let the scheduler choose"),
    [NC_OPTION_BACKWARD_ADJUST] =
        CHOICE("backward-adjust", "on", "off|on",
               "In the backward sweep, run inner nodes first and anywhere"),
    [NC_OPTION_MEMORY_LIMIT] =
        REAL("memory-limit", "auto", 1, 1e18, "Most bytes to hold; by default, what is free"),
    [NC_OPTION_ISA] =
        CHOICE("isa", "auto", "auto|portable|avx2|avx512", "Widest instruction set to use"),
    [NC_OPTION_RECORD] = CHOICE("record", "off", "off|on", "Keep a record of every task"),
    [NC_OPTION_PRECISION] = CHOICE("precision", "auto", "auto|double|single",
                                   "Of the exact factor; x meets the same tolerance in either"),
};

/* The preset also splits the tree by the worker count, which the plan knows. */
static const char *const THESIS[NC_OPTION_COUNT] = {
    [NC_OPTION_METHOD] = "drop",  [NC_OPTION_KAPPA] = "5",        [NC_OPTION_DROP_TOL] = "1e-2",
    [NC_OPTION_ORDERING] = "amd", [NC_OPTION_DISSECTION] = "top", [NC_OPTION_STOP] = "energy"};

static const double AUTOMATIC = -1;

const nestchol_option *nestchol_option_at(int index)
{
    return index >= 0 && index < NC_OPTION_COUNT ? &TABLE[index] : NULL;
}

static bool same_name(const char *declared, const char *given)
{
    for (; *declared; declared++, given++)
        if (*declared != (*given == '_' ? '-' : *given))
            return false;
    return !*given;
}

static nestchol_status find(const char *name, const nestchol_option **option)
{
    for (*option = TABLE; name && *option < TABLE + NC_OPTION_COUNT; ++*option)
        if (same_name((*option)->name, name))
            return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_BAD_INPUT, "there is no option \"%.60s\"", name ? name : "");
}

static nestchol_status check_number(const nestchol_option *option, double value)
{
    if (option->kind == NESTCHOL_OPTION_CHOICE)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "%s must be one of %s, not the number %g", option->name,
                       option->choices, value);
    const bool whole = option->kind == NESTCHOL_OPTION_INTEGER;
    if (value >= option->least && value <= option->most && (!whole || value == floor(value)))
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_BAD_INPUT, "%s must be %s from %.10g to %.10g, not %.10g", option->name,
                   whole ? "an integer" : "a number", option->least, option->most, value);
}

static nestchol_status parse_choice(const nestchol_option *option, const char *text, double *value)
{
    int place = strncmp(option->choices, "auto|", 5) ? 0 : (int)AUTOMATIC;
    for (const char *word = option->choices; *word; place++) {
        *value = place;
        const size_t length = strcspn(word, "|");
        if (strlen(text) == length && !strncmp(word, text, length))
            return NESTCHOL_OK;
        word += length + (word[length] == '|');
    }
    return NC_FAIL(NESTCHOL_BAD_INPUT, "%s must be one of %s, not \"%.60s\"", option->name,
                   option->choices, text);
}

static nestchol_status parse(const nestchol_option *option, const char *text, double *value)
{
    if (option->kind == NESTCHOL_OPTION_CHOICE)
        return parse_choice(option, text, value);
    *value = AUTOMATIC;
    if (!strcmp(text, "auto") && !strcmp(option->fallback, "auto"))
        return NESTCHOL_OK;
    char *end;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* static: cannot fail */
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    if (end == text || *end)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "%s must be a number, not \"%.60s\"", option->name,
                       text);
    return check_number(option, *value);
}

static void assign(nc_options *options, const nestchol_option *option, double value)
{
    options->value[option - TABLE] = value;
    options->given[option - TABLE] = true;
}

nestchol_status nc_set_option(nc_options *options, const char *name, const char *text)
{
    const nestchol_option *option;
    double value;
    NC_TRY(find(name, &option));
    NC_TRY(parse(option, text ? text : "", &value));
    assign(options, option, value);
    return NESTCHOL_OK;
}

nestchol_status nc_set_option_number(nc_options *options, const char *name, double value)
{
    const nestchol_option *option;
    NC_TRY(find(name, &option));
    NC_TRY(check_number(option, value));
    assign(options, option, value);
    return NESTCHOL_OK;
}

/* The values of the options that were not set: without the preset, and with it. */
static double fallback[2][NC_OPTION_COUNT];

NC_AT_LOAD static void parse_fallbacks(void)
{
    for (int k = 0; k < NC_OPTION_COUNT; k++) {
        parse(&TABLE[k], TABLE[k].fallback, &fallback[0][k]);
        parse(&TABLE[k], THESIS[k] ? THESIS[k] : TABLE[k].fallback, &fallback[1][k]);
    }
}

double nc_option_or(const nc_options *options, nc_option option, double automatic)
{
    const bool preset = options->value[NC_OPTION_PRESET] != 0;
    const double value = options->given[option] ? options->value[option] : fallback[preset][option];
    return value == AUTOMATIC ? automatic : value;
}
