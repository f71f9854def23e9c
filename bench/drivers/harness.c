/* One timed run of one solver on one matrix, printed as one line of JSON. */
#include "check.h"
#include "rcm.h"
#include "solver.h"
#include "support.h"
#include "team.h"

#include <argp.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

typedef struct settings {
    const char *matrix, *coordinates, *rhs;
    int block;
    double tol;
    bool rcm, again, refactor;
    double setup_limit, total_limit, solve_grace;
} settings;

enum {
    BLOCK = 256,
    COORDINATES,
    RHS,
    TOL,
    RCM,
    AGAIN,
    REFACTOR,
    SETUP_LIMIT,
    TOTAL_LIMIT,
    SOLVE_GRACE
};

static const struct argp_option options[] = {
    {"block", BLOCK, "B", 0, "Unknowns per vertex (1)", 0},
    {"coordinates", COORDINATES, "FILE", 0, "The vertices, as a Matrix Market array", 0},
    {"rhs", RHS, "KIND", 0, "scaled (the default), product or ones", 0},
    {"tol", TOL, "T", 0, "Relative residual to reach (1e-8); 0 for the solver's default", 0},
    {"rcm", RCM, NULL, 0, "Reorder by reverse Cuthill-McKee first, on the clock", 0},
    {"again", AGAIN, NULL, 0, "Also time a solve for a second right-hand side", 0},
    {"refactor", REFACTOR, NULL, 0, "Also time a second factorization, with a solve", 0},
    {"setup-limit", SETUP_LIMIT, "SECONDS", 0, "Die of SIGALRM if the set-up takes longer", 0},
    {"total-limit", TOTAL_LIMIT, "SECONDS", 0, "The same for the set-up and the solve", 0},
    {"solve-grace", SOLVE_GRACE, "SECONDS", 0, "Give the solve this long in any case", 0},
    {0},
};

static void set_solver_option(char *assignment)
{
    const char *name = strsep(&assignment, "=");
    if (!assignment)
        die("'%s' is not NAME=VALUE", name);
    solver_set(name, assignment);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    settings *s = state->input;
    // clang-format off
    switch (key) {
    case BLOCK:       s->block = (int)to_number(text); break;
    case COORDINATES: s->coordinates = text; break;
    case RHS:         s->rhs = text; break;
    case TOL:         s->tol = to_number(text); break;
    case RCM:         s->rcm = true; break;
    case AGAIN:       s->again = true; break;
    case REFACTOR:    s->refactor = true; break;
    case SETUP_LIMIT: s->setup_limit = to_number(text); break;
    case TOTAL_LIMIT: s->total_limit = to_number(text); break;
    case SOLVE_GRACE: s->solve_grace = to_number(text); break;
    // clang-format on
    case ARGP_KEY_ARG:
        if (s->matrix)
            set_solver_option(text);
        else
            s->matrix = text;
        break;
    case ARGP_KEY_NO_ARGS:
        argp_usage(state);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* Have SIGALRM end the process after `seconds`; never, for 0. */
static void set_alarm(double seconds)
{
    struct timeval delay = {(time_t)seconds, (suseconds_t)(1e6 * fmod(seconds, 1))};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = delay}, NULL);
}

static double together(void)
{
    team_barrier();
    return now();
}

typedef struct trial {
    matrix_rows a;    /* whole, as read */
    matrix_rows mine; /* this process's rows, as the solver sees them */
    int *order;       /* NULL without reordering */
} trial;

/* Every process finds the same order by itself, and copies only its own rows. */
static double time_reordering(trial *t)
{
    double start = together();
    t->order = rcm_order(&t->a);
    t->mine = permute_rows(&t->a, t->order, t->mine.first, t->mine.count);
    return together() - start;
}

static double time_setup(const trial *t, double tol)
{
    double start = together();
    double startup = solver_setup(&t->mine, tol);
    return together() - start - startup;
}

static void solve_reordered(const trial *t, const double *b, double *x)
{
    int count = t->mine.count;
    const int *rows = t->order + t->mine.first;
    double *my_b = allocate(count, sizeof *my_b), *my_x = allocate(count, sizeof *my_x);
    for (int i = 0; i < count; i++)
        my_b[i] = b[rows[i]];
    solver_solve(my_b, my_x);
    for (int i = 0; i < count; i++)
        x[rows[i]] = my_x[i];
    free(my_b);
    free(my_x);
}

/* Solve once and check x. The result has the solver's report, the time and the memory. */
static json_t *time_solve(const trial *t, const char *kind, int seed, double limit)
{
    right_side side = make_right_side(&t->a, kind, seed);
    double *x = allocate(t->a.n, sizeof *x);
    set_alarm(limit);
    double start = together();
    if (t->order)
        solve_reordered(t, side.b, x);
    else
        solver_solve(side.b + t->mine.first, x + t->mine.first);
    double seconds = together() - start;
    set_alarm(0);

    json_t *result = solver_report();
    json_object_set_new(result, "solve", json_real(seconds));
    double peak = peak_resident_bytes();
    team_sum(&peak, 1);
    json_object_set_new(result, "peak_rss", json_real(peak));
    team_sum(x, t->a.n);
    check_solution(&t->a, &side, x, result);
    free(x);
    free_right_side(&side);
    return result;
}

static json_t *time_refactoring(const trial *t, const char *kind)
{
    if (!solver_refactor)
        die("this solver cannot factor again");
    const double start = together();
    solver_refactor(&t->mine);
    const double seconds = together() - start;
    json_t *result = time_solve(t, kind, 3, 0);
    json_object_set_new(result, "total",
                        json_real(seconds + json_real_value(json_object_get(result, "solve"))));
    return result;
}

static json_t *measure(trial *t, const settings *s)
{
    const double moment = 1e-3; /* what a solve gets when the set-up has used all the time */
    set_alarm(s->setup_limit);
    double reorder = s->rcm ? time_reordering(t) : 0;
    double setup = reorder + time_setup(t, s->tol);
    set_alarm(0);

    double left = fmax(s->total_limit - setup, fmax(s->solve_grace, moment));
    json_t *result = time_solve(t, s->rhs, 1, s->total_limit > 0 ? left : 0);
    double total = setup + json_real_value(json_object_get(result, "solve"));
    json_object_update_new(result,
                           json_pack("{si si sf sf sf}", "n", t->a.n, "nnz", t->a.offsets[t->a.n],
                                     "reorder", reorder, "setup", setup, "total", total));
    if (s->again)
        json_object_set_new(result, "again", time_solve(t, s->rhs, 2, s->total_limit));
    if (s->refactor)
        json_object_set_new(result, "refactored", time_refactoring(t, s->rhs));
    return result;
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "MATRIX.petsc [NAME=VALUE...]",
        .doc = "Time one solver on one matrix. Each NAME=VALUE is an option of the solver.",
    };
    team_start();
    solver_start();
    settings s = {.rhs = "scaled", .block = 1, .tol = 1e-8};
    argp_parse(&parser, argc, argv, 0, NULL, &s);

    trial t = {.a = read_matrix(s.matrix, s.block)};
    if (s.coordinates)
        t.a.coordinates = read_coordinates(s.coordinates, &t.a);
    t.mine = share_rows(&t.a, team_rank(), team_size());
    json_t *result = measure(&t, &s);
    if (team_rank() == 0 && (json_dumpf(result, stdout, 0) != 0 || puts("") == EOF))
        die("cannot print the result");

    json_decref(result);
    solver_stop();
    if (t.order)
        free_rows(&t.mine);
    free(t.order);
    free_rows(&t.a);
    team_stop();
    return 0;
}
