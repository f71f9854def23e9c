/* What each rule's factor is, as an operator. */
#include <lapacke.h>

#include "node_blocks.h"
#include "support.h"

static const int LEAVES[] = {1, 2, 5, 16};

/* M^-1 A x must be x. */
static void assert_inverts(nestchol_solver *solver, matrix a, double bound)
{
    const double *x = random_vector(a.n, 1);
    double *z = NEW(double, a.n);
    assert_ok(nestchol_apply(solver, 1, product_of(a, x), z));
    assert_at_most(error_of(a.n, z, x), bound);
}

static void assert_exact_on_any_tree(const char *options, matrix a, double bound)
{
    static const char *const dissections[] = {"clustered", "top", "full", "refined"};
    static const char *const orderings[] = {"amd", "nd", "rcm", "bfs", "natural"};
    for (int l = 0; l < COUNT(LEAVES); l++)
        for (int d = 0; d < COUNT(dissections); d++)
            for (int o = 0; o < COUNT(orderings); o++) {
                nestchol_solver *solver =
                    factored(a, "%s leaves=%d dissection=%s ordering=%s", options, LEAVES[l],
                             dissections[d], orderings[o]);
                assert_inverts(solver, a, bound);
                assert_int_equal(finish(solver).leaves, LEAVES[l]);
            }
}

static void nothing_dropped_is_exact(void **state)
{
    assert_exact_on_any_tree(*state, beside(truss(12, 2, NULL), random_spd(150, 0.1, 1)), 1e-10);
}

static void nothing_sampled_is_exact_to_float_precision(void **state)
{
    assert_exact_on_any_tree(*state, grid(22, 1, 1), 1e-4);
}

/* Many leaves, large clusters and long rows: here the parts are smoothed before they are cut. */
static void smoothed_separators_still_separate(void **state)
{
    const matrix a = truss(120, 2, NULL);
    nestchol_solver *solver = factored(a, "%s leaves=32 dissection=clustered", (char *)*state);
    assert_inverts(solver, a, 1e-7);
    assert_int_equal(finish(solver).leaves, 32);
}

static void any_kappa_is_exact(void **state)
{
    static const double kappas[] = {1, 1.5, 1e30};
    const matrix a = poisson(30);
    int64_t levels[COUNT(kappas)];
    for (int k = 0; k < COUNT(kappas); k++) {
        nestchol_solver *solver = factored(a, "%s drop-tol=0 kappa=%g", (char *)*state, kappas[k]);
        assert_inverts(solver, a, strstr(*state, "sample") ? 1e-4 : 1e-11);
        levels[k] = finish(solver).levels;
    }
    assert_true(levels[0] > levels[2]);
}

/* Its separators are wide enough to be cut into strips. */
static void wide_fronts_are_exact(void **state)
{
    const matrix a = truss(11, 3, NULL);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_inverts(solver, a, 1e-10);
    nestchol_destroy(solver);
}

static void preconditioner_is_symmetric_and_positive(void **state)
{
    const matrix kinds[] = {grid(13, 1, 2), random_spd(160, 0.01, 2), truss(9, 2, NULL)};
    for (int k = 0; k < COUNT(kinds); k++) {
        nestchol_solver *solver = factored(kinds[k], "%s", (char *)*state);
        assert_symmetric_and_positive(solver, kinds[k].n);
        nestchol_destroy(solver);
    }
}

static void agrees_with_a_dense_solve(void **state)
{
    static const int32_t sizes[] = {1, 2, 3, 7, 8, 9, 24, 25, 33, 70, 200, 400};
    for (int k = 0; k < COUNT(sizes); k++) {
        const int32_t n = sizes[k];
        const matrix a = random_spd(n, 0.05, 10 + k);
        const double *b = random_vector(n, k);
        double *truth = random_vector(n, k);
        assert_int_equal(LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', n, 1, dense(a), n, truth, n), 0);
        nestchol_solver *solver = factored(a, "%s tol=1e-12", (char *)*state);
        assert_at_most(error_of(n, solution(solver, a, b), truth), 1e-9);
        nestchol_destroy(solver);
    }
}

/* M's lower triangle, from a factor whose first leaf is stored at that precision. */
static double *preconditioner_of(nestchol_solver *solver, int32_t n, nc_precision precision)
{
    assert_int_equal(factor_of(solver, 0).columns.precision, precision);
    double *m = inverse_of_preconditioner(solver, n);
    assert_int_equal(LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, m, n), 0);
    assert_int_equal(LAPACKE_dpotri(LAPACK_COL_MAJOR, 'L', n, m, n), 0);
    return m;
}

/* In floats, the mean of M over the seeds must close in on A as fast as independent errors of mean
 * zero do. Bytes, the default, leave out a column's lightest 3%. So their mean may differ from that
 * of the same samples in floats, but by under a tenth in any energy, and next to nothing on
 * average. */
static void sampling_is_unbiased(void **state)
{
    enum { SEEDS = 100 };
    const matrix a = grid(10, 1, 1);
    const int32_t n = a.n;
    const double *truth = dense(a);
    double *bias = NEW(double, n *n), variance = 0;
    double *in_bytes = NEW(double, n *n), *in_floats = NEW(double, n *n), *ratios = NEW(double, n);
    for (int seed = 0; seed < SEEDS; seed++) {
        nestchol_solver *solver = factored(a, "%s seed=%d", (char *)*state, seed);
        const double *rounded = preconditioner_of(solver, n, NC_BYTE);
        solver->plan.recipe.precise = true;
        assert_ok(nestchol_factor(solver));
        const double *m = preconditioner_of(solver, n, NC_FLOAT);
        nestchol_destroy(solver);
        for (int32_t p = 0; p < n * n; p++) {
            const double error = p % n >= p / n ? m[p] - truth[p] : 0;
            bias[p] += error / SEEDS;
            variance += error * error / SEEDS;
            in_bytes[p] += rounded[p];
            in_floats[p] += m[p];
        }
    }
    assert_at_most(1, variance);
    assert_at_most(dot(n * n, bias, bias), 2 * variance / SEEDS);
    assert_int_equal(
        LAPACKE_dsygv(LAPACK_COL_MAJOR, 1, 'N', 'L', n, in_bytes, n, in_floats, n, ratios), 0);
    double mean_ratio = 0;
    for (int32_t i = 0; i < n; i++)
        mean_ratio += ratios[i] / n;
    assert_at_most(fmax(1 - ratios[0], ratios[n - 1] - 1), 0.1);
    assert_at_most(fabs(mean_ratio - 1), 0.003);
}

/* Every vertex has one heavy edge and hundreds of light ones, which bytes would round to nothing.
 */
static void columns_that_do_not_fit_in_bytes_stay_floats(void **state)
{
    enum { N = 600 };
    entries list = {0};
    add_matrix(&list, scaled(identity(N), 1e-3, NULL), 0);
    for (int32_t i = 0; i < N; i++)
        for (int32_t j = 0; j < i; j++)
            add_edge(&list, i, j, j == (i ^ 1) ? 1000 : 1);
    const matrix a = assembled(&list, N);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_int_equal(factor_of(solver, 0).columns.precision, NC_FLOAT);
    assert_at_most(iterations_on(solver, a), 25);
    nestchol_destroy(solver);
    solver = factored(poisson(30), "%s", (char *)*state);
    assert_int_equal(factor_of(solver, 0).columns.precision, NC_BYTE);
    nestchol_destroy(solver);
}

/* A converged x hides a wrong preconditioner, so M^-1 b is compared too. A factor's own kernels may
 * round a sample the other way, so it is one factor that each set applies. */
static void each_instruction_set_gives_the_same_answer(void **state)
{
    enum { VECTORS = 9 }; /* a full batch, and one alone */
    static const char *const sets[] = {"portable", "avx2", "avx512", "auto"};
    const matrix a = beside(grid(25, 1, 1), truss(4, 3, NULL));
    const int32_t length = VECTORS * a.n;
    const double *b = random_vector(length, 1);
    nestchol_solver *portable = factored(a, "%s isa=portable tol=1e-12", (char *)*state);
    double *first_x = NEW(double, length), *first_z = NEW(double, length);
    assert_ok(nestchol_apply(portable, VECTORS, b, first_z));
    assert_ok(nestchol_solve(portable, VECTORS, b, NULL, 0, first_x));
    const double iterations = (double)nestchol_get_report(portable)->iterations;
    for (int k = 0; k < COUNT(sets); k++) {
        nestchol_solver *solver = factored(a, "%s isa=%s tol=1e-12", (char *)*state, sets[k]);
        double *x = NEW(double, length), *z = NEW(double, length);
        assert_ok(nestchol_solve(solver, VECTORS, b, NULL, 0, x));
        portable->plan.recipe.isa = solver->plan.recipe.isa;
        assert_ok(nestchol_apply(portable, VECTORS, b, z));
        for (int32_t at = 0; at < length; at += a.n) {
            assert_at_most(residual_of(a, b + at, x + at), 1.1e-12);
            assert_at_most(error_of(a.n, x + at, first_x + at), 1e-10);
            assert_at_most(error_of(a.n, z + at, first_z + at), 1e-12);
        }
        assert_at_most(fabs((double)finish(solver).iterations - iterations), 0.1 * iterations);
    }
    nestchol_destroy(portable);
}

/* A node switches to 32-bit indices a few unknowns short of 65,536. */
static void nodes_may_outgrow_short_indices(void **state)
{
    enum { VECTORS = 4 };
    static const int32_t sizes[] = {65527, 65528, 70000};
    for (int k = 0; k < COUNT(sizes); k++) {
        const matrix a = beside(tridiagonal(sizes[k] - 400), grid(20, 1, k % 2));
        nestchol_solver *solver = factored(a, "%s leaves=1", (char *)*state);
        assert_at_most(iterations_on(solver, a), 60);
        const double *r = random_vector(VECTORS * a.n, 1);
        double *together = NEW(double, VECTORS *a.n), *alone = NEW(double, a.n);
        assert_ok(nestchol_apply(solver, VECTORS, r, together));
        assert_ok(nestchol_apply(solver, 1, r, alone));
        assert_at_most(error_of(a.n, together, alone), 1e-9);
        nestchol_destroy(solver);
    }
}

static void a_smaller_drop_tol_trades_fill_for_iterations(void **state)
{
    const matrix a = poisson(50);
    nestchol_solver *rough = factored(a, "%s drop-tol=0.3", (char *)*state);
    nestchol_solver *fine = factored(a, "%s drop-tol=1e-3", (char *)*state);
    assert_true(iterations_on(fine, a) < iterations_on(rough, a));
    assert_true(finish(fine).fill > finish(rough).fill);
}

/* A rejected pivot must not fill all columns after it, when none of that fill is dropped. */
static void dropping_nothing_costs_about_as_much_as_exact(void **state)
{
    const matrix a = poisson(220);
    const nestchol_report exact = finish(factored(a, "method=exact workers=1"));
    const nestchol_report report = finish(factored(a, "%s workers=1", (char *)*state));
    assert_at_most(report.fill, 2.5 * exact.fill);
    assert_at_most(report.peak_bytes, (strstr(*state, "kappa") ? 10.0 : 5.0) * exact.peak_bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH(columns_that_do_not_fit_in_bytes_stay_floats, "method=sample leaves=1"),
        TEST_WITH(dropping_nothing_costs_about_as_much_as_exact, "method=drop drop-tol=0"),
        TEST_WITH(dropping_nothing_costs_about_as_much_as_exact, "method=drop drop-tol=1e-10"),
        TEST_WITH(dropping_nothing_costs_about_as_much_as_exact, "method=drop drop-tol=0 kappa=5"),
        TEST_WITH(dropping_nothing_costs_about_as_much_as_exact, "method=sample drop-tol=0"),
        TEST_WITH(nothing_dropped_is_exact, "method=drop drop-tol=0 kappa=5"),
        TEST_WITH(nothing_dropped_is_exact, "method=exact"),
        TEST_WITH(nothing_sampled_is_exact_to_float_precision, "method=sample drop-tol=0 kappa=5"),
        TEST_WITH(smoothed_separators_still_separate, "method=exact"),
        TEST_WITH(any_kappa_is_exact, "method=drop leaves=3"),
        TEST_WITH(any_kappa_is_exact, "method=sample leaves=3"),
        TEST_WITH(wide_fronts_are_exact, "method=exact leaves=1"),
        TEST_WITH(wide_fronts_are_exact, "method=exact leaves=4"),
        UNDER_EACH_METHOD(preconditioner_is_symmetric_and_positive, ""),
        UNDER_EACH_METHOD(preconditioner_is_symmetric_and_positive, " leaves=5"),
        UNDER_EACH_METHOD(agrees_with_a_dense_solve, ""),
        UNDER_EACH_METHOD(agrees_with_a_dense_solve, " leaves=3"),
        TEST_WITH(sampling_is_unbiased, "method=sample"),
        TEST_WITH(sampling_is_unbiased, "method=sample drop-tol=1"),
        TEST_WITH(sampling_is_unbiased, "method=sample leaves=2"),
        UNDER_EACH_RULE(each_instruction_set_gives_the_same_answer, ""),
        UNDER_EACH_RULE(nodes_may_outgrow_short_indices, ""),
        TEST_WITH(a_smaller_drop_tol_trades_fill_for_iterations, "method=drop"),
        TEST_WITH(a_smaller_drop_tol_trades_fill_for_iterations, "method=sample"),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
