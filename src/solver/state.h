/* The solver object. The files of this folder work on it, and api/ calls them. */
#ifndef NC_SOLVER_STATE_H
#define NC_SOLVER_STATE_H

#include "krylov/progress.h"
#include "policy/plan.h"
#include "runtime/tree_data.h"
#include "sparse/null_space.h"
#include "sparse/survey.h"

/* An array of the caller's that the solver keeps. */
typedef struct nc_hint {
    nc_arena arena;
    int64_t n, count;
    void *data; /* NULL if there is none */
} nc_hint;

/* What the solver holds. Each stage has all that the one before it has. */
typedef enum nc_stage {
    NC_NO_MATRIX,
    NC_ANALYSED, /* a matrix, on its tree */
    NC_STALE,    /* and the factor of an earlier matrix */
    NC_FACTORED  /* or that of this one */
} nc_stage;

struct nestchol_solver {
    nc_arena own_arena; /* holds this structure */
    nc_ledger ledger;
    nc_options options;
    nestchol_monitor monitor;
    void *monitor_context;
    nc_hint partition, near_null_space;
    nc_executor *executor;
    nc_stage stage;

    /* The matrix. The tree's summands hold it times `multiplier`. */
    bool small;   /* so that it is not worth waking the workers for */
    int64_t room; /* the memory limit, unless the user gives one; 0 for none */
    nc_survey survey;
    double multiplier;
    int block_size;      /* as the caller gave it, or 0 */
    bool read_as_is;     /* the graph of `sample` is A itself */
    bool coarse_pending; /* the coarse space is that of an earlier matrix */
    nc_plan plan;
    nc_tree_data data;
    double condition;         /* the most p^T diag(A) p / p^T A p that its solves have met */
    nc_null_space null_space; /* as far as solves have had reason to look for it */

    /* The factor: */
    double factor_multiplier; /* the one that it was made with */
    double amplification;     /* 1 / lambda_min(M^-1 A), or 0 until that is measured */
    nestchol_reuse reuse;     /* of the last update */
    int64_t fresh_iterations; /* of its first solve, or -1 */
    double extra_iterations;  /* beyond those, summed over the solves since it went stale */
    double float_iterations;  /* that its solves have taken, if it is exact and in floats */

    /* For the caller: */
    nestchol_report report;
    bool solved; /* the last call was a solve */
    double history[NC_HISTORY];
    char *json;
};

static inline bool nc_has_factor(const nestchol_solver *solver)
{
    return solver->stage >= NC_STALE;
}

static inline bool nc_is_stale(const nestchol_solver *solver)
{
    return solver->stage == NC_STALE;
}

/* NULL, unless several processes share the matrix. Then all calls of this folder are collective. */
static inline nc_reducer *nc_solver_reducer(const nestchol_solver *solver)
{
    return nc_reducer_of(&solver->data);
}

static inline const nc_frame *nc_solver_frame(const nestchol_solver *solver)
{
    return solver->data.distribution ? &solver->data.distribution->frame : NULL;
}

/* The first entries of a vector, which this process owns: all of them, if it is alone. */
static inline int32_t nc_owned(const nestchol_solver *solver)
{
    return solver->data.tree.outside.first;
}

#endif
