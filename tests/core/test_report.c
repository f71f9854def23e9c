/* Reports, descriptions and their JSON. */
#include <stdlib.h>

#include "support.h"

static double column_sum(const json_t *object, const char *table, const char *key)
{
    const json_t *rows = json_object_get(object, table);
    double sum = 0;
    for (size_t k = 0; k < json_array_size(rows); k++)
        sum += number_at(json_array_get(rows, k), key);
    return sum;
}

static void assert_json_repeats(const json_t *json, const nestchol_report *r)
{
#define ASSERT_MEMBER(name) assert_true(number_at(json, #name) == (double)r->name)
    ASSERT_MEMBER(n);
    ASSERT_MEMBER(nnz);
    ASSERT_MEMBER(iterations);
    ASSERT_MEMBER(relative_residual);
    ASSERT_MEMBER(levels);
    ASSERT_MEMBER(leaves);
    ASSERT_MEMBER(block_size);
    ASSERT_MEMBER(fill);
    ASSERT_MEMBER(repairs);
    ASSERT_MEMBER(null_pivots);
    ASSERT_MEMBER(factorizations);
    ASSERT_MEMBER(workers);
    ASSERT_MEMBER(unused_cores);
    ASSERT_MEMBER(peak_bytes);
    assert_string_equal(text_at(json, "method"), r->method);
    assert_string_equal(text_at(json, "reason"), r->reason);
    assert_string_equal(text_at(json, "scheduler"), r->scheduler);
    assert_string_equal(text_at(json, "mapping"), r->mapping);
    const json_t *seconds = json_object_get(json, "seconds");
    assert_true(number_at(seconds, "startup") == r->startup_seconds);
    assert_true(number_at(seconds, "analyse") == r->analyse_seconds);
    assert_true(number_at(seconds, "factor") == r->factor_seconds);
    assert_true(number_at(seconds, "solve") == r->solve_seconds);
}

static void the_tables_add_up_to_the_summary(void **state)
{
    const matrix a = poisson(side_for(*state));
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    const nestchol_report *report = nestchol_get_report(solver);
    iterations_on(solver, a);
    assert_true(report->n == a.n && report->nnz == a.start[a.n]);
    assert_true(strstr(*state, report->method) || strstr(*state, "auto"));
    const json_t *json = details_of(solver), *history = json_object_get(json, "history");
    assert_json_repeats(json, report);
    assert_string_equal(text_at(json, "status"), "converged");
    assert_int_equal(json_array_size(json_object_get(json, "nodes")), 2 * report->leaves - 1);
    assert_int_equal(column_sum(json, "nodes", "own"), a.n);
    assert_int_equal(column_sum(json, "level_table", "eliminated"), a.n);
    const double factor = column_sum(json, "level_table", "entries") + a.n;
    assert_int_equal(column_sum(json, "nodes", "entries"), factor);
    assert_at_most(fabs(report->fill * (double)(report->nnz + a.n) / 2 - factor), 1e-6);
    assert_at_most(column_sum(json, "nodes", "factor_bytes"), report->peak_bytes);
    assert_int_equal(json_array_size(history), report->iterations);
    assert_at_most(json_number_value(json_array_get(history, report->iterations - 1)), 1e-8);
    nestchol_destroy(solver);
}

static void a_path_in_its_own_order_has_no_fill(void **state)
{
    const double fill = finish(factored(tridiagonal(500), "%s", (char *)*state)).fill;
    assert_at_most(fabs(fill - 1), 1e-12);
}

static void there_is_a_report_at_every_stage(void **state)
{
    (void)state;
    const matrix a = poisson(12);
    nestchol_solver *solver = solver_with("method=drop max-iterations=1");
    const nestchol_report *report = nestchol_get_report(solver);
    assert_string_equal(text_at(details_of(solver), "method"), "");
    assert_ok(analyse(solver, a));
    assert_string_equal(text_at(details_of(solver), "status"), "ok");
    assert_int_equal(report->factorizations, 0);
    assert_status(solve_system(solver, a, constant(a.n, 1), NEW(double, a.n)),
                  NESTCHOL_MAX_ITERATIONS, "");
    const char *text;
    assert_ok(nestchol_report_json(solver, 0, &text));
    assert_string_equal(text_at(parsed(text), "status"), "max_iterations");
    assert_null(json_object_get(parsed(text), "nodes"));
    assert_refused(analyse(solver, scaled(a, NAN, NULL)), "nan");
    assert_json_repeats(details_of(solver), report);
    assert_true(report->iterations == 0 && report->fill == 0 && !*report->method);
    nestchol_destroy(solver);
}

static json_t *description(nestchol_solver *solver, matrix a)
{
    const nestchol_matrix given = view(a);
    const char *text;
    assert_ok(nestchol_describe(solver, &given, &text));
    return parsed(text);
}

static void any_square_matrix_can_be_described(void **state)
{
    (void)state;
    const matrix held = poisson(5), a = beside(poisson(6), identity(3));
    nestchol_solver *solver = factored(held, "method=auto"), *other = factored(a, "method=auto");
    const json_t *json = description(solver, a);
    assert_true(number_at(json, "n") == a.n && number_at(json, "nnz") == (double)a.start[a.n]);
    assert_true(number_at(json, "diagonal_min") == 1 && number_at(json, "diagonal_max") == 4);
    assert_true(number_at(json, "components") == 4 && number_at(json, "block_size") == 1);
    assert_true(json_is_true(json_object_get(json, "symmetric")));
    assert_string_equal(text_at(json, "method"), nestchol_get_report(other)->method);
    nestchol_destroy(other);

    json = description(solver, scaled(a, -1, NULL));
    assert_true(json_is_null(json_object_get(json, "method")));
    assert_non_null(strstr(text_at(json, "reason"), "not positive definite"));
    json = description(solver, from_dense(2, (double[]){1, 2, 0, 1}));
    assert_true(json_is_false(json_object_get(json, "symmetric")));
    assert_true(json_is_null(json_object_get(description(solver, identity(0)), "diagonal_min")));
    solution(solver, held, constant(held.n, 1));
    nestchol_destroy(solver);
}

static void a_trace_needs_a_record(void **state)
{
    (void)state;
    nestchol_solver *solver = factored(poisson(3), "method=auto");
    assert_refused(nestchol_write_trace(solver, "unwritten.paje"), "record");
    nestchol_destroy(solver);
}

static void statuses_and_the_version_have_names(void **state)
{
    (void)state;
    assert_string_equal(nestchol_status_name(NESTCHOL_OK), "ok");
    assert_string_equal(nestchol_status_name(NESTCHOL_RUNTIME_FAILED), "runtime_failed");
    assert_string_equal(nestchol_status_name((nestchol_status)7), "unknown");
    assert_string_equal(nestchol_status_name((nestchol_status)-1), "unknown");
    assert_string_equal(nestchol_version(), NC_VERSION);
}

/* A host's allocator, whose blocks free() would not accept. */
enum { HEADER = 32 };
static int blocks;

static void *allocate_for_host(size_t size)
{
    char *block = calloc(HEADER + size, 1);
    blocks += block != NULL;
    return block ? block + HEADER : NULL;
}

static void free_for_host(void *block)
{
    blocks--;
    free((char *)block - HEADER);
}

static void the_host_may_give_jansson_an_allocator(void **state)
{
    (void)state;
    const nestchol_matrix a = view(poisson(5));
    nestchol_solver *solver = solver_with("method=exact");
    const char *json;
    json_set_alloc_funcs(allocate_for_host, free_for_host);
    assert_ok(nestchol_describe(solver, &a, &json));
    assert_ok(nestchol_report_json(solver, true, &json));
    json_set_alloc_funcs(malloc, free);
    assert_int_equal(blocks, 0);
    assert_string_equal(text_at(parsed(json), "status"), "ok");
    nestchol_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_BOTH_SIZES(the_tables_add_up_to_the_summary),
        TEST_WITH(a_path_in_its_own_order_has_no_fill, "method=drop ordering=natural kappa=1e9"),
        TEST(there_is_a_report_at_every_stage),
        TEST(any_square_matrix_can_be_described),
        TEST(the_host_may_give_jansson_an_allocator),
        TEST(a_trace_needs_a_record),
        TEST(statuses_and_the_version_have_names),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
