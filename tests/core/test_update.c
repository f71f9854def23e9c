/* New values on an old pattern. */
#include "support.h"

static int64_t factorizations(const nestchol_solver *solver)
{
    return nestchol_get_report(solver)->factorizations;
}

static double *applied(nestchol_solver *solver, int32_t n)
{
    double *z = random_vector(n, 1);
    assert_ok(nestchol_apply(solver, 1, z, z));
    return z;
}

static void refactoring_gives_what_a_fresh_solver_gives(void **state)
{
    const int m = side_for(*state);
    const matrix a = scaled(grid(m, 3, 1), 1e20, NULL);
    const double *b = random_vector(a.n, 1);
    nestchol_solver *old = factored(poisson(m), "%s tol=1e-12", (char *)*state);
    nestchol_solver *fresh = factored(a, "%s tol=1e-12", (char *)*state);
    assert_ok(update(old, a, NESTCHOL_REFACTOR));
    assert_int_equal(factorizations(old), 2);
    assert_at_most(error_of(a.n, solution(old, a, b), solution(fresh, a, b)), 1e-9);
    assert_at_most(finish(old).iterations, 1.25 * (double)finish(fresh).iterations + 1);
}

static void refactoring_runs_no_dissection(void **state)
{
    nestchol_solver *solver = factored(poisson(20), "%s leaves=4 record=on", (char *)*state);
    const char *json;
    assert_ok(nestchol_report_json(solver, 1, &json));
    assert_non_null(strstr(json, "\"dissect\""));
    assert_ok(update(solver, grid(20, 1, 1), NESTCHOL_REFACTOR));
    assert_ok(nestchol_report_json(solver, 1, &json));
    assert_null(strstr(json, "\"dissect\""));
    nestchol_destroy(solver);
}

static void a_kept_factor_preconditions_the_new_matrix(void **state)
{
    const int m = side_for(*state);
    const matrix a = scaled(grid(m, 1, 0.5), 10, NULL);
    nestchol_solver *solver = factored(poisson(m), "%s", (char *)*state);
    const double *before = applied(solver, a.n);
    assert_ok(update(solver, a, NESTCHOL_KEEP_FACTOR));
    assert_at_most(iterations_on(solver, a), 60);
    assert_same_bits(a.n, applied(solver, a.n), before);
    assert_int_equal(finish(solver).factorizations, 1);
}

static void a_factor_is_kept_while_it_serves(void **state)
{
    const matrix a = poisson(20);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    iterations_on(solver, a);
    for (int step = 1; step <= 3; step++) {
        const matrix next = scaled(a, 1 + step, NULL);
        assert_ok(update(solver, next, NESTCHOL_REFACTOR_WHEN_SLOW));
        iterations_on(solver, next);
    }
    assert_int_equal(finish(solver).factorizations, 1);
}

static void extra_iterations_add_up_to_a_new_factor(void **state)
{
    const matrix a = grid(20, 1, 0.7);
    nestchol_solver *solver = factored(poisson(20), "%s", (char *)*state);
    iterations_on(solver, poisson(20));
    int64_t stale = 0;
    for (int step = 0; factorizations(solver) == 1; step++) {
        assert_at_most(step, 30);
        stale = nestchol_get_report(solver)->iterations;
        assert_ok(update(solver, a, NESTCHOL_REFACTOR_WHEN_SLOW));
        iterations_on(solver, a);
    }
    assert_true(finish(solver).iterations < stale);
}

static void a_useless_factor_is_replaced_within_the_solve(void **state)
{
    const matrix a = grid(30, 1, 6);
    nestchol_solver *solver = factored(poisson(30), "%s", (char *)*state);
    assert_ok(update(solver, a, NESTCHOL_REFACTOR_WHEN_SLOW));
    assert_at_most(iterations_on(solver, a), 300);
    assert_at_most(2, finish(solver).factorizations);
}

static void an_update_before_any_factor_makes_one(void **state)
{
    nestchol_solver *solver = solver_with("%s", (char *)*state);
    assert_ok(analyse(solver, poisson(10)));
    assert_ok(update(solver, grid(10, 1, 1), NESTCHOL_KEEP_FACTOR));
    iterations_on(solver, grid(10, 1, 1));
    assert_int_equal(finish(solver).factorizations, 1);
}

static void a_refused_update_leaves_the_old_system(void **state)
{
    const int m = side_for(*state);
    const matrix a = poisson(m);
    int32_t *swap = NEW(int32_t, a.n);
    for (int32_t i = 0; i < a.n; i++)
        swap[i] = i < 2 ? 1 - i : i;
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_refused(update(solver, poisson(m + 1), NESTCHOL_REFACTOR), "pattern");
    assert_refused(update(solver, renumbered(a, a.n, swap), NESTCHOL_KEEP_FACTOR), "pattern");
    assert_refused(update(solver, scaled(a, NAN, NULL), NESTCHOL_REFACTOR), "nan");
    assert_status(update(solver, scaled(a, -1, NULL), NESTCHOL_REFACTOR),
                  NESTCHOL_NOT_POSITIVE_DEFINITE, "flip");
    solution(solver, a, constant(a.n, 1));
    nestchol_destroy(solver);
}

static void singularity_may_come_and_go(void **state)
{
    const int m = side_for(*state);
    const matrix floating = grid(m, 0, 0), held = poisson(m);
    const double *b = constant(held.n, 1);
    nestchol_solver *solver = factored(held, "%s", (char *)*state);
    assert_ok(update(solver, floating, NESTCHOL_REFACTOR));
    assert_status(nestchol_solve(solver, 1, b, NULL, 0, NEW(double, held.n)), NESTCHOL_INCONSISTENT,
                  "singular");
    assert_ok(update(solver, held, NESTCHOL_KEEP_FACTOR));
    solution(solver, held, b);
    nestchol_destroy(solver);
}

static void factoring_after_a_kept_update_is_refactoring(void **state)
{
    static const double factors[] = {1e6, 1e60, 1e-60};
    const matrix a = grid(60, 1, 1);
    const double *b = random_vector(a.n, 1);
    for (int k = 0; k < 2 * COUNT(factors); k++) {
        const matrix changed = scaled(a, factors[k / 2], NULL);
        double *x[2];
        for (int keep = 0; keep < 2; keep++) {
            nestchol_solver *solver = solver_with("%s", (char *)*state);
            assert_ok(nestchol_set_near_null_space(solver, a.n, k % 2, constant(a.n, 1)));
            assert_ok(analyse(solver, a));
            assert_ok(nestchol_factor(solver));
            const double *z = applied(solver, a.n);
            assert_ok(update(solver, changed, keep ? NESTCHOL_KEEP_FACTOR : NESTCHOL_REFACTOR));
            if (keep) {
                assert_same_bits(a.n, applied(solver, a.n), z);
                solution(solver, changed, b);
                assert_ok(nestchol_factor(solver));
            }
            x[keep] = solution(solver, changed, b);
            nestchol_destroy(solver);
        }
        assert_same_bits(a.n, x[0], x[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_BOTH_SIZES(refactoring_gives_what_a_fresh_solver_gives),
        UNDER_EACH_RULE(refactoring_runs_no_dissection, ""),
        AT_BOTH_SIZES(a_kept_factor_preconditions_the_new_matrix),
        UNDER_EACH_METHOD(a_factor_is_kept_while_it_serves, ""),
        UNDER_EACH_METHOD(extra_iterations_add_up_to_a_new_factor, ""),
        AT_BOTH_SIZES(a_useless_factor_is_replaced_within_the_solve),
        UNDER_EACH_METHOD(an_update_before_any_factor_makes_one, ""),
        AT_BOTH_SIZES(a_refused_update_leaves_the_old_system),
        AT_BOTH_SIZES(factoring_after_a_kept_update_is_refactoring),
        AT_BOTH_SIZES(singularity_may_come_and_go),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
