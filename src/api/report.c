/* The report, as a structure and as JSON, and the trace. */
#include <math.h>
#include <stdlib.h>

#include "api/call.h"
#include "api/report.h"
#include "io/output.h"
#include "runtime/trace.h"
#include "solver/state.h"

const nestchol_report *nestchol_get_report(const nestchol_solver *solver)
{
    return solver ? &solver->report : NULL;
}

json_t *nc_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* Append `item`, or on failure free the array and give NULL, which later calls pass on. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *worker_table(const nc_executor_facts *facts)
{
    json_t *table = json_array();
    for (int phase = NC_ANALYSING; phase < NC_PHASES; phase++)
        for (int w = 0; w < facts->workers; w++)
            table = append(
                table, json_pack("{ss si si sf sf}", "phase", nc_phase_names[phase], "worker", w,
                                 "numa_node", facts->numa_node[w], "busy", facts->busy[phase][w],
                                 "idle", fmax(0, facts->seconds[phase] - facts->busy[phase][w])));
    return table;
}

/* The l-th levels of all nodes at one depth, summed. */
static nc_level sum_levels(const nc_tree_data *data, int32_t depth, int32_t l)
{
    nc_level sum = {0};
    for (int32_t t = 0; t < data->tree.count; t++) {
        const nc_level *level = &data->facts[t].factor.level[l];
        if (data->tree.node[t].depth != depth)
            continue;
        sum.candidates += level->candidates;
        sum.eliminated += level->eliminated;
        sum.entries += level->entries;
        sum.kappa = fmax(sum.kappa, level->kappa);
    }
    return sum;
}

static json_t *level_table(const nc_tree_data *data, int32_t count)
{
    json_t *table = json_array();
    for (int32_t depth = count ? data->tree.node[count - 1].height : -1; depth >= 0; depth--)
        for (int32_t l = 0; l < NC_MOST_LEVELS; l++) {
            const nc_level sum = sum_levels(data, depth, l);
            if (sum.candidates == 0)
                break;
            table = append(table, json_pack("{si si sI sI sI sf}", "depth", depth, "level", l + 1,
                                            "candidates", (json_int_t)sum.candidates, "eliminated",
                                            (json_int_t)sum.eliminated, "entries",
                                            (json_int_t)sum.entries, "kappa", sum.kappa));
        }
    return table;
}

static json_t *node_table(const nc_tree_data *data, int32_t count)
{
    json_t *table = json_array();
    for (int32_t t = 0; t < count; t++) {
        const nc_node *node = &data->tree.node[t];
        const nc_node_facts *facts = &data->facts[t];
        const nc_factor_facts *factor = &facts->factor;
        table = append(table, json_pack("{si si si si si si sI sI sI si}", "parent", node->parent,
                                        "depth", node->depth, "own", node->own, "halo", facts->halo,
                                        "passed", factor->passed_count, "levels", factor->levels,
                                        "entries", (json_int_t)nc_factor_entries(factor),
                                        "summand_bytes", (json_int_t)facts->bytes, "factor_bytes",
                                        (json_int_t)factor->bytes, "worker", facts->worker));
    }
    return table;
}

static json_t *details(const nestchol_solver *solver)
{
    const int32_t count = nc_has_factor(solver) ? solver->data.tree.count : 0;
    json_t *history = json_array();
    for (int64_t k = 0; k < NC_MIN(solver->report.iterations, NC_HISTORY); k++)
        history = append(history, nc_json_number(solver->history[k]));
    return json_pack("{so so so so}", "level_table", level_table(&solver->data, count), "nodes",
                     node_table(&solver->data, count), "history", history, "tasks",
                     nc_tasks_as_json(solver->executor));
}

static json_t *summary(const nestchol_solver *solver)
{
    const nestchol_report *r = &solver->report;
    const char *status =
        r->status == NESTCHOL_OK && solver->solved ? "converged" : nestchol_status_name(r->status);
    return json_pack(
        "{ss sI sI ss ss ss sI so so ss sI sI sI sf sI sI sI sI ss sI ss ss sI s{sf sf sf sf} so}",
        "status", status, "n", (json_int_t)r->n, "nnz", (json_int_t)r->nnz, "method", r->method,
        "reason", r->reason, "precision", r->precision, "iterations", (json_int_t)r->iterations,
        "relative_residual", nc_json_number(r->relative_residual), "backward_error",
        nc_json_number(r->backward_error), "converged_by", r->converged_by, "levels",
        (json_int_t)r->levels, "leaves", (json_int_t)r->leaves, "block_size",
        (json_int_t)r->block_size, "fill", r->fill, "repairs", (json_int_t)r->repairs,
        "null_pivots", (json_int_t)r->null_pivots, "factorizations", (json_int_t)r->factorizations,
        "workers", (json_int_t)r->workers, "workers_set_by", r->workers_set_by, "unused_cores",
        (json_int_t)r->unused_cores, "scheduler", r->scheduler, "mapping", r->mapping, "peak_bytes",
        (json_int_t)r->peak_bytes, "seconds", "startup", r->startup_seconds, "analyse",
        r->analyse_seconds, "factor", r->factor_seconds, "solve", r->solve_seconds, "worker_table",
        worker_table(nc_executor_report(solver->executor)));
}

/* From malloc. Text from json_dumps would belong to whatever allocator the host gave Jansson. */
static char *text_of(const json_t *object)
{
    const size_t length = json_dumpb(object, NULL, 0, 0);
    char *text = length > 0 ? calloc(length + 1, 1) : NULL;
    if (text && json_dumpb(object, text, length, 0) == length)
        return text;
    free(text);
    return NULL;
}

nestchol_status nc_publish_json(nestchol_solver *solver, json_t *object, const char **json)
{
    free(solver->json);
    *json = solver->json = text_of(object);
    json_decref(object);
    return *json ? NESTCHOL_OK : NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory for the report");
}

nestchol_status nestchol_report_json(nestchol_solver *solver, int detailed, const char **json)
{
    NC_TRY(nc_check_solver(solver));
    if (!json)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the place for the report is NULL");
    json_t *object = summary(solver);
    if (detailed && json_object_update_new(object, details(solver))) {
        json_decref(object);
        object = NULL;
    }
    return nc_publish_json(solver, object, json);
}

static nestchol_status write_paje(FILE *file, void *executor)
{
    return nc_write_paje(executor, file);
}

nestchol_status nestchol_write_trace(nestchol_solver *solver, const char *path)
{
    NC_TRY(nc_check_solver(solver));
    if (!path || nc_recorded_tasks(solver->executor) == 0)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "a trace needs a path, and the option \"record\" set to "
                                           "\"on\" before the analysis");
    return nc_write_whole(path, write_paje, solver->executor);
}
