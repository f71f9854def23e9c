/* The solver object, as the files of the API see it. */
#ifndef NC_API_SOLVER_H
#define NC_API_SOLVER_H

#include "api/plan.h"
#include "sparse/null_space.h"
#include "sparse/survey.h"

/* An array of the caller's that the solver keeps. */
typedef struct nc_kept {
    nc_arena arena;
    int64_t n, count;
    void *data; /* NULL if there is none */
} nc_kept;

struct nestchol_solver {
    nc_arena home; /* holds this structure */
    nc_ledger ledger;
    nc_options options;
    nc_watch watch;
    nc_kept partition, near_null_space;
    nc_team *team;

    /* The matrix in hand. The forest holds it times `multiplier`. */
    bool analysed, factored, direct, automatic;
    int64_t room; /* the memory limit, unless the user gives one; 0 for none */
    nc_survey survey;
    double multiplier;
    int block_size;
    bool read_as_is; /* the graph of `sample` is A itself */
    nc_plan plan;
    nc_forest forest;

    double condition;         /* the most p^T diag(A) p / p^T A p that its solves have met */
    nc_null_space null_space; /* as far as solves have had reason to look for it */

    /* Of the factor: */
    double factor_multiplier; /* the one that it was made with */

    double amplification; /* 1 / lambda_min(M^-1 A), or 0 until that is measured */

    /* For NESTCHOL_REFACTOR_WHEN_SLOW: */
    int64_t fresh_iterations; /* of the first solve with this factor, or -1 */
    double extra_iterations;  /* beyond those, summed over the later ones */
    bool stale;               /* the factor is of an earlier matrix */
    nestchol_reuse reuse;     /* of the last update */

    bool continuing; /* inside nestchol_solve_system, after its first step */
    bool solved;     /* the last call was a solve */
    nestchol_report report;
    double history[NC_HISTORY];
    char *json;
};

#define NC_BLANK_REPORT                                                                            \
    ((nestchol_report){.method = "",                                                               \
                       .reason = "",                                                               \
                       .scheduler = "none",                                                        \
                       .mapping = "",                                                              \
                       .converged_by = "",                                                         \
                       .workers_set_by = ""})

/* ---- solver.c ---- */

/* Bracket each call that runs tasks. nc_end_call completes the report, and returns `status`. */
nestchol_status nc_begin_call(nestchol_solver *solver, nc_phase phase);
nestchol_status nc_end_call(nestchol_solver *solver, nestchol_status status);

/* Whether a matrix is too small to be worth waking the workers for. */
bool nc_runs_directly(const nestchol_solver *solver, int64_t n, int64_t entries);

static inline nestchol_status nc_check_solver(const nestchol_solver *solver)
{
    return solver ? NESTCHOL_OK : NC_FAIL(NESTCHOL_BAD_INPUT, "the solver is NULL");
}

/* Put a status in the report, and return it. */
static inline nestchol_status nc_note(nestchol_solver *solver, nestchol_status status)
{
    solver->report.status = status;
    return status;
}

/* ---- analyse.c ---- */

void nc_forget_matrix(nestchol_solver *solver);

/* The analysis, inside a call. Among ranks `a` is this one's matrix, as base/peers.h has it. */
nestchol_status nc_analyse(nestchol_solver *solver, const nestchol_matrix *a, int block_size);

/* A checked matrix, for as long as one call works on it. */
typedef struct nc_input {
    nc_arena arena;
    nc_csr a;
    nc_model model;
} nc_input;

/* Build the tree that solver->plan asks for, in place of the old forest, and then all that hangs
 * on it. */
nestchol_status nc_plant_tree(nestchol_solver *solver, nc_input *input);
nestchol_status nc_fill_tree(nestchol_solver *solver, nc_input *input);

/* The matrix in hand, put together again from its summands. */
nestchol_status nc_recall_input(nestchol_solver *solver, nc_input *input);

/* Make the coarse correction that of the matrix in hand. */
nestchol_status nc_renew_coarse(nestchol_solver *solver);

/* ---- factor.c ---- */

/* Factor by solver->plan, and repair a breakdown. `auto` retreats from the memory limit. */
nestchol_status nc_factor_by_plan(nestchol_solver *solver);

/* About how many iterations cost as much as that. */
double nc_factor_price(const nestchol_solver *solver);

/* Whether a solve may call nc_strengthen. */
bool nc_may_strengthen(const nestchol_solver *solver);

/* The iterations still to go at which PCG should stop, for that or for good; 0 for never. */
double nc_patience(const nestchol_solver *solver);

/* Inside a solve: replace a stale factor, or else escalate. */
nestchol_status nc_strengthen(nestchol_solver *solver, double iterations);

/* Inside a solve: tie an unknown to ground for each null vector, if there are new ones, and factor
 * again. PCG then works on a definite matrix, whose solution for an r in A's range is also A's. */
nestchol_status nc_pin_factor(nestchol_solver *solver);

/* Whether M is A but for rounding, and whether it is at least near A on every vector. */
bool nc_factor_is_exact(const nestchol_solver *solver);
bool nc_factor_is_faithful(const nestchol_solver *solver);

/* Whether it may be far too stiff on any soft mode of A, even where all rows are alike. */
bool nc_factor_is_blind(const nestchol_solver *solver);

/* ---- solve.c ---- */

/* Check the arguments of a solve with `count` vectors of n entries. */
nestchol_status nc_check_vectors(const nestchol_solver *solver, double tol, int64_t count,
                                 int64_t n, const double *in, const double *out);

/* ---- choice.c ---- */

/* Choose a plan for a new matrix, and follow it. */
nestchol_status nc_choose_plan(nestchol_solver *solver, nc_input *input);

/* Follow a stronger plan, since this one seems to need so many more `iterations`. */
nestchol_status nc_escalate(nestchol_solver *solver, double iterations);

/* If `status` says that the memory limit stopped a plan of `auto`, follow a leaner one.
 * Otherwise pass the status on. */
nestchol_status nc_retreat_if_refused(nestchol_solver *solver, nestchol_status status,
                                      bool *retreated);

#endif
