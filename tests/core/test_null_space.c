/* Singular systems whose null vectors must be found, and those whose entries were rounded. */
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

/* A b in the range, plus `share` of its norm along a null vector. */
static double *off_the_range(matrix a, const double *null_vector, double share, uint64_t seed)
{
    double *b = product_of(a, random_vector(a.n, seed));
    const double amount = share * sqrt(dot(a.n, b, b) / dot(a.n, null_vector, null_vector));
    for (int32_t i = 0; i < a.n; i++)
        b[i] += amount * null_vector[i];
    return b;
}

/* The least residual is known, and so is the shortest x's part along the null vector. */
static void assert_least_squares(nestchol_solver *solver, matrix a, const double *null_vector,
                                 double share, double margin)
{
    const double *b = off_the_range(a, null_vector, share, 7);
    double *x = NEW(double, a.n);
    assert_status(nestchol_solve(solver, 1, b, NULL, 0, x), NESTCHOL_INCONSISTENT, "least-squares");
    assert_at_most(residual_of(a, b, x) / (share / hypot(1, share)), 1.01);
    assert_at_most(fabs(dot(a.n, x, null_vector)),
                   margin * sqrt(dot(a.n, x, x) * dot(a.n, null_vector, null_vector)));
}

static void assert_draws_the_line(const char *options, matrix a, const double *null_vector)
{
    static const double shares[] = {1e-10, 3e-9, 1e-7, 1};
    for (int k = 0; k < COUNT(shares); k++) {
        nestchol_solver *solver = factored(a, "%s", options);
        if (shares[k] < 1e-8)
            solution(solver, a, off_the_range(a, null_vector, shares[k], 1));
        else
            assert_least_squares(solver, a, null_vector, shares[k], 1e-6);
        nestchol_destroy(solver);
    }
}

static void a_scaled_grid(void **state)
{
    const double *null_vector;
    const matrix a = rescaled_neumann(60, &null_vector);
    assert_draws_the_line(*state, a, null_vector);
}

/* Six rigid-body modes, of which a rotation is not constant on any component. */
static matrix free_solid(double **rotation)
{
    double *xyz;
    const matrix a = free_truss(7, 3, &xyz);
    *rotation = NEW(double, a.n);
    for (int32_t v = 0; v < a.n / 3; v++) {
        (*rotation)[3 * v] = xyz[a.n / 3 + v];
        (*rotation)[3 * v + 1] = -xyz[v];
    }
    return a;
}

static void a_free_solid(void **state)
{
    double *rotation;
    const matrix a = free_solid(&rotation);
    assert_draws_the_line(*state, a, rotation);
}

static void the_energy_rule_sees_an_inconsistency(void **state)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        const matrix a = scaled(grid(30, 0, 0), 1, random_signs(900, seed));
        const double *b = random_vector(a.n, seed + 100);
        double *x = NEW(double, a.n);
        nestchol_solver *solver = factored(a, "%s stop=energy", (char *)*state);
        assert_status(nestchol_solve(solver, 1, b, NULL, 0, x), NESTCHOL_INCONSISTENT, "range");
        assert_at_most(residual_of(a, b, x), 1.01 * fabs(dot(a.n, b, random_signs(900, seed))) /
                                                 sqrt(a.n * dot(a.n, b, b)));
        nestchol_destroy(solver);
    }
}

/* A hub's diagonal entry is a long sum, and so is off by many roundings. */
static void graphs_with_hubs(void **state)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        const int32_t side = 245, n = side * side, hubs = seed % 3 == 1 ? 3 : 1;
        entries list = {0};
        if (seed % 3 == 2)
            add_matrix(&list, grid(side, 0, 0), 0);
        for (int32_t hub = 0; hub < hubs; hub++)
            for (int32_t i = hubs; i < n; i++)
                add_edge(&list, hub, i, 1 + 9 * nc_uniform(seed, hub * n + i));
        const matrix a = assembled(&list, n);
        nestchol_solver *solver = factored(a, "%s", (char *)*state);
        assert_at_most(iterations_on(solver, a), 30);
        nestchol_destroy(solver);
    }
}

static matrix rounded(matrix a, bool six_digits)
{
    const matrix copy = scaled(a, 1, NULL);
    for (int64_t p = 0; p < a.start[a.n]; p++) {
        char text[32];
        snprintf(text, sizeof text, "%.6g", a.value[p]);
        copy.value[p] = six_digits ? strtod(text, NULL) : (float)a.value[p];
    }
    return copy;
}

/* Rounding moves the zero eigenvalue up for some seeds, and down for others. */
static void a_rounded_laplacian_is_still_singular(void **state)
{
    for (int seed = 0; seed < 12; seed++) {
        const matrix exact = grid(40 + seed, 0, 1), a = rounded(exact, seed % 2);
        const double *ones = constant(a.n, 1), *b = off_the_range(exact, ones, 0, 1);
        nestchol_solver *solver = factored(a, "%s", (char *)*state);
        assert_at_most(residual_of(exact, b, solution(solver, a, b)), 1e-3);
        assert_least_squares(solver, a, ones, 0.1, 1e-6);
        solution(solver, a, b);
        nestchol_destroy(solver);
    }
}

static void a_rounded_solid_is_solved(void **state)
{
    double *rotation;
    const matrix exact = free_solid(&rotation);
    for (int seed = 0; seed < 4; seed++) {
        const matrix a = rounded(scaled(exact, 1 + seed / 7.0, NULL), seed % 2);
        nestchol_solver *solver = factored(a, "%s", (char *)*state);
        solution(solver, a, off_the_range(exact, rotation, 0, 1));
        assert_least_squares(solver, a, rotation, 0.1, 1e-3);
        nestchol_destroy(solver);
    }
}

/* B^T B, where B has half as many rows as columns, and nonzero eigenvalues of every size. */
static void a_vast_null_space(void **state)
{
    enum { N = 2000 };
    entries list = {0};
    for (uint64_t k = 0; k < N / 2; k++) {
        const double *row = random_vector(4, k);
        for (int p = 0; p < 16; p++)
            add_entry(&list, (int32_t)(N * nc_uniform(k + N, p / 4)),
                      (int32_t)(N * nc_uniform(k + N, p % 4)), row[p / 4] * row[p % 4]);
    }
    const matrix a = assembled(&list, N);
    double *x = NEW(double, N);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    iterations_on(solver, a);
    assert_int_equal(nestchol_get_report(solver)->factorizations, 1);
    for (uint64_t seed = 1; seed <= 4; seed++) {
        const double *b = random_vector(N, seed);
        assert_status(nestchol_solve(solver, 1, b, NULL, 0, x), NESTCHOL_INCONSISTENT, "range");
        assert_at_most(residual_of(a, b, x), 1);
    }
    iterations_on(solver, a);
    nestchol_destroy(solver);
}

static void a_penalty_does_not_hide_an_unbalanced_body(void **state)
{
    const matrix held = poisson(30), a = beside(held, grid(30, 0, 0));
    double *b = constant(a.n, 1), *x = NEW(double, a.n);
    *entry_of(a, 0, 0) = b[0] = 1e30;
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_status(nestchol_solve(solver, 1, b, NULL, 0, x), NESTCHOL_INCONSISTENT, "range");
    for (int32_t i = held.n; i < a.n; i++)
        b[i] = i % 2 - 0.5;
    solution(solver, a, b);
    nestchol_destroy(solver);
}

/* Row sums of both signs, as small as those of a rounded Laplacian, but meant. */
static void a_definite_matrix_may_look_like_a_rounded_one(void **state)
{
    const matrix a = grid(40, 0, 0);
    const double *noise = random_vector(a.n, 1), *ones = constant(a.n, 1);
    for (int32_t i = 0; i < a.n; i++)
        *entry_of(a, i, i) += 1e-5 * (noise[i] - dot(a.n, noise, ones) / a.n) + 2e-7;
    double *x = NEW(double, a.n);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_ok(nestchol_solve(solver, 1, ones, NULL, 0, x));
    assert_at_most(error_of(a.n, x, banded_solution(a, ones)), 1e-7);
    nestchol_destroy(solver);
}

static void a_guess_keeps_its_null_part(void **state)
{
    const matrix a = grid(40, 0, 0);
    const double *b = product_of(a, random_vector(a.n, 1)), *ones = constant(a.n, 1);
    double *x = random_vector(a.n, 1);
    for (int32_t i = 0; i < a.n; i++)
        x[i] = 0.999 * x[i] + 100;
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_ok(nestchol_solve(solver, 1, b, x, 0, x));
    assert_at_most(fabs(dot(a.n, x, ones) / a.n - 100), 0.1);
    assert_ok(nestchol_solve(solver, 1, b, constant(a.n, 1e12), 0, x));
    assert_at_most(residual_of(a, b, x), 1e-8);
    nestchol_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_BOTH_SIZES(a_scaled_grid),
        AT_BOTH_SIZES(a_free_solid),
        UNDER_EACH_METHOD(the_energy_rule_sees_an_inconsistency, ""),
        UNDER_EACH_METHOD(graphs_with_hubs, ""),
        AT_BOTH_SIZES(a_rounded_laplacian_is_still_singular),
        UNDER_EACH_METHOD(a_rounded_solid_is_solved, ""),
        TEST_WITH(a_vast_null_space, "method=auto"),
        TEST_WITH(a_vast_null_space, "method=drop"),
        UNDER_EACH_METHOD(a_penalty_does_not_hide_an_unbalanced_body, ""),
        UNDER_EACH_METHOD(a_definite_matrix_may_look_like_a_rounded_one, ""),
        UNDER_EACH_METHOD(a_guess_keeps_its_null_part, ""),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
