/* Success means that x is right, and a system that a direct solver handles succeeds. */
#include "support.h"

/* x, from a solve that must succeed and report the residual of that very x. */
static double *checked_solve(nestchol_solver *solver, matrix a, const double *b,
                             const double *guess)
{
    double *x = constant(a.n, NAN);
    assert_ok(nestchol_solve(solver, 1, b, guess, 0, x));
    const nestchol_report *report = nestchol_get_report(solver);
    const double residual = residual_of(a, b, x);
    assert_at_most(fabs(report->relative_residual - residual), 1e-6 * residual + 1e-25);
    assert_at_most(report->backward_error, report->relative_residual);
    if (strcmp(report->converged_by, "residual") == 0)
        assert_at_most(residual, 1e-8);
    return x;
}

static double *solve_once(const char *options, matrix a, const double *b)
{
    nestchol_solver *solver = factored(a, "%s", options);
    double *x = checked_solve(solver, a, b, NULL);
    nestchol_destroy(solver);
    return x;
}

static matrix plus_identity(matrix a, double shift)
{
    const matrix sum = scaled(a, 1, NULL);
    for (int32_t i = 0; i < a.n; i++)
        *entry_of(sum, i, i) += shift;
    return sum;
}

static double *times(int32_t n, const double *x, const double *d)
{
    double *product = NEW(double, n);
    for (int32_t i = 0; i < n; i++)
        product[i] = x[i] * d[i];
    return product;
}

static void the_residual_is_that_of_x_from_any_guess(void **state)
{
    const matrix plain = poisson(100);
    const int32_t n = plain.n;
    const double *truth = random_vector(n, 1), *d = log_uniform_vector(n, 12, 2);
    const double *b = product_of(plain, truth);
    nestchol_solver *solver = factored(plain, "%s", (char *)*state);
    for (int decades = 4; decades <= 304; decades += decades < 20 ? 4 : 284) {
        const double *guess = times(n, random_vector(n, 3), constant(n, pow(10, decades)));
        assert_at_most(error_of(n, checked_solve(solver, plain, b, guess), truth), 1e-6);
    }
    nestchol_destroy(solver);
    const matrix a = scaled(plain, 1, d);
    solver = factored(a, "%s", (char *)*state);
    const double *x = checked_solve(solver, a, times(n, b, d), constant(n, 1));
    assert_at_most(error_of(n, times(n, x, d), truth), 1e-6);
    nestchol_destroy(solver);
}

/* Two grids, with ties u_i + sign u_j = gap. The truth has whole numbers and the penalty is one, so
 * b is exact. Such a b hardly excites the modes that move both ends of a tie. */
static void ties_do_not_hide_the_rest(void **state)
{
    enum { SIDE = 60, HALF = SIDE * SIDE };
    for (int variant = 0; variant < 4; variant++) {
        const double sign = variant % 2 ? 1 : -1, penalty = variant < 2 ? 1e11 : 1e13;
        entries list = {0};
        add_matrix(&list, beside(poisson(SIDE), poisson(SIDE)), 0);
        for (int32_t i = SIDE / 2; i < HALF; i += SIDE)
            for (int k = 0; k < 4; k++)
                add_entry(&list, i + k / 2 * HALF, i + k % 2 * HALF,
                          k % 3 ? sign * penalty : penalty);
        const matrix a = assembled(&list, 2 * HALF);
        double *truth = random_vector(a.n, 1);
        for (int32_t i = 0; i < a.n; i++)
            truth[i] = round(100 * truth[i]);
        assert_at_most(error_of(a.n, solve_once(*state, a, product_of(a, truth)), truth), 1e-6);
    }
}

/* Two stiff bodies with a thin soft layer between them, of which one is held. Every row is stiff.
 */
static void a_floating_body_is_put_in_its_place(void **state)
{
    enum { SIDE = 40, HALF = SIDE * SIDE };
    entries list = {0};
    add_matrix(&list, scaled(beside(poisson(SIDE), grid(SIDE, 0, 0)), 1e10, NULL), 0);
    for (int32_t i = 0; i < SIDE; i++)
        add_edge(&list, i, i + HALF, 1);
    const matrix a = assembled(&list, 2 * HALF);
    double *truth = random_vector(a.n, 1);
    for (int32_t i = 0; i < a.n; i++)
        truth[i] = round(100 * truth[i]) + (i < HALF ? 0 : 100);
    assert_at_most(error_of(a.n, solve_once(*state, a, product_of(a, truth)), truth), 1e-2);
}

static void the_energy_rule_improves_a_good_guess(void **state)
{
    const matrix a = poisson(100);
    const double *truth = random_vector(a.n, 1), *b = product_of(a, truth);
    double *guess = NEW(double, a.n);
    for (int32_t i = 0; i < a.n; i++)
        guess[i] =
            truth[i] + 1e-3 * sin(0.031 * (i % 100 + 1)) * sin(0.031 * (i / 100 + 1)); // NOLINT
    nestchol_solver *solver = factored(a, "%s stop=energy tol=1e-4", (char *)*state);
    const nestchol_report *report = nestchol_get_report(solver);
    assert_at_most(residual_of(a, b, guess), 1e-4);
    const double *x = checked_solve(solver, a, b, guess);
    assert_at_most(energy_distance(a, x, truth), 1e-4 * energy_distance(a, guess, truth));
    assert_string_equal(report->converged_by, "energy");
    checked_solve(solver, a, b, truth);
    assert_int_equal(report->iterations, 0);
    nestchol_destroy(solver);
}

/* The guess is off by a constant, which the first solve has shown to be a very soft mode. */
static void the_energy_rule_minds_a_soft_mode(void **state)
{
    const matrix a = plus_identity(grid(20, 0, 0), 2e-9);
    double *truth = NEW(double, a.n), *guess = constant(a.n, 0.1);
    truth[7] = 1;
    guess[211] += 10;
    nestchol_solver *solver = factored(a, "%s stop=energy", (char *)*state);
    checked_solve(solver, a, random_vector(a.n, 1), NULL);
    const double *x = checked_solve(solver, a, product_of(a, truth), guess);
    assert_at_most(energy_distance(a, x, truth), 1e-6 * energy_distance(a, guess, truth));
    nestchol_destroy(solver);
}

static void an_x_out_of_range_is_refused(void **state)
{
    const matrix a = tridiagonal(1000);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    double *x = NEW(double, a.n);
    assert_refused(nestchol_solve(solver, 1, constant(a.n, 1e305), NULL, 0, x), "overflow");
    assert_string_equal(nestchol_get_report(solver)->converged_by, "");
    assert_at_most(fabs(checked_solve(solver, a, constant(a.n, 1e300), NULL)[0] / 5e302 - 1), 1e-6);
    assert_ok(update(solver, scaled(a, 1e200, NULL), NESTCHOL_REFACTOR));
    assert_refused(nestchol_solve(solver, 1, constant(a.n, 1e-200), NULL, 0, x), "underflow");
    nestchol_destroy(solver);
}

static void rows_may_span_the_range_of_a_double(void **state)
{
    for (int decades = 20; decades <= 300; decades += 140)
        for (int side = 1; side <= 40; side += 39) {
            const double size = pow(10, decades);
            const matrix a =
                beside(scaled(poisson(side), 1 / size, NULL), scaled(poisson(side), size, NULL));
            const double *ones = constant(a.n, 1);
            assert_at_most(error_of(a.n, solve_once(*state, a, product_of(a, ones)), ones), 1e-6);
        }
}

/* Spring i carries the loads beyond it, so x is known in closed form. */
static void stiff_springs_on_a_soft_ground(void **state)
{
    enum { N = 1000 };
    entries list = {0};
    double *truth = constant(N, N);
    add_entry(&list, 0, 0, 1);
    for (int32_t i = 1; i < N; i++) {
        add_edge(&list, i - 1, i, 1e13);
        truth[i] = truth[i - 1] + (N - i) / 1e13;
    }
    assert_at_most(error_of(N, solve_once(*state, assembled(&list, N), constant(N, 1)), truth),
                   1e-8);
}

static void units_over_twenty_decades(void **state)
{
    const matrix plain = poisson(30);
    const double *d = log_uniform_vector(plain.n, 20, 1);
    double *b = constant(plain.n, 1);
    for (int32_t i = 0; i < plain.n; i++)
        b[i] /= d[i];
    const double *x = solve_once(*state, scaled(plain, 1, d), constant(plain.n, 1));
    const double *y = solve_once("method=exact", plain, b);
    assert_at_most(error_of(plain.n, times(plain.n, x, d), y), 1e-8);
}

static matrix squared(matrix a)
{
    entries list = {0};
    for (int32_t k = 0; k < a.n; k++)
        for (int64_t p = a.start[k]; p < a.start[k + 1]; p++)
            for (int64_t q = a.start[k]; q < a.start[k + 1]; q++)
                add_entry(&list, a.index[p], a.index[q], a.value[p] * a.value[q]);
    return assembled(&list, a.n);
}

/* Even the doubles nearest to the solution leave a residual over 1e-8. */
static void assert_succeeds_below_the_residual(const char *options, matrix a)
{
    double *b = random_vector(a.n, 1), *x = NEW(double, a.n);
    for (int32_t i = 0; i < a.n; i++)
        b[i] += 2;
    nestchol_solver *solver = factored(a, "%s", options);
    const nestchol_report *report = nestchol_get_report(solver);
    const double *found = checked_solve(solver, a, b, NULL);
    assert_string_equal(report->converged_by, "error");
    assert_at_most(report->backward_error, DBL_EPSILON);
    assert_at_most(error_of(a.n, found, banded_solution(a, b)), 1e-8);
    assert_status(nestchol_solve(solver, 1, b, NULL, 1e-8, x), NESTCHOL_ACCURACY_LIMIT,
                  "leave it unset");
    assert_string_equal(report->converged_by, "");
    assert_at_most(error_of(a.n, x, found), 1e-8);
    assert_ok(nestchol_set(solver, "tol", "1e-8"));
    assert_status(nestchol_solve(solver, 1, b, NULL, 0, x), NESTCHOL_ACCURACY_LIMIT, "raise");
    nestchol_destroy(solver);
}

static void rounding_may_keep_the_residual_high(void **state)
{
    assert_succeeds_below_the_residual(*state, tridiagonal(60000));
    assert_succeeds_below_the_residual(*state, squared(tridiagonal(1000)));
    assert_succeeds_below_the_residual(
        *state, plus_identity(scaled(squared(tridiagonal(10000)), 1e9, NULL), 1));
    assert_succeeds_below_the_residual(*state, plus_identity(grid(40, 0, 0), 1e-9));
}

static void ill_conditioned_classics(void **state)
{
    enum { N = 30000 };
    double *truth = NEW(double, N);
    for (int32_t i = 0; i < N; i++)
        truth[i] = 0.5 * (i + 1) * (N - i);
    assert_at_most(error_of(N, solve_once(*state, tridiagonal(N), constant(N, 1)), truth), 1e-8);
    const double *deflection = solve_once("method=exact", tridiagonal(N), truth);
    assert_at_most(
        error_of(N, solve_once(*state, squared(tridiagonal(N)), constant(N, 1)), deflection), 1e-7);
    const matrix plate = squared(poisson(200)), shifted = plus_identity(grid(200, 0, 0), 1e-8);
    const double *ones = constant(plate.n, 1), *x = solve_once(*state, plate, ones);
    const double *twice =
        solve_once("method=exact", poisson(200), solve_once("method=exact", poisson(200), ones));
    assert_at_most(error_of(plate.n, x, twice), 1e-7);
    assert_at_most(error_of(plate.n, solve_once(*state, shifted, ones), constant(plate.n, 1e8)),
                   1e-6);
}

/* B^T W B + I, with each triangle rounded to floats by a route of its own. */
static void asymmetry_of_single_precision_is_solved_as_given(void **state)
{
    enum { N = 3000 };
    entries list = {0};
    add_matrix(&list, identity(N), 0);
    for (int32_t k = 0; k + 50 < N; k++) {
        const int32_t at[] = {k, k + 1, k + 50};
        const double *row = random_vector(3, k);
        const float weight = (float)(100 * nc_uniform(1, k));
        for (int p = 0; p < 9; p++)
            add_entry(&list, at[p / 3], at[p % 3], (float)row[p / 3] * weight * (float)row[p % 3]);
    }
    const matrix a = assembled(&list, N);
    nestchol_solver *solver = factored(a, "%s tol=1e-13", (char *)*state);
    const double *b = random_vector(N, 1);
    assert_at_most(residual_of(a, b, checked_solve(solver, a, b, NULL)), 1e-13);
    nestchol_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNDER_EACH_METHOD(the_residual_is_that_of_x_from_any_guess, " leaves=4"),
        AT_BOTH_SIZES(ties_do_not_hide_the_rest),
        UNDER_EACH_METHOD(a_floating_body_is_put_in_its_place, ""),
        UNDER_EACH_METHOD(the_energy_rule_improves_a_good_guess, " leaves=2"),
        TEST_WITH(the_energy_rule_minds_a_soft_mode, "method=diagonal"),
        UNDER_EACH_METHOD(an_x_out_of_range_is_refused, ""),
        UNDER_EACH_METHOD(rows_may_span_the_range_of_a_double, ""),
        AT_BOTH_SIZES(stiff_springs_on_a_soft_ground),
        AT_BOTH_SIZES(units_over_twenty_decades),
        TEST_WITH(rounding_may_keep_the_residual_high, "method=auto"),
        TEST_WITH(rounding_may_keep_the_residual_high, "method=exact leaves=3 isa=portable"),
        TEST_WITH(ill_conditioned_classics, "method=auto"),
        AT_BOTH_SIZES(asymmetry_of_single_precision_is_solved_as_given),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
