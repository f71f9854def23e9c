/* nestchol solve */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/engine.h"
#include "cli/paths.h"
#include "cli/pictures.h"
#include "cli/progress.h"
#include "cli/solver_flags.h"
#include "cli/summary.h"
#include "cli/system.h"
#include "cli/wording.h"

typedef struct request {
    nestchol_solver *solver;
    nc_system_files files;
    nc_pictures pictures;
    const char *output, *trace;
    char numbered_trace[PATH_MAX + 16]; /* ranks after the first add their number to its name */
    bool json, verbose;
} request;

enum { RHS = NC_FIRST_KEY, GUESS, COORDINATES, NEAR_NULL_SPACE, PARTITION, JSON, TRACE };

static const struct argp_option options[] = {
    {.doc = "Input:", .group = 1},
    {"rhs", RHS, "FILE", 0, "Right-hand sides, one a column", 0},
    {"guess", GUESS, "FILE", 0, "Initial guesses, one for each right-hand side", 0},
    {"coordinates", COORDINATES, "FILE", 0, "A solid's vertices, one a row of 2 or 3 numbers", 0},
    {"near-null-space", NEAR_NULL_SPACE, "FILE", 0, "Vectors that A nearly annihilates", 0},
    {"partition", PARTITION, "FILE", 0, "Each unknown's part, numbered from 0", 0},
    {.doc = "Output:", .group = 2},
    {"output", 'o', "FILE", 0, "Write x as a Matrix Market array", 0},
    {"json", JSON, NULL, 0, "Print the report as one JSON object", 0},
    {"verbose", 'v', NULL, 0, "Add the table of levels; with --json, every table", 0},
    {"trace", TRACE, "FILE", 0, "Write a Paje trace of the tasks", 0},
    {0}};

static const char help[] =
    "Solve A x = b for a sparse symmetric positive definite A.\v"
    "MATRIX is a Matrix Market, Harwell-Boeing or PETSc binary file, plain or compressed; '-' is "
    "standard input. With no right-hand side given or stored in it, b = A*1.\n\n"
    "Examples:\n"
    "  nestchol solve A.mtx --rhs b.mtx -o x.mtx\n"
    "  nestchol solve bcsstk18.tar.gz --tol 1e-10 --json\n"
    "  nestchol solve A.mtx --method drop --drop-tol 1e-3 --verbose\n\n"
    "Exit status: 0 converged; 1 did not converge (x is still written); 2 bad input or usage; "
    "3 out of memory, a failed write or a runtime failure.";

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    request *r = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = r->pictures.solver = r->solver;
        state->child_inputs[1] = &r->pictures;
        return 0;
    case RHS:
        r->files.rhs = argument;
        return 0;
    case GUESS:
        r->files.guess = argument;
        return 0;
    case COORDINATES:
        r->files.coordinates = argument;
        return 0;
    case NEAR_NULL_SPACE:
        r->files.near_null_space = argument;
        return 0;
    case PARTITION:
        r->files.partition = argument;
        return 0;
    case 'o':
        r->output = argument;
        return 0;
    case TRACE:
        r->trace = argument;
        return 0;
    case JSON:
        r->json = true;
        nc_report_failures_as_json();
        return 0;
    case 'v':
        r->verbose = true;
        return 0;
    default:
        return nc_positional(key, argument, state, &r->files.matrix, 1, "MATRIX");
    }
}

/* Dies unless the solve ran. */
static nestchol_status solve(nestchol_solver *solver, const nc_loaded_system *system, double *x)
{
    nc_progress("analysing");
    nc_require_for(system->matrix_file, nc_engine.analyse(solver, system->a));
    nc_check_row_sums(system);
    nc_progress("factoring");
    nc_require_for(system->matrix_file, nc_engine.factor(solver));
    nc_progress("solving");
    nc_progress_follow(solver);
    const nestchol_status status =
        nc_engine.solve(solver, system->b.count, system->b.values, system->guess, 0, x);
    if (nc_exit_status(status) > NC_EXIT_NOT_CONVERGED)
        nc_require_for(system->matrix_file, status);
    nc_progress_clear();
    return status;
}

static double error_against_ones(int64_t n, const double *x)
{
    double error = 0;
    for (int64_t i = 0; i < n; i++)
        error = fmax(error, fabs(x[i] - 1));
    nc_require(nc_reduce(nc_ranks, NC_MOST, &error, 1));
    return error;
}

/* The library's report, with what only the command knows. */
static json_t *make_report(const request *r, const nc_loaded_system *system, const double *x,
                           json_t *message)
{
    const char *text = NULL;
    nc_require(nc_engine.report_json(r->solver, r->verbose, &text));
    json_t *report = nc_require_memory(json_loads(text, 0, NULL));
    json_object_set_new(json_object_get(report, "seconds"), "read",
                        json_real(system->read_seconds));
    json_object_set_new(report, "right_hand_sides", json_integer(system->b.count));
    if (system->row_sums)
        json_object_set_new(report, "error", json_real(error_against_ones(system->b.n, x)));
    if (message)
        json_object_set_new(report, "message", message);
    return report;
}

static void write_files(const request *r, const nestchol_vectors *x)
{
    if (r->output) {
        if (strcmp(r->output, "-") != 0)
            nc_progress("writing");
        nc_require(nc_engine.write_vectors(r->output, x));
        nc_progress_clear();
    }
    if (r->trace)
        nc_require(
            nestchol_write_trace(r->solver, *r->numbered_trace ? r->numbered_trace : r->trace));
    if (!nc_ranks || nc_ranks->part == 0)
        nc_write_pictures(&r->pictures);
    nc_require(nc_agree(nc_ranks, NESTCHOL_OK));
}

static void print_report(const request *r, json_t *report)
{
    const long long unused = nestchol_get_report(r->solver)->unused_cores;
    if (unused > 0)
        fprintf(stderr,
                "nestchol: StarPU's limit on workers leaves %lld %s idle; scripts/build-starpu "
                "builds a StarPU without it\n",
                unused, unused == 1 ? "core" : "cores");
    if (r->json) {
        nc_print_json(report);
        return;
    }
    bool taken = nc_is_standard_output(r->output) || nc_is_standard_output(r->trace);
    for (int which = 0; which < NC_PICTURES; which++)
        taken |= nc_is_standard_output(r->pictures.path[which]);
    nc_print_summary(taken ? stderr : stdout, report);
    json_decref(report);
}

static void refuse_among_ranks(const request *r)
{
    const struct {
        bool given;
        const char *flag;
    } flags[] = {{r->files.coordinates != NULL, "--coordinates"},
                 {r->files.near_null_space != NULL, "--near-null-space"},
                 {r->files.partition != NULL, "--partition"},
                 {r->pictures.path[NC_FACTOR_PICTURE] != NULL, "--draw-factor"},
                 {r->pictures.path[NC_PIVOT_LIST] != NULL, "--pivots"},
                 {nc_is_standard_output(r->trace), "--trace to standard output"}};
    for (size_t k = 0; k < sizeof flags / sizeof *flags; k++)
        if (flags[k].given)
            nc_die(NESTCHOL_BAD_INPUT, "%s is for one process only: use 'nestchol solve'",
                   flags[k].flag);
}

static void check_paths(const request *r)
{
    const char *const *pictures = r->pictures.path;
    nc_check_paths(
        (nc_path[]){{NC_READS, "MATRIX", r->files.matrix},
                    {NC_READS, "--rhs", r->files.rhs},
                    {NC_UPDATES, "--guess", r->files.guess},
                    {NC_READS, "--coordinates", r->files.coordinates},
                    {NC_READS, "--near-null-space", r->files.near_null_space},
                    {NC_READS, "--partition", r->files.partition},
                    {NC_SOLVES, "-o", r->output},
                    {NC_WRITES, "--trace", r->trace},
                    {NC_WRITES, "a rank's --trace", *r->numbered_trace ? r->numbered_trace : NULL},
                    {NC_WRITES, "--draw-tree", pictures[NC_TREE_PICTURE]},
                    {NC_WRITES, "--draw-history", pictures[NC_HISTORY_PICTURE]},
                    {NC_WRITES, "--draw-factor", pictures[NC_FACTOR_PICTURE]},
                    {NC_WRITES, "--pivots", pictures[NC_PIVOT_LIST]},
                    {NC_WRITES, "--json", r->json ? "-" : NULL},
                    NC_PRINTOUT,
                    {0}});
}

static int run(int argc, char **argv)
{
    request r = {0};
    nc_require(nc_engine.create(&r.solver));
    const struct argp_child children[] = {
        *nc_solver_flags(), {&nc_picture_flags, 0, "Pictures:", 0}, {0}};
    const struct argp parser = {options, parse_option, "MATRIX", help, .children = children};
    nc_parse_arguments(&parser, argc, argv, &r);
    if (r.trace && nc_ranks && nc_ranks->part > 0)
        snprintf(r.numbered_trace, sizeof r.numbered_trace, "%s.%d", r.trace, nc_ranks->part);
    check_paths(&r);
    if (nc_ranks)
        refuse_among_ranks(&r);
    if (r.trace)
        nc_require(nestchol_set(r.solver, "record", "on"));

    nc_loaded_system system = nc_load_system(r.solver, &r.files);
    double *x = nc_new_array(system.b.n * system.b.count, sizeof *x);
    const nestchol_status status = solve(r.solver, &system, x);
    json_t *message = NULL;
    if (status != NESTCHOL_OK) {
        fprintf(stderr, "nestchol: %s\n", nc_reword(system.matrix_file));
        message = nc_json_text(nestchol_message());
    }
    json_t *report = make_report(&r, &system, x, message);
    write_files(&r, &(nestchol_vectors){system.b.n, system.b.count, x});
    print_report(&r, report);

    free(x);
    nc_free_system(&system);
    nc_engine.destroy(r.solver);
    return nc_exit_status(status);
}

const nc_command nc_solve_command = {"solve", "Solve A x = b", run};
