/* The direct solver: its dense kernels, its orders, and its factor in floats. */
#include <lapacke.h>

#include "base/blas.h"
#include "factor/dense.h"
#include "tree/vertices.h"

#include "support.h"

/* ---- Dense kernels, beside LAPACK ---- */

static void assert_factors(nc_isa isa, nc_precision precision, int32_t rows, int32_t columns)
{
    double *truth = dense(random_spd(rows, 2, (uint64_t)columns));
    const int64_t count = (int64_t)rows * columns;
    double *doubles = NC_COPY(&test_arena, double, count, truth, count);
    float *floats = NEW(float, count);
    for (int64_t k = 0; k < count; k++)
        floats[k] = (float)truth[k];
    const nc_panel panel = {rows, columns,
                            .value = precision == NC_FLOAT ? (void *)floats : doubles};
    int64_t null_pivots = 0;
    assert_ok(nc_dense_kernels_for(isa, precision)->factor(panel, &null_pivots));
    assert_int_equal(LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', rows, truth, rows), 0);
    for (int64_t k = 0; k < count; k++)
        if (k % rows >= k / rows)
            assert_at_most(fabs((precision == NC_FLOAT ? floats[k] : doubles[k]) - truth[k]),
                           30 * (precision == NC_FLOAT ? FLT_EPSILON : DBL_EPSILON));
}

/* The sizes meet every remainder of a tile, and the BLAS. */
static void each_build_factors_panels_of_any_shape(void **state)
{
    (void)state;
    assert_ok(nc_blas_hold(1));
    for (nc_isa isa = 0; isa <= nc_best_isa(); isa++)
        for (nc_precision precision = NC_FLOAT; precision <= NC_DOUBLE; precision += NC_FLOAT) {
            for (int32_t rows = 3; rows < 110; rows++)
                assert_factors(isa, precision, rows, 1 + (int32_t)(rows * nc_uniform(1, rows)));
            assert_factors(isa, precision, 301, 270);
        }
    nc_blas_release();
}

/* ---- Orders ---- */

static void the_unknowns_of_a_vertex_are_found_in_any_numbering(void **state)
{
    (void)state;
    entries list = {0};
    const matrix points = poisson(9);
    for (int32_t i = 0; i < points.n; i++)
        for (int64_t p = points.start[i]; p < points.start[i + 1]; p++)
            for (int k = 0; k < 9; k++) /* numbered field by field */
                add_entry(&list, i + k / 3 * points.n, points.index[p] + k % 3 * points.n, 1);
    const matrix a = assembled(&list, 3 * points.n);
    nc_vertices found;
    assert_ok(nc_find_vertices(&nc_serial, &(nc_csr){a.n, a.start, a.index, a.value}, a.n,
                               &test_arena, &found));
    assert_int_equal(found.graph.n, points.n);
    assert_memory_equal(found.graph.start, points.start, (points.n + 1) * sizeof *points.start);
    assert_memory_equal(found.graph.index, points.index, points.start[points.n] * sizeof(int32_t));
    for (int32_t v = 0; v < points.n; v++)
        assert_true(found.size[v] == 3 && found.next[found.first[v]] % points.n == v);
}

static double root_of(nestchol_solver *solver)
{
    const json_t *nodes = json_object_get(details_of(solver), "nodes");
    return number_at(json_array_get(nodes, json_array_size(nodes) - 1), "own");
}

/* A plane parallel to a face cuts both, and the cube has a smaller one across its diagonal. */
static void a_refined_separator_is_no_larger_than_a_plane(void **state)
{
    (void)state;
    nestchol_solver *solver = factored(cube(20), "method=exact leaves=2");
    assert_at_most(root_of(solver), 0.8 * 20 * 20);
    nestchol_destroy(solver);
    solver = factored(truss(12, 3, NULL), "method=exact leaves=2");
    assert_at_most(root_of(solver), 3 * 12 * 12);
    nestchol_destroy(solver);
}

static void one_worker_gets_as_good_an_order_as_two(void **state)
{
    (void)state;
    const matrix a = cube(34);
    const nestchol_report one = finish(factored(a, "method=exact workers=1"));
    const nestchol_report two = finish(factored(a, "method=exact workers=2"));
    assert_true(one.leaves > 4 && one.fill == two.fill);
}

static void the_prediction_fits_the_factor(void **state)
{
    (void)state;
    const matrix a = cube(34);
    const nestchol_matrix given = view(a);
    const char *text;
    nestchol_solver *solver = solver_with("workers=2");
    assert_ok(nestchol_describe(solver, &given, &text));
    const json_t *predicted = json_object_get(parsed(text), "exact_factor");
    nestchol_destroy(solver);
    const double stored = number_at(predicted, "entries"), bytes = number_at(predicted, "bytes");
    const nestchol_report r = finish(factored(a, "method=exact workers=2"));
    const double counted = r.fill * (double)(r.nnz + r.n) / 2;
    assert_true(stored >= counted && stored <= 1.3 * counted);
    assert_true(bytes >= 0.7 * (double)r.peak_bytes && bytes <= 2 * (double)r.peak_bytes);
}

/* ---- Floats ---- */

static const char *precision_of(const nestchol_solver *solver)
{
    return nestchol_get_report(solver)->precision;
}

static void floats_give_as_accurate_an_x(void **state)
{
    (void)state;
    const matrix kinds[] = {poisson(40), grid(40, 1, 3), truss(6, 3, NULL), tridiagonal(500)};
    for (int k = 0; k < COUNT(kinds); k++) {
        const matrix a = kinds[k];
        const double *b = random_vector(a.n, 1), *truth = banded_solution(a, b);
        nestchol_solver *doubles = factored(a, "method=exact leaves=4 precision=double");
        nestchol_solver *floats = factored(a, "method=exact leaves=4 precision=single");
        const double attainable = error_of(a.n, solution(doubles, a, b), truth);
        assert_at_most(error_of(a.n, solution(floats, a, b), truth), 30 * attainable);
        assert_string_equal(precision_of(floats), "single");
        assert_in_range(finish(floats).iterations, 2, 8);
        nestchol_destroy(doubles);
    }
}

static void floats_give_way_where_they_fail(void **state)
{
    (void)state;
    const matrix kinds[] = {tridiagonal(100000), tridiagonal(1000000)};
    for (int k = 0; k < COUNT(kinds); k++) {
        nestchol_solver *solver = factored(kinds[k], "method=exact precision=single");
        double *x = random_vector(kinds[k].n, 1);
        assert_ok(nestchol_solve(solver, 1, x, NULL, 0, x));
        assert_string_equal(precision_of(solver), "double");
        assert_non_null(strstr(nestchol_get_report(solver)->reason, "from floats to doubles"));
        nestchol_destroy(solver);
    }
}

/* An expander's factor has so many operations for each entry that floats pay. */
static matrix full(void)
{
    enum { N = 4000, LINKS = 10 };
    entries list = {0};
    for (int32_t i = 0; i < N; i++) {
        add_entry(&list, i, i, 10 * LINKS);
        for (int k = 0; k < LINKS; k++) {
            const int32_t j = (i + 1 + (int32_t)((N - 1) * nc_uniform(k, i))) % N;
            add_entry(&list, i, j, 0.7);
            add_entry(&list, j, i, 0.7);
        }
    }
    return assembled(&list, N);
}

static void a_factor_that_is_applied_is_exact(void **state)
{
    (void)state;
    const matrix a = full();
    const double *b = random_vector(a.n, 1);
    double *z = NEW(double, a.n);
    nestchol_solver *solver = factored(a, "method=exact");
    assert_string_equal(precision_of(solver), "single");
    assert_ok(nestchol_apply(solver, 1, b, z));
    assert_at_most(residual_of(a, b, z), 1e-13);
    assert_ok(update(solver, a, NESTCHOL_REFACTOR));
    assert_string_equal(precision_of(solver), "double");
    nestchol_destroy(solver);
}

static void many_solves_move_to_doubles(void **state)
{
    (void)state;
    const matrix a = full();
    nestchol_solver *solver = factored(a, "method=exact");
    int solves = 1;
    while (iterations_on(solver, a) > 1)
        assert_true(++solves < 100);
    assert_true(solves > 3 && finish(solver).factorizations == 2);
}

static void floats_stay_where_doubles_do_not_fit(void **state)
{
    (void)state;
    const matrix a = full();
    double *z = random_vector(a.n, 1);
    const double floats = (double)finish(factored(a, "method=exact workers=1")).peak_bytes;
    nestchol_solver *solver = factored(a, "method=exact workers=1 memory-limit=%.0f", 1.2 * floats);
    for (int k = 0; k < 20; k++)
        assert_in_range(iterations_on(solver, a), 2, 8);
    assert_int_equal(nestchol_get_report(solver)->factorizations, 2);
    assert_status(nestchol_apply(solver, 1, z, z), NESTCHOL_OUT_OF_MEMORY, "in doubles");
    assert_in_range(iterations_on(solver, a), 2, 8);
    nestchol_destroy(solver);
}

static void a_description_does_without_a_prediction_that_does_not_fit(void **state)
{
    (void)state;
    const nestchol_matrix given = view(poisson(400));
    const char *text;
    nestchol_solver *solver = solver_with("workers=1 memory-limit=3.1e7");
    assert_ok(nestchol_describe(solver, &given, &text));
    assert_true(json_is_null(json_object_get(parsed(text), "exact_factor")));
    nestchol_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_build_factors_panels_of_any_shape),
        TEST(the_unknowns_of_a_vertex_are_found_in_any_numbering),
        TEST(a_refined_separator_is_no_larger_than_a_plane),
        TEST(one_worker_gets_as_good_an_order_as_two),
        TEST(the_prediction_fits_the_factor),
        TEST(floats_give_as_accurate_an_x),
        TEST(floats_give_way_where_they_fail),
        TEST(a_factor_that_is_applied_is_exact),
        TEST(many_solves_move_to_doubles),
        TEST(floats_stay_where_doubles_do_not_fit),
        TEST(a_description_does_without_a_prediction_that_does_not_fit),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
