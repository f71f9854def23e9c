/* The properties of a matrix that need not be SPD. */
#include "api/report.h"
#include "api/workers.h"
#include "sparse/import.h"

typedef struct description {
    const nestchol_matrix *matrix;
    nc_input input;
    nc_survey survey;
    nc_components components;
    bool symmetric;
} description;

static nestchol_status examine(const nc_parallel *parallel, void *context)
{
    description *d = context;
    nc_input *input = &d->input;
    NC_TRY(nc_import(parallel, d->matrix, &input->arena, &input->a));
    NC_TRY(nc_survey_matrix(parallel, &input->a, &d->survey));
    const nestchol_status status =
        nc_check_symmetry(parallel, &input->a, &d->survey, (nc_names){0});
    d->symmetric = status == NESTCHOL_OK;
    if (status != NESTCHOL_NOT_SYMMETRIC)
        NC_TRY(status);
    NC_TRY(nc_fit_model(&input->a, 0, &input->arena, &input->model));
    return nc_find_components(&input->a, &input->arena, &d->components);
}

/* The method is that of a trial analysis, by a solver with the same options. */
static nestchol_status describe(nestchol_solver *solver, nestchol_solver *trial, description *d,
                                const char **json)
{
    trial->options = solver->options;
    NC_TRY(nc_with_workers(solver, examine, d));
    const nestchol_status status = nestchol_analyse(trial, d->matrix);
    if (status != NESTCHOL_NOT_SYMMETRIC && status != NESTCHOL_NOT_POSITIVE_DEFINITE)
        NC_TRY(status);
    const nc_csr *a = &d->input.a;
    json_t *object = json_pack(
        "{si sI sb so so si si ss? ss}", "n", a->n, "nnz", (json_int_t)a->start[a->n], "symmetric",
        d->symmetric, "diagonal_min", nc_json_number(d->survey.least_diagonal), "diagonal_max",
        nc_json_number(d->survey.most_diagonal), "components", d->components.count, "block_size",
        d->input.model.block_size, "method", status ? NULL : trial->report.method, "reason",
        status ? nestchol_message() : trial->report.reason);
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
    description d = {.matrix = a};
    const nestchol_status status = describe(solver, trial, &d, json);
    nc_arena_free(&d.input.arena);
    nestchol_destroy(trial);
    return status;
}
