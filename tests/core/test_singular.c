/* Semidefinite systems: a b in A's range converges, and any other gets its own status. */
#include "support.h"

static void assert_tells_range_apart(const char *options, matrix a, const double *null_vector)
{
    double *b = product_of(a, random_vector(a.n, 1)), *x = NEW(double, a.n);
    nestchol_solver *solver = factored(a, "%s", options);
    solution(solver, a, b);
    assert_at_most(nestchol_get_report(solver)->iterations, 200);
    for (int32_t i = 0; i < a.n; i++)
        b[i] += null_vector[i];
    assert_status(nestchol_solve(solver, 1, b, NULL, 0, x), NESTCHOL_INCONSISTENT, "singular");
    assert_true(isfinite(dot(a.n, x, x)));
    const double residual = residual_of(a, b, x);
    assert_at_most(residual, 1 + 1e-12);
    assert_at_most(fabs(nestchol_get_report(solver)->relative_residual / residual - 1), 1e-3);
    assert_at_most(iterations_on(solver, a), 200);
    nestchol_destroy(solver);
}

static void pure_neumann(void **state)
{
    for (int decades = 0; decades <= 2; decades += 2) {
        const matrix a = grid(side_for(*state), 0, decades);
        assert_tells_range_apart(*state, a, constant(a.n, 0.1));
    }
}

/* Rings with a chord, among them single vertices, which are empty rows; and one grounded part. */
static void graph_with_many_components(void **state)
{
    const matrix grounded = poisson(side_for(*state));
    entries list = {0};
    add_matrix(&list, grounded, 0);
    int32_t n = grounded.n;
    for (int k = 0; k < 5 * side_for(*state); k++) {
        const int32_t size = 1 + k % 9;
        for (int32_t i = 1; i < size; i++)
            add_edge(&list, n + i, n + (int32_t)(i * nc_uniform(k, i)), 1 + nc_uniform(i, k));
        if (size > 3)
            add_edge(&list, n, n + size - 1, 0.3);
        n += size;
    }
    double *null_vector = NEW(double, n);
    null_vector[grounded.n + 1] = null_vector[grounded.n + 2] = 1;
    assert_tells_range_apart(*state, assembled(&list, n), null_vector);
}

static void an_empty_row(void **state)
{
    const matrix a = beside(poisson(side_for(*state)), from_dense(1, (double[]){0}));
    double *null_vector = NEW(double, a.n);
    null_vector[a.n - 1] = 1;
    assert_tells_range_apart(*state, a, null_vector);
}

static void a_null_vector_that_is_not_constant(void **state)
{
    const double *null_vector;
    const matrix a = rescaled_neumann(side_for(*state), &null_vector);
    assert_tells_range_apart(*state, a, null_vector);
}

static void the_zero_matrix(void **state)
{
    const matrix a = scaled(tridiagonal(side_for(*state)), 0, NULL);
    assert_tells_range_apart(*state, a, constant(a.n, 1));
}

static void one_inconsistent_vector_spoils_no_other(void **state)
{
    enum { VECTORS = 5, BAD = 2 };
    const matrix a = grid(side_for(*state), 0, 0);
    double *b = constant(VECTORS * a.n, 1), *x = NEW(double, VECTORS *a.n);
    for (int c = 0; c < VECTORS; c++)
        if (c != BAD)
            memcpy(b + c * a.n, product_of(a, random_vector(a.n, c)), a.n * sizeof *b);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_status(nestchol_solve(solver, VECTORS, b, NULL, 0, x), NESTCHOL_INCONSISTENT, "range");
    for (int c = 0; c < VECTORS; c++)
        assert_at_most(residual_of(a, b + c * a.n, x + c * a.n), c == BAD ? 1.001 : 1.001e-8);
    nestchol_destroy(solver);
}

static void null_pivots_count_the_floating_parts(void **state)
{
    const matrix a = beside(grid(12, 0, 0), beside(poisson(5), grid(7, 0, 1)));
    assert_int_equal(finish(factored(a, "%s", (char *)*state)).null_pivots, 2);
}

/* Half the edges of a grid, with weights over `decades`: hundreds of components of all sizes. */
static matrix percolation(int32_t side, double decades, uint64_t seed)
{
    entries list = {0};
    for (int32_t i = 0; i < side * side; i++)
        for (int32_t step = 1, k = 4 * i; step <= side; step += side - 1, k += 2)
            if (i + step < side * side && nc_uniform(seed, k) < 0.5)
                add_edge(&list, i, i + step, pow(10, decades * nc_uniform(seed, k + 1)));
    return assembled(&list, side * side);
}

static void tiny_pivots_do_not_make_a_consistent_system_look_inconsistent(void **state)
{
    const matrix a = percolation(60, 2, 1);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    solution(solver, a, product_of(a, random_vector(a.n, 1)));
    nestchol_destroy(solver);
}

static void rounding_does_not_make_a_semidefinite_matrix_indefinite(void **state)
{
    int64_t repairs = 0;
    for (uint64_t seed = 0; seed < 4; seed++) {
        const matrix a = percolation(100, 12, seed);
        nestchol_solver *solver = factored(a, "%s tol=1e-6", (char *)*state);
        repairs += nestchol_get_report(solver)->repairs;
        const double *b = product_of(a, random_vector(a.n, 1));
        double *x = NEW(double, a.n);
        assert_ok(nestchol_solve(solver, 1, b, NULL, 0, x));
        assert_at_most(residual_of(a, b, x), 1e-6);
        nestchol_destroy(solver);
    }
    assert_true(repairs > 0);
}

/* No factor can help here, so `auto` must not work its way up to the exact one. */
static void an_inconsistent_system_escalates_at_most_once(void **state)
{
    enum { N = 12000 };
    entries list = {0};
    double *d = NEW(double, N), *x = NEW(double, N);
    for (int32_t i = 1; i < N; i++)
        for (int k = 0; k < 3; k++)
            add_edge(&list, i, (int32_t)(i * nc_uniform(k, i)), 1);
    const matrix laplacian = assembled(&list, N);
    for (int32_t i = 0; i < N; i++)
        d[i] = 1 / sqrt(*entry_of(laplacian, i, i));
    nestchol_solver *solver = factored(scaled(laplacian, 1, d), "%s", (char *)*state);
    assert_status(nestchol_solve(solver, 1, d, NULL, 0, x), NESTCHOL_INCONSISTENT, "singular");
    assert_at_most(nestchol_get_report(solver)->relative_residual, 1);
    assert_at_most(finish(solver).factorizations, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_BOTH_SIZES(pure_neumann),
        AT_BOTH_SIZES(graph_with_many_components),
        AT_BOTH_SIZES(tiny_pivots_do_not_make_a_consistent_system_look_inconsistent),
        TEST_WITH(rounding_does_not_make_a_semidefinite_matrix_indefinite, "method=exact"),
        TEST_WITH(rounding_does_not_make_a_semidefinite_matrix_indefinite, "method=exact leaves=3"),
        TEST_WITH(an_inconsistent_system_escalates_at_most_once, "method=auto"),
        AT_BOTH_SIZES(an_empty_row),
        AT_BOTH_SIZES(a_null_vector_that_is_not_constant),
        AT_BOTH_SIZES(the_zero_matrix),
        AT_BOTH_SIZES(one_inconsistent_vector_spoils_no_other),
        TEST_WITH(null_pivots_count_the_floating_parts, "method=exact"),
        TEST_WITH(null_pivots_count_the_floating_parts, "method=exact leaves=5"),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
