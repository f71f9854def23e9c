/* Systems that the ranks must solve. */
#include "ranks.h"

static int64_t solve_with(const char *options, matrix a, dealing how)
{
    nestchol_mpi *mpi = shared_solver(options);
    deal = how;
    assert_ok(set_up(mpi, my_rows(a)));
    assert_int_equal(report_of(mpi)->nnz, a.start[a.n]);
    return assert_solves(mpi, a);
}

static void iterations_are_those_of_one_process(void **state)
{
    const matrix a = poisson(60);
    nestchol_solver *alone = factored(a, "%s", (const char *)*state);
    const int64_t iterations = iterations_on(alone, a);
    nestchol_destroy(alone);
    assert_at_most((double)solve_with(*state, a, EVENLY), 1.25 * (double)iterations + 2);
}

static void nothing_dropped_is_exact(void **state)
{
    assert_at_most((double)solve_with(*state, grid(30, 1, 2), EVENLY), 3);
}

static void matrices_of_other_kinds(void **state)
{
    solve_with(*state, truss(6, 3, NULL), EVENLY);
    solve_with(*state, random_spd(300, 1, 5), EVENLY);
    solve_with(*state, beside(poisson(12), beside(identity(50), tridiagonal(20))), EVENLY);
}

static void ranks_without_rows(void **state)
{
    solve_with(*state, poisson(20), ALL_TO_LAST);
    solve_with(*state, poisson(20), NONE_TO_FIRST);
}

static void ranks_with_unequal_workers(void **state)
{
    const matrix a = truss(9, 3, NULL);
    nestchol_mpi *mpi = shared_solver(*state);
    assert_ok(nestchol_set_number(nestchol_mpi_solver(mpi), "workers", 1 + rank % 2));
    assert_ok(set_up(mpi, my_rows(a)));
    assert_solves(mpi, a);
}

static void fewer_unknowns_than_ranks(void **state)
{
    solve_with(*state, identity(0), EVENLY);
    for (int32_t n = 1; n <= 5; n++)
        solve_with(*state, tridiagonal(n), EVENLY);
}

static void one_triangle_counted_from_one(void **state)
{
    const matrix a = grid(20, 1, 1);
    for (int side = -1; side <= 1; side += 2) {
        entries list = {0};
        for (int32_t i = 0; i < a.n; i++)
            for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
                if (side * (a.index[p] - i) >= 0)
                    add_entry(&list, i, a.index[p] + 1, a.value[p]);
        nestchol_matrix rows = my_rows(unassembled(&list, a.n));
        for (int64_t i = 0; i <= rows.n; i++)
            ((int64_t *)rows.offsets)[i]++;
        rows.base = 1;
        rows.storage = NESTCHOL_ONE_TRIANGLE;
        nestchol_mpi *mpi = shared_solver(*state);
        assert_ok(set_up(mpi, rows));
        assert_solves(mpi, a);
    }
}

static void asymmetry_of_rounding(void **state)
{
    entries list = {0};
    add_matrix(&list, poisson(20), 0);
    for (int64_t k = 0; k < list.count; k += 3)
        list.at[k].value *= 1 + 0x1p-52;
    add_entry(&list, 0, 399, 0); /* with no mirror image */
    const matrix a = assembled(&list, 400);
    nestchol_mpi *mpi = shared_solver(*state);
    assert_ok(set_up(mpi, my_rows(a)));
    assert_solves(mpi, a);
}

static void several_sides_and_guesses(void **state)
{
    enum { COUNT = 9, N = 400, ALL = COUNT * N };
    const matrix a = poisson(20);
    double *b = random_vector(ALL, 1), *x = constant(ALL, NAN);
    nestchol_mpi *mpi = shared_solver(*state);
    assert_ok(set_up(mpi, my_rows(a)));
    const double *const guesses[] = {NULL, random_vector(ALL, 2), x};
    for (int g = 0; g < COUNT(guesses); g++) {
        assert_ok(solve_whole(mpi, N, COUNT, b, guesses[g], x));
        for (int64_t at = 0; at < ALL; at += N)
            assert_at_most(residual_of(a, b + at, x + at), 1.001e-8);
    }
    assert_at_most((double)report_of(mpi)->iterations, 1);
    assert_ok(solve_whole(mpi, N, 1, constant(N, 0), NULL, x));
    assert_true(dot(N, x, x) == 0);
}

static void the_preconditioner_is_symmetric_and_positive(void **state)
{
    enum { N = 900, ALL = 5 * N };
    nestchol_mpi *mpi = shared_solver(*state);
    assert_ok(set_up(mpi, my_rows(poisson(30))));
    const double *r = random_vector(ALL, 3), *z = apply_whole(mpi, N, 5, r);
    assert_true(dot(N, r, z) > 0);
    assert_at_most(fabs(dot(N, r, z + N) - dot(N, r + N, z)), 1e-5 * dot(N, r, z));
    assert_at_most(error_of(N, apply_whole(mpi, N, 1, r + N), z + N), 1e-5);
}

static void slow_convergence_escalates(void **state)
{
    const matrix a = deceptive(100);
    double *b = random_vector(a.n, 1), *x = constant(a.n, NAN);
    nestchol_mpi *mpi = shared_solver(*state);
    assert_ok(set_up(mpi, my_rows(a)));
    assert_string_equal(report_of(mpi)->method, "sample");
    assert_ok(solve_whole(mpi, a.n, 1, b, NULL, x));
    assert_at_most(residual_of(a, b, x), 1.001e-8);
    assert_non_null(strstr(report_of(mpi)->reason, "too slowly"));
}

static void singular_systems(void **state)
{
    const matrix a = grid(30, 0, 0);
    nestchol_mpi *mpi = shared_solver(*state);
    assert_ok(set_up(mpi, my_rows(a)));
    assert_solves(mpi, a);
    double *b = product_of(a, random_vector(a.n, 4));
    b[0] += 30;
    assert_status(solve_whole(mpi, a.n, 1, b, NULL, constant(a.n, 0)), NESTCHOL_INCONSISTENT,
                  "singular");
}

static void two_runs_give_the_same_bits(void **state)
{
    const matrix a = grid(30, 1, 2);
    double *b = random_vector(a.n, 5), *x[] = {constant(a.n, 0), constant(a.n, 1)};
    nestchol_mpi *mpi = shared_solver(*state);
    for (int k = 0; k < 2; k++) {
        assert_ok(set_up(mpi, my_rows(a)));
        assert_ok(solve_whole(mpi, a.n, 1, b, NULL, x[k]));
    }
    assert_same_bits(a.n, x[0], x[1]);
}

int test_solving(void)
{
    const struct CMUnitTest tests[] = {
        UNDER_EACH_METHOD(iterations_are_those_of_one_process, ""),
        UNDER_EACH_METHOD(iterations_are_those_of_one_process, " dissection=top"),
        TEST_WITH(iterations_are_those_of_one_process, "method=drop leaves=8 mapping=dynamic"),
        TEST_WITH(nothing_dropped_is_exact, "method=exact"),
        TEST_WITH(nothing_dropped_is_exact, "method=drop drop-tol=0"),
        TEST_WITH(nothing_dropped_is_exact, "method=sample drop-tol=0 dissection=top"),
        UNDER_EACH_METHOD(matrices_of_other_kinds, ""),
        TEST_WITH(matrices_of_other_kinds, "dissection=top"),
        UNDER_EACH_METHOD(ranks_without_rows, ""),
        TEST_WITH(ranks_without_rows, "dissection=top"),
        UNDER_EACH_METHOD(ranks_with_unequal_workers, ""),
        UNDER_EACH_METHOD(fewer_unknowns_than_ranks, ""),
        TEST_WITH(fewer_unknowns_than_ranks, "dissection=top"),
        TEST_WITH(one_triangle_counted_from_one, ""),
        TEST_WITH(asymmetry_of_rounding, ""),
        UNDER_EACH_RULE(several_sides_and_guesses, ""),
        UNDER_EACH_RULE(the_preconditioner_is_symmetric_and_positive, ""),
        TEST_WITH(slow_convergence_escalates, ""),
        TEST_WITH(slow_convergence_escalates, "dissection=top"),
        UNDER_EACH_METHOD(singular_systems, ""),
        UNDER_EACH_RULE(two_runs_give_the_same_bits, ""),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
