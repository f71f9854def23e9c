#include "recorded.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The right-hand side is A times this. */
static double solution_at(int i)
{
    return 1 + i % 7;
}

static nestchol_matrix laplacian(int side, double *b)
{
    const int n = side * side;
    int *offsets = calloc((size_t)n + 1, sizeof *offsets);
    int *indices = calloc(5 * (size_t)n, sizeof *indices);
    double *values = calloc(5 * (size_t)n, sizeof *values);
    for (int i = 0, p = 0; i < n; offsets[++i] = p) {
        const int column[] = {i - side, i % side ? i - 1 : -1, i, (i + 1) % side ? i + 1 : -1,
                              i + side};
        for (int k = 0; k < 5; k++)
            if (column[k] >= 0 && column[k] < n) {
                indices[p] = column[k];
                values[p] = column[k] == i ? 4 : -1;
                b[i] += values[p++] * solution_at(column[k]);
            }
    }
    return (nestchol_matrix){n, offsets, indices, .values = values};
}

run solve_recorded(int side, const char *const *options)
{
    double *b = calloc((size_t)side * side, sizeof *b);
    run r = {.a = laplacian(side, b), .x = calloc((size_t)side * side, sizeof *r.x)};
    assert_int_equal(nestchol_create(&r.solver), NESTCHOL_OK);
    assert_int_equal(nestchol_set(r.solver, "record", "on"), NESTCHOL_OK);
    for (; *options; options += 2)
        assert_int_equal(nestchol_set(r.solver, options[0], options[1]), NESTCHOL_OK);
    assert_int_equal(nestchol_solve_system(r.solver, &r.a, b, r.x), NESTCHOL_OK);
    free(b);
    for (int i = 0; i < r.a.n; i++)
        assert_true(fabs(r.x[i] - solution_at(i)) < 1e-3);

    const char *text;
    assert_int_equal(nestchol_report_json(r.solver, true, &text), NESTCHOL_OK);
    r.report = json_loads(text, 0, NULL);
    r.tasks = json_object_get(r.report, "tasks");
    r.nodes = json_object_get(r.report, "nodes");
    assert_true(json_array_size(r.tasks) > 0 && json_array_size(r.nodes) > 0);
    return r;
}

void free_run(run *r)
{
    nestchol_destroy(r->solver);
    json_decref(r->report);
    free((void *)r->a.offsets);
    free((void *)r->a.indices);
    free((void *)r->a.values);
    free(r->x);
}

int integer_of(const json_t *object, const char *key)
{
    assert_true(json_is_integer(json_object_get(object, key)));
    return (int)json_integer_value(json_object_get(object, key));
}

double real_of(const json_t *object, const char *key)
{
    assert_true(json_is_real(json_object_get(object, key)));
    return json_real_value(json_object_get(object, key));
}

bool has_text(const json_t *object, const char *key, const char *text)
{
    assert_true(json_is_string(json_object_get(object, key)));
    return strcmp(json_string_value(json_object_get(object, key)), text) == 0;
}

bool on_leaf(const run *r, const json_t *task)
{
    const json_t *node;
    for (size_t t = 0; (node = json_array_get(r->nodes, t)); t++)
        if (integer_of(node, "parent") == integer_of(task, "node"))
            return false;
    return true;
}
