/* Kinds of input that are known to trip sparse solvers, each with its right answer. */
#include <stdio.h>

#include "support.h"

static bool is_large(void **state)
{
    return side_for(*state) > 4;
}

static nestchol_report assert_finds_ones(const char *options, matrix a, double bound)
{
    const double *ones = constant(a.n, 1);
    nestchol_solver *solver = factored(a, "%s", options);
    assert_at_most(error_of(a.n, solution(solver, a, product_of(a, ones)), ones), bound);
    return finish(solver);
}

/* Kershaw's matrix, whose incomplete Cholesky factor with no fill has a negative pivot. */
static matrix kershaw_blocks(int count)
{
    const matrix block =
        from_dense(4, (double[]){3, -2, 0, 2, -2, 3, -2, 0, 0, -2, 3, -2, 2, 0, -2, 3});
    entries list = {0};
    for (int k = 0; k < count; k++)
        add_matrix(&list, block, 4 * k);
    return assembled(&list, 4 * count);
}

static void heavy_dropping_does_not_break_down(void **state)
{
    const matrix a = kershaw_blocks(is_large(state) ? 300 : 1);
    for (int tenths = 5; tenths <= 80; tenths *= 2) {
        char options[80];
        snprintf(options, sizeof options, "%s drop-tol=%g", (char *)*state, tenths / 10.0);
        assert_finds_ones(options, a, 1e-6);
    }
}

static void a_repair_shows_in_the_report(void **state)
{
    assert_true(assert_finds_ones(*state, random_spd(500, 1e-3, 1), 1e-4).repairs > 0);
    assert_int_equal(assert_finds_ones(*state, poisson(20), 1e-6).repairs, 0);
}

static void nothing_to_coarsen(void **state)
{
    const int32_t lone = is_large(state) ? 100000 : 3;
    const matrix kinds[] = {identity(0), identity(1), identity(lone),
                            beside(poisson(30), identity(lone))};
    for (int k = 0; k < COUNT(kinds); k++)
        assert_at_most(assert_finds_ones(*state, kinds[k], 1e-6).peak_bytes,
                       4e6 + 1000.0 * kinds[k].n);
}

static void many_components(void **state)
{
    entries list = {0};
    int32_t n = 0;
    for (int k = 0; k < (is_large(state) ? 800 : 3); k++) {
        const matrix part = k % 100 ? tridiagonal(1 + k % 5) : poisson(side_for(*state) / 4);
        add_matrix(&list, part, n);
        n += part.n;
    }
    assert_finds_ones(*state, assembled(&list, n), 1e-6);
}

static void non_finite_numbers_are_named(void **state)
{
    static const double bad[] = {NAN, INFINITY, -INFINITY};
    const matrix a = poisson(side_for(*state));
    nestchol_solver *solver = solver_with("%s", (char *)*state);
    for (int k = 0; k < COUNT(bad); k++) {
        const matrix spoilt = scaled(a, 1, NULL);
        *entry_of(spoilt, 6, 5) = bad[k];
        assert_refused(analyse(solver, spoilt), "entry (6, 5)");
        double *b = constant(a.n, 1), *x = constant(a.n, 7), *v = constant(a.n, 1);
        v[9] = bad[k];
        assert_refused(solve_system(solver, a, v, x), "entry 9 of the right-hand side");
        assert_refused(nestchol_solve(solver, 1, b, v, 0, x), "entry 9 of the initial guess");
        assert_same_bits(a.n, x, constant(a.n, 7));
    }
    nestchol_destroy(solver);
}

static void a_dense_row_costs_linear_fill(void **state)
{
    const int32_t n = is_large(state) ? 200000 : 10;
    for (int32_t hub = 0; hub < n; hub += n - 1) {
        entries list = {0};
        for (int32_t i = 0; i < n; i++) {
            add_entry(&list, i, i, 1);
            if (i != hub)
                add_edge(&list, hub, i, 1);
        }
        const nestchol_report report = assert_finds_ones(*state, assembled(&list, n), 1e-6);
        assert_at_most(report.fill, 3);
        assert_at_most(report.peak_bytes, 4e6 + 1000.0 * n);
    }
}

static matrix stiff_islands(int m)
{
    entries list = {0};
    add_matrix(&list, poisson(m), 0);
    for (int32_t i = 0; i < m * m; i++)
        if (i % m % 4 == 1 && i / m % 4 != 0)
            add_edge(&list, i, i + 1, 1e10);
    return assembled(&list, m * m);
}

static void success_is_never_false(void **state)
{
    static const double tolerances[] = {1e-3, 1e-8, 1e-15};
    const matrix a = stiff_islands(side_for(*state));
    const double *b = log_uniform_vector(a.n, 1, 1);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    const nestchol_report *report = nestchol_get_report(solver);
    for (int k = 0; k < COUNT(tolerances); k++) {
        double *x = NEW(double, a.n);
        const nestchol_status status = nestchol_solve(solver, 1, b, NULL, tolerances[k], x);
        if (status == NESTCHOL_OK)
            assert_at_most(residual_of(a, b, x), 1.1 * tolerances[k]);
        else
            assert_status(status, NESTCHOL_ACCURACY_LIMIT, "out of reach");
        assert_at_most(residual_of(a, b, x), 1.1e-3);
        assert_at_most(report->iterations, 1000);
    }
    assert_int_equal(finish(solver).status, NESTCHOL_ACCURACY_LIMIT);
}

static void penalty_rows_give_the_ramp(void **state)
{
    const int m = strstr(*state, "leaves") ? 330 : side_for(*state);
    const matrix a = grid(m, 0, 0);
    double *b = NEW(double, a.n), *ramp = NEW(double, a.n);
    for (int32_t i = 0; i < a.n; i++) {
        *entry_of(a, i, i) += i % m == 0 || i % m == m - 1 ? 1e30 : 0;
        b[i] = i % m == m - 1 ? 1e30 : 0;
        ramp[i] = i % m / (m - 1.0);
    }
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_at_most(error_of(a.n, solution(solver, a, b), ramp), 1e-6);
    nestchol_destroy(solver);
}

static void trivial_systems_take_no_iteration(void **state)
{
    const matrix a = poisson(side_for(*state));
    const double *zero = constant(a.n, 0), *truth = random_vector(a.n, 1);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    const nestchol_report *report = nestchol_get_report(solver);
    double *x = solution(solver, a, zero);
    assert_true(error_of(a.n, x, zero) == 0 && report->iterations == 0);
    assert_ok(nestchol_solve(solver, 1, product_of(a, truth), truth, 0, x));
    assert_true(error_of(a.n, x, truth) == 0 && report->iterations == 0);
    assert_ok(nestchol_solve(solver, 1, zero, truth, 0, x));
    assert_true(error_of(a.n, x, zero) == 0 && report->iterations == 0);
    nestchol_destroy(solver);
}

static void tolerance_is_relative_to_b_under_a_bad_guess(void **state)
{
    const matrix a = poisson(side_for(*state));
    const double *b = constant(a.n, 1e-6);
    double *x = random_vector(a.n, 1);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_ok(nestchol_solve(solver, 1, b, x, 0, x));
    assert_at_most(residual_of(a, b, x), 1.001e-8);
    nestchol_destroy(solver);
}

/* Solve (factor D A D) y = factor D A x, whose D y must be x. Returns the iterations. */
static int64_t iterations_in_units(const char *options, matrix a, double factor, const double *d)
{
    const matrix given = scaled(a, factor, d);
    const double *truth = random_vector(a.n, 1);
    double *b = product_of(a, truth);
    for (int32_t i = 0; i < a.n; i++)
        b[i] *= factor * d[i];
    nestchol_solver *solver = factored(given, "%s", options);
    double *x = solution(solver, given, b);
    for (int32_t i = 0; i < a.n; i++)
        x[i] *= d[i];
    assert_at_most(error_of(a.n, x, truth), 1e-4);
    return finish(solver).iterations;
}

static void units_do_not_matter(void **state)
{
    static const double factors[] = {1e-150, 1e-14, 1e150};
    const matrix a = grid(side_for(*state), 1, 1);
    double *d = constant(a.n, 1);
    const double usual = (double)iterations_in_units(*state, a, 1, d);
    for (int k = 0; k < COUNT(factors); k++)
        assert_at_most(iterations_in_units(*state, a, factors[k], d), 1.25 * usual + 2);
    for (int32_t i = 0; i < a.n; i++)
        d[i] = pow(10, 12 * nc_uniform(5, i) - 6);
    const int64_t iterations = iterations_in_units(*state, a, 1, d);
    if (!strstr(*state, "sample")) /* which relies on A's own units */
        assert_at_most(iterations, 1.5 * usual + 2);
}

static void indefinite_matrices_are_refused_or_truly_solved(void **state)
{
    const matrix plain = poisson(side_for(*state)), shifted = scaled(plain, 1, NULL);
    for (int32_t i = 0; i < plain.n; i++)
        *entry_of(shifted, i, i) -= 1;
    const matrix pair = from_dense(2, (double[]){1, 2, 2, 1});
    const matrix kinds[] = {pair, beside(plain, pair), shifted};
    nestchol_solver *solver = solver_with("%s", (char *)*state);
    for (int k = 0; k < COUNT(kinds); k++) {
        const double *b = random_vector(kinds[k].n, 1);
        double *x = NEW(double, kinds[k].n);
        const nestchol_status status = solve_system(solver, kinds[k], b, x);
        if (status == NESTCHOL_OK)
            assert_at_most(residual_of(kinds[k], b, x), 1.001e-8);
        else
            assert_status(status, NESTCHOL_NOT_POSITIVE_DEFINITE, "not positive definite");
    }
    assert_status(analyse(solver, scaled(tridiagonal(10), -1, NULL)),
                  NESTCHOL_NOT_POSITIVE_DEFINITE, "flip the sign");
    *entry_of(plain, 5, 5) = -0.0;
    assert_status(analyse(solver, plain), NESTCHOL_NOT_POSITIVE_DEFINITE, "(5, 5) is 0");
    nestchol_destroy(solver);
}

static void asymmetry_is_allowed_up_to_rounding(void **state)
{
    const matrix a = grid(side_for(*state), 1, 1);
    for (int64_t p = 0; p < a.start[a.n]; p++)
        a.value[p] *= 1 + 1e-14 * nc_uniform(1, p);
    assert_finds_ones(*state, a, 1e-5);
    *entry_of(a, 1, 2) *= 1.001;
    *entry_of(a, 9, 10) = -100;
    nestchol_solver *solver = solver_with("%s", (char *)*state);
    assert_status(analyse(solver, a), NESTCHOL_NOT_SYMMETRIC, "(9, 10) is -100");
    nestchol_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_BOTH_SIZES(heavy_dropping_does_not_break_down),
        TEST_WITH(a_repair_shows_in_the_report, "method=drop drop-tol=0.3"),
        TEST_WITH(a_repair_shows_in_the_report, "method=drop drop-tol=0.3 leaves=4"),
        AT_BOTH_SIZES(nothing_to_coarsen),
        AT_BOTH_SIZES(many_components),
        AT_BOTH_SIZES(non_finite_numbers_are_named),
        AT_BOTH_SIZES(a_dense_row_costs_linear_fill),
        AT_BOTH_SIZES(success_is_never_false),
        AT_BOTH_SIZES(penalty_rows_give_the_ramp),
        AT_BOTH_SIZES(trivial_systems_take_no_iteration),
        AT_BOTH_SIZES(tolerance_is_relative_to_b_under_a_bad_guess),
        AT_BOTH_SIZES(units_do_not_matter),
        AT_BOTH_SIZES(indefinite_matrices_are_refused_or_truly_solved),
        AT_BOTH_SIZES(asymmetry_is_allowed_up_to_rounding),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
