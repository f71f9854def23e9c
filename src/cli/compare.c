/* nestchol compare
 *
 * StarPU reads its policy when it starts, and stops with the last solver. So every run has a new
 * solver, which takes its options from a new reading of the arguments. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/paths.h"
#include "cli/placement.h"
#include "cli/progress.h"
#include "cli/solver_flags.h"
#include "cli/system.h"
#include "cli/wording.h"

#define DEFAULT_POLICIES "eager,dmda,ws,lws,prio,dmdas"

enum { MOST_POLICIES = 32, MOST_REPEATS = 100 };

typedef struct request {
    nestchol_solver *solver;
    nc_system_files files;
    const char *policies;
    int repeats;
    bool json;
} request;

enum { RHS = NC_FIRST_KEY, POLICIES, REPEATS, JSON };

static const struct argp_option options[] = {
    {"rhs", RHS, "FILE", 0, "Right-hand sides, one a column", 1},
    {"policies", POLICIES, "NAME,...", 0, "StarPU's policies (default: " DEFAULT_POLICIES ")", 0},
    {"repeats", REPEATS, "N", 0, "Timed runs of each setting (default: 5)", 0},
    {"json", JSON, NULL, 0, "Print one JSON object", 0},
    {0}};

static const char help[] =
    "Solve one system under each of StarPU's scheduling policies, with both mappings.\v"
    "The times are those of the median run; 'ratio' is the total over the least total of that "
    "mapping, and 'idle' the workers' share of PCG without a task. One more run is recorded: "
    "'moved' is the share of PCG's tasks that ran on another worker than their node's task before, "
    "and 'followed' the share that ran on the worker that released them.\n\n"
    "Examples:\n"
    "  nestchol compare A.mtx\n"
    "  nestchol compare A.mtx --policies eager,lws --leaves 32 --json";

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    request *r = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        nc_require(nestchol_create(&r->solver));
        state->child_inputs[0] = r->solver;
        return 0;
    case RHS:
        r->files.rhs = argument;
        return 0;
    case POLICIES:
        r->policies = argument;
        return 0;
    case REPEATS:
        r->repeats = (int)nc_integer("--repeats", argument, 1, MOST_REPEATS);
        return 0;
    case JSON:
        r->json = true;
        nc_report_failures_as_json();
        return 0;
    default:
        return nc_positional(key, argument, state, &r->files.matrix, 1, "MATRIX");
    }
}

typedef struct timing {
    double total, analyse, factor, solve, idle;
} timing;

typedef struct setting {
    const char *policy, *mapping;
    nc_placements placements;
    timing timings[MOST_REPEATS];
    bool differs; /* some x was not the first run's, bit for bit */
} setting;

typedef struct comparison {
    struct argp parser;
    int argc;
    char **argv;
    nc_loaded_system system;
    double *x, *first_x;
    json_t *first_report;
    nestchol_status status;
    int count, repeats;
    setting settings[2 * MOST_POLICIES];
} comparison;

static request read_request(const comparison *c)
{
    request r = {.policies = DEFAULT_POLICIES, .repeats = 5};
    nc_parse_arguments(&c->parser, c->argc, c->argv, &r);
    return r;
}

/* The settings point into `policies`, which is cut up. */
static void list_settings(comparison *c, char *policies)
{
    while (policies) {
        const char *policy = strsep(&policies, ",");
        if (!*policy || c->count == 2 * MOST_POLICIES)
            nc_die(NESTCHOL_BAD_INPUT, "--policies must be 1 to %d names, with commas between",
                   MOST_POLICIES);
        c->settings[c->count++] = (setting){policy, .mapping = "static"};
        c->settings[c->count++] = (setting){policy, .mapping = "dynamic"};
    }
}

/* Solve once, and return the report. */
static json_t *run_setting(comparison *c, setting *s, bool recorded)
{
    const nestchol_vectors *b = &c->system.b;
    const size_t bytes = (size_t)(b->n * b->count) * sizeof *c->x;
    nestchol_solver *solver = read_request(c).solver;
    if (setenv("STARPU_SCHED", s->policy, true) != 0)
        nc_die(NESTCHOL_OUT_OF_MEMORY, "out of memory");
    nc_require(nestchol_set(solver, "mapping", s->mapping));
    nc_require(nestchol_set(solver, "record", recorded ? "on" : "off"));
    nc_require_for(c->system.matrix_file, nestchol_analyse(solver, c->system.a));
    nc_check_row_sums(&c->system);
    if (strcmp(nestchol_get_report(solver)->scheduler, s->policy) != 0)
        nc_die(NESTCHOL_BAD_INPUT, "StarPU has no policy '%s'; STARPU_SCHED=help lists them",
               s->policy);
    nc_require_for(c->system.matrix_file, nestchol_factor(solver));
    c->status = nestchol_solve(solver, b->count, b->values, NULL, 0, c->x);
    if (nc_exit_status(c->status) > NC_EXIT_NOT_CONVERGED)
        nc_require_for(c->system.matrix_file, c->status);
    const char *text = NULL;
    nc_require(nestchol_report_json(solver, recorded, &text));
    json_t *report = nc_require_memory(json_loads(text, 0, NULL));
    nestchol_destroy(solver);
    if (!c->first_report) {
        c->first_report = json_incref(report);
        memcpy(c->first_x, c->x, bytes);
    }
    s->differs |= memcmp(c->first_x, c->x, bytes) != 0;
    return report;
}

static timing timing_of(const json_t *report)
{
    const json_t *seconds = json_object_get(report, "seconds"), *row;
    timing t = {.analyse = nc_number_in(seconds, "analyse"),
                .factor = nc_number_in(seconds, "factor"),
                .solve = nc_number_in(seconds, "solve")};
    t.total = t.analyse + t.factor + t.solve;
    for (size_t k = 0; (row = json_array_get(json_object_get(report, "worker_table"), k)); k++)
        if (strcmp(json_string_value(json_object_get(row, "phase")), "solve") == 0)
            t.idle += nc_number_in(row, "idle") / (t.solve * nc_number_in(report, "workers"));
    return t;
}

static int compare_totals(const void *a, const void *b)
{
    const double x = ((const timing *)a)->total, y = ((const timing *)b)->total;
    return (x > y) - (x < y);
}

/* The settings take turns, so that a drift in the machine's speed favours none. */
static void run_settings(comparison *c)
{
    for (int round = -1; round < c->repeats; round++)
        for (setting *s = c->settings; s < c->settings + c->count; s++) {
            nc_progress(s->policy);
            json_t *report = run_setting(c, s, round < 0);
            if (round < 0)
                s->placements = nc_count_placements(report);
            else
                s->timings[round] = timing_of(report);
            json_decref(report);
        }
    nc_progress_clear();
    for (setting *s = c->settings; s < c->settings + c->count; s++)
        qsort(s->timings, (size_t)c->repeats, sizeof *s->timings, compare_totals);
}

static const timing *median_of(const comparison *c, const setting *s)
{
    return &s->timings[(c->repeats - 1) / 2];
}

static double ratio_of(const comparison *c, const setting *s)
{
    double least = INFINITY;
    for (const setting *other = c->settings; other < c->settings + c->count; other++)
        if (strcmp(other->mapping, s->mapping) == 0)
            least = fmin(least, median_of(c, other)->total);
    return median_of(c, s)->total / least;
}

static void print_json(const comparison *c)
{
    static const char *const shared[] = {"status", "n",          "nnz",     "method",
                                         "leaves", "iterations", "workers", "unused_cores"};
    json_t *object = json_object(), *runs = json_array();
    for (size_t k = 0; k < sizeof shared / sizeof *shared; k++)
        json_object_set(object, shared[k], json_object_get(c->first_report, shared[k]));
    for (const setting *s = c->settings; s < c->settings + c->count; s++) {
        const timing *t = median_of(c, s);
        json_array_append_new(
            runs, nc_require_memory(json_pack(
                      "{ss ss s{sf sf sf sf sf sf} sf sf sf sf sb}", "scheduler", s->policy,
                      "mapping", s->mapping, "seconds", "analyse", t->analyse, "factor", t->factor,
                      "solve", t->solve, "total", t->total, "least", s->timings[0].total, "most",
                      s->timings[c->repeats - 1].total, "ratio", ratio_of(c, s), "idle", t->idle,
                      "moved", s->placements.moved, "followed", s->placements.followed, "same_bits",
                      !s->differs)));
    }
    json_object_set_new(object, "repeats", json_integer(c->repeats));
    json_object_set_new(object, "settings", runs);
    nc_print_json(object);
}

static void print_table(const comparison *c)
{
    const json_t *report = c->first_report;
    printf("%s: n = %.0f, method %s, leaves %.0f, iterations %.0f, workers %.0f, unused cores "
           "%.0f; seconds, median of %d\n\n",
           json_string_value(json_object_get(report, "status")), nc_number_in(report, "n"),
           json_string_value(json_object_get(report, "method")), nc_number_in(report, "leaves"),
           nc_number_in(report, "iterations"), nc_number_in(report, "workers"),
           nc_number_in(report, "unused_cores"), c->repeats);
    puts("| policy | mapping | analyse |  factor |   solve |   total | ratio | idle | moved "
         "| followed | same bits |\n"
         "| ------ | ------- | ------: | ------: | ------: | ------: | ----: | ---: | ----: "
         "| -------: | --------- |");
    for (const setting *s = c->settings; s < c->settings + c->count; s++) {
        const timing *t = median_of(c, s);
        printf("| %-6s | %-7s | %7.3f | %7.3f | %7.3f | %7.3f | %5.2f | %3.0f%% | %4.0f%% "
               "| %7.0f%% | %-9s |\n",
               s->policy, s->mapping, t->analyse, t->factor, t->solve, t->total, ratio_of(c, s),
               100 * t->idle, 100 * s->placements.moved, 100 * s->placements.followed,
               s->differs ? "no" : "yes");
    }
}

static int run(int argc, char **argv)
{
    static comparison c;
    c.parser = (struct argp){options, parse_option, "MATRIX", help, .children = nc_solver_flags()};
    c.argc = argc;
    c.argv = argv;
    const request r = read_request(&c);
    nc_check_paths((nc_path[]){
        {NC_READS, "MATRIX", r.files.matrix}, {NC_READS, "--rhs", r.files.rhs}, NC_PRINTOUT, {0}});
    char *policies = nc_require_memory(strdup(r.policies));
    list_settings(&c, policies);
    c.repeats = r.repeats;
    c.system = nc_load_system(r.solver, &r.files);
    nestchol_destroy(r.solver);
    c.x = nc_new_array(c.system.b.n * c.system.b.count, sizeof *c.x);
    c.first_x = nc_new_array(c.system.b.n * c.system.b.count, sizeof *c.x);

    run_settings(&c);
    (r.json ? print_json : print_table)(&c);

    json_decref(c.first_report);
    free(c.first_x);
    free(c.x);
    free(policies);
    nc_free_system(&c.system);
    return nc_exit_status(c.status);
}

const nc_command nc_compare_command = {"compare", "Time StarPU's policies on one system", run};
