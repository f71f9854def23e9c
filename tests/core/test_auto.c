/* The method `auto`: its first choice, its escalation, and its retreat from the memory limit. */
#include "support.h"

static void assert_reason_has(const nestchol_solver *solver, const char *words)
{
    const char *reason = nestchol_get_report(solver)->reason;
    if (!strstr(reason, words))
        fail_msg("the reason \"%s\" lacks \"%s\"", reason, words);
}

static void assert_chooses(matrix a, const char *method, const char *words)
{
    nestchol_solver *solver = factored(a, "method=auto");
    assert_at_most(iterations_on(solver, a), 150);
    assert_string_equal(nestchol_get_report(solver)->method, method);
    assert_reason_has(solver, words);
    assert_int_equal(finish(solver).factorizations, 1);
}

static matrix shifted(matrix a, double shift)
{
    for (int32_t i = 0; i < a.n; i++)
        *entry_of(a, i, i) += shift;
    return a;
}

static void the_first_choice_follows_the_matrix(void **state)
{
    (void)state;
    assert_chooses(poisson(10), "exact", "small");
    assert_chooses(grid(130, 1, 1), "sample", "Laplacian");
    assert_chooses(truss(40, 2, NULL), "exact", "operations");
    assert_chooses(shifted(poisson(130), 4), "diagonal", "well conditioned");
}

static void the_diagonal_can_be_asked_for(void **state)
{
    const matrix a = grid(30, 1, 1);
    const double *r = random_vector(a.n, 1);
    double *z = NEW(double, a.n);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_int_equal(nestchol_apply(solver, 1, r, z), NESTCHOL_OK);
    for (int32_t i = 0; i < a.n; i++)
        z[i] *= *entry_of(a, i, i);
    assert_at_most(error_of(a.n, z, r), 1e-14);
    solution(solver, a, r);
    assert_string_equal(nestchol_get_report(solver)->method, "diagonal");
    assert_int_equal(finish(solver).factorizations, 1);
}

static void a_dominant_diagonal_is_the_whole_preconditioner(void **state)
{
    const matrix a = shifted(grid(80, 1, 1), 40);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    double *z = NEW(double, a.n);
    for (int32_t i = 0; i < a.n; i++)
        z[i] = *entry_of(a, i, i);
    assert_ok(nestchol_apply(solver, 1, z, z));
    assert_at_most(error_of(a.n, z, constant(a.n, 1)), 1e-14);
    assert_at_most(iterations_on(solver, a), 20);
    nestchol_destroy(solver);
}

static void slow_convergence_escalates(void **state)
{
    const matrix a = deceptive(100);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_string_equal(nestchol_get_report(solver)->method, "sample");
    const double *b = random_vector(a.n, 1), *x = solution(solver, a, b);
    const int64_t iterations = nestchol_get_report(solver)->iterations;
    assert_reason_has(solver, "too slowly");
    assert_at_most(iterations, 200);
    solution(solver, a, b);
    assert_true(finish(solver).iterations < iterations); /* the stronger factor stays */

    solver = factored(a, "%s", (char *)*state);
    assert_same_bits(a.n, solution(solver, a, b), x);
    assert_at_most(2, finish(solver).factorizations);
}

static void an_escalation_serves_all_right_hand_sides(void **state)
{
    enum { VECTORS = 5 };
    const matrix a = deceptive(100);
    const double *b = random_vector(VECTORS * a.n, 1);
    double *x = random_vector(VECTORS * a.n, 1);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_ok(nestchol_solve(solver, VECTORS, x, NULL, 0, x));
    for (int c = 0; c < VECTORS; c++)
        assert_at_most(residual_of(a, b + c * a.n, x + c * a.n), 1.001e-8);
    assert_at_most(2, finish(solver).factorizations);
}

/* The failing allocation moves on in growing strides, since each try needs a new analysis. */
static void an_escalation_may_run_out_of_memory(void **state)
{
    const matrix a = deceptive(68);
    const double *b = random_vector(a.n, 1);
    double *x = NEW(double, a.n);
    nestchol_solver *solver = solver_with("%s", (char *)*state);
    nestchol_status status = NESTCHOL_OUT_OF_MEMORY;
    for (int64_t k = 1; status != NESTCHOL_OK; k += 1 + k / 3) {
        assert_ok(analyse(solver, a));
        assert_ok(nestchol_factor(solver));
        nc_fail_allocation(k);
        status = nestchol_solve(solver, 1, b, NULL, 0, x);
        if (nc_fail_allocation(0) > 0)
            assert_ok(status);
        else
            assert_status(status, NESTCHOL_OUT_OF_MEMORY, "out of memory");
        details_of(solver);
    }
    assert_reason_has(solver, "too slowly");
    nestchol_destroy(solver);
}

static void a_method_that_was_asked_for_is_kept(void **state)
{
    (void)state;
    const matrix a = deceptive(100);
    nestchol_solver *solver = factored(a, "method=sample max-iterations=150");
    assert_status(nestchol_solve(solver, 1, random_vector(a.n, 1), NULL, 0, NEW(double, a.n)),
                  NESTCHOL_MAX_ITERATIONS, "150");
    assert_string_equal(nestchol_get_report(solver)->method, "sample");
    assert_int_equal(finish(solver).factorizations, 1);
}

static void new_values_can_outgrow_the_diagonal(void **state)
{
    (void)state;
    const matrix a = grid(100, 1, 4);
    nestchol_solver *solver = factored(shifted(poisson(100), 4), "method=auto");
    assert_reason_has(solver, "diagonal");
    assert_ok(update(solver, a, NESTCHOL_REFACTOR));
    solution(solver, a, constant(a.n, 1));
    assert_reason_has(solver, "too slowly");
    assert_at_most(finish(solver).iterations, 400);
}

static void a_leaner_method_fits_a_lower_memory_limit(void **state)
{
    (void)state;
    const matrix a = truss(11, 3, NULL);
    nestchol_solver *solver = factored(a, "method=auto workers=1");
    assert_string_equal(nestchol_get_report(solver)->method, "exact");
    const double needed = (double)finish(solver).peak_bytes;
    for (int tenths = 9; tenths >= 5; tenths -= 2) {
        solver = factored(a, "method=auto workers=1 memory-limit=%.0f", needed * tenths / 10);
        iterations_on(solver, a);
        assert_reason_has(solver, "memory limit");
        assert_at_most(finish(solver).peak_bytes, needed * tenths / 10);
    }
}

static matrix expander(int32_t n)
{
    entries list = {0};
    for (int32_t i = 0; i < 3 * n; i++)
        add_edge(&list, i % n, (int32_t)(n * nc_uniform(1, i)), 1);
    add_matrix(&list, scaled(identity(n), 0.01, NULL), 0);
    return assembled(&list, n);
}

/* The random part fills in, so that its exact factor alone is over the limit. */
static void escalation_stays_within_the_memory_limit(void **state)
{
    (void)state;
    const double limit = 4e7;
    const matrix a = beside(deceptive(100), expander(9000));
    nestchol_solver *solver = factored(a, "method=auto workers=1 memory-limit=%g", limit);
    solution(solver, a, random_vector(a.n, 1));
    assert_reason_has(solver, "too slowly");
    assert_reason_has(solver, "memory limit");
    assert_string_equal(nestchol_get_report(solver)->method, "drop");
    assert_at_most(finish(solver).peak_bytes, limit);
}

/* Whichever phase meets the limit, and whatever drop-tol was asked for. */
static void any_limit_that_holds_the_diagonal_is_enough(void **state)
{
    static const double limits[] = {1.2e7, 2e7, 3e7, 6e7};
    const matrix plain = cube(40), signed_cube = scaled(plain, 1, random_signs(plain.n, 1));
    for (int k = 0; k < 2 * COUNT(limits); k++) {
        const matrix a = k % 2 ? signed_cube : plain;
        nestchol_solver *solver = factored(a, "%s memory-limit=%g", (char *)*state, limits[k / 2]);
        solution(solver, a, random_vector(a.n, 2));
        assert_at_most(finish(solver).peak_bytes, limits[k / 2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_first_choice_follows_the_matrix),
        TEST_WITH(the_diagonal_can_be_asked_for, "method=diagonal"),
        TEST_WITH(a_dominant_diagonal_is_the_whole_preconditioner, "method=auto"),
        TEST_WITH(the_diagonal_can_be_asked_for, "method=diagonal leaves=3"),
        TEST_WITH(a_dominant_diagonal_is_the_whole_preconditioner, "leaves=3"),
        TEST_WITH(slow_convergence_escalates, "method=auto"),
        TEST_WITH(slow_convergence_escalates, "method=auto leaves=3"),
        TEST_WITH(an_escalation_serves_all_right_hand_sides, "method=auto"),
        TEST_WITH(an_escalation_may_run_out_of_memory, "method=auto"),
        TEST(a_method_that_was_asked_for_is_kept),
        TEST(new_values_can_outgrow_the_diagonal),
        TEST(escalation_stays_within_the_memory_limit),
        TEST_WITH(any_limit_that_holds_the_diagonal_is_enough, "method=auto"),
        TEST_WITH(any_limit_that_holds_the_diagonal_is_enough, "drop-tol=1e-4 workers=1"),
        TEST(a_leaner_method_fits_a_lower_memory_limit),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
