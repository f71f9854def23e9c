/* The properties of a matrix that need not be SPD. */
#include "api/call.h"
#include "api/report.h"
#include "solver/matrix.h"
#include "sparse/import.h"

typedef struct description {
    const nestchol_matrix *given;
    nc_matrix matrix;
    nc_survey survey;
    nc_components components;
    bool symmetric;
} description;

static nestchol_status examine(const nc_parallel *parallel, description *d)
{
    nc_matrix *matrix = &d->matrix;
    NC_TRY(nc_import(parallel, d->given, &matrix->arena, &matrix->a));
    NC_TRY(nc_survey_matrix(parallel, &matrix->a, &d->survey));
    const nestchol_status status =
        nc_check_symmetry(parallel, &matrix->a, &d->survey, (nc_names){0});
    d->symmetric = status == NESTCHOL_OK;
    if (status != NESTCHOL_NOT_SYMMETRIC)
        NC_TRY(status);
    NC_TRY(nc_find_features(&matrix->a, 0, &matrix->arena, &matrix->features));
    return nc_find_components(&matrix->a, &matrix->arena, &d->components);
}

/* What `exact` would take, from its symbolic factorization. It is null where A is refused, and
 * where even the count would take too much: time, without small separators, or memory. */
static nestchol_status predict_exact_factor(nestchol_solver *trial, const description *d,
                                            json_t **prediction)
{
    *prediction = json_null();
    if (trial->stage == NC_NO_MATRIX)
        return NESTCHOL_OK;
    if (!trial->plan.recipe.rule->exact) {
        if (d->matrix.features.expander)
            return NESTCHOL_OK;
        NC_TRY(nestchol_set(trial, "method", "exact"));
        const nestchol_status status = nestchol_analyse(trial, d->given);
        if (status != NESTCHOL_OK)
            return status == NESTCHOL_OUT_OF_MEMORY && trial->ledger.refused ? NESTCHOL_OK : status;
    }
    const nc_exact_count count = nc_count_exact(&trial->data.tree, trial->data.facts);
    const double bytes = nc_exact_bytes(count, trial->plan.recipe.single);
    *prediction = json_pack("{sf sf sf ss}", "entries", count.entries, "operations", count.flops,
                            "bytes", bytes, "precision", trial->report.precision);
    return NESTCHOL_OK;
}

/* The method is that of a trial analysis, by a solver with the same options. */
static nestchol_status describe(nestchol_solver *solver, nestchol_solver *trial, description *d,
                                const char **json)
{
    trial->options = solver->options;
    const nc_parallel *parallel;
    NC_TRY(nc_borrow_workers(solver, &parallel));
    const nestchol_status examined = examine(parallel, d);
    nc_return_workers(solver);
    NC_TRY(examined);
    const nestchol_status status = nestchol_analyse(trial, d->given);
    if (status != NESTCHOL_NOT_SYMMETRIC && status != NESTCHOL_NOT_POSITIVE_DEFINITE)
        NC_TRY(status);
    const nc_csr *a = &d->matrix.a;
    json_t *object = json_pack(
        "{si sI sb so so si si ss? ss}", "n", a->n, "nnz", (json_int_t)a->start[a->n], "symmetric",
        d->symmetric, "diagonal_min", nc_json_number(d->survey.least_diagonal), "diagonal_max",
        nc_json_number(d->survey.most_diagonal), "components", d->components.count, "block_size",
        d->matrix.features.model.fields.count, "method", status ? NULL : trial->report.method,
        "reason", status ? nestchol_message() : trial->report.reason);
    json_t *prediction;
    const nestchol_status predicted = predict_exact_factor(trial, d, &prediction);
    if (json_object_set_new(object, "exact_factor", prediction) || predicted != NESTCHOL_OK) {
        json_decref(object);
        object = NULL;
    }
    NC_TRY(predicted);
    return nc_publish_json(solver, object, json);
}

nestchol_status nestchol_describe(nestchol_solver *solver, const nestchol_matrix *a,
                                  const char **json)
{
    NC_TRY(nc_check_solver(solver));
    if (!json)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the place for the description is NULL");
    nestchol_solver *trial;
    NC_TRY(nestchol_create(&trial));
    description d = {.given = a};
    const nestchol_status status = describe(solver, trial, &d, json);
    nc_arena_free(&d.matrix.arena);
    nestchol_destroy(trial);
    return status;
}
