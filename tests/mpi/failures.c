/* A fault on one rank must give the same status on all, and leave the solver usable. */
#include "ranks.h"

enum { SIDE = 20, N = SIDE * SIDE, LAST = N - 1 };

static bool is_last(void)
{
    return rank == ranks - 1;
}

static void assert_recovers(nestchol_mpi *mpi)
{
    const matrix a = poisson(SIDE);
    assert_ok(set_up(mpi, my_rows(a)));
    assert_solves(mpi, a);
}

static void bad_rows(void **state)
{
    nestchol_mpi *mpi = shared_solver(*state);
    matrix a = poisson(SIDE);
    *entry_of(a, LAST, LAST) = NAN;
    assert_refused(set_up(mpi, my_rows(a)), "399");
    a = poisson(SIDE);
    a.index[a.start[LAST]] = N;
    assert_refused(set_up(mpi, my_rows(a)), "400");
    nestchol_matrix rows = my_rows(poisson(SIDE));
    assert_refused(agreed(nestchol_mpi_analyse(mpi, is_last() ? NULL : &rows)), "NULL");
    assert_refused(agreed(nestchol_mpi_factor(mpi)), "no matrix");
    rows.storage = NESTCHOL_ONE_TRIANGLE;
    assert_refused(set_up(mpi, rows), "triangle");
    assert_recovers(mpi);
}

static void real_asymmetry(void **state)
{
    nestchol_mpi *mpi = shared_solver(*state);
    for (int32_t i = 1; i < SIDE; i++) { /* a path that crosses the separators */
        const matrix a = poisson(SIDE);
        *entry_of(a, i * (SIDE + 1), i * (SIDE + 1) - 1) *= 2;
        assert_status(set_up(mpi, my_rows(a)), NESTCHOL_NOT_SYMMETRIC, "not symmetric");
    }
    entries list = {0};
    add_matrix(&list, poisson(SIDE), 0);
    add_entry(&list, LAST, 0, -0.5);
    assert_status(set_up(mpi, my_rows(assembled(&list, N))), NESTCHOL_NOT_SYMMETRIC, "399");
    assert_recovers(mpi);
}

static nestchol_status set_up_and_solve(nestchol_mpi *mpi, nestchol_matrix rows, const double *b,
                                        double *x)
{
    NC_TRY(set_up(mpi, rows));
    return solve_whole(mpi, N, 1, b, NULL, x);
}

static void not_positive_definite(void **state)
{
    static const double diagonals[] = {-1, 0.3};
    nestchol_mpi *mpi = shared_solver(*state);
    for (int k = 0; k < COUNT(diagonals); k++) {
        const matrix a = poisson(SIDE);
        *entry_of(a, LAST, LAST) = diagonals[k];
        assert_status(set_up_and_solve(mpi, my_rows(a), random_vector(N, 1), constant(N, 0)),
                      NESTCHOL_NOT_POSITIVE_DEFINITE, "positive definite");
    }
    assert_recovers(mpi);
}

static void bad_vectors(void **state)
{
    nestchol_mpi *mpi = shared_solver(*state);
    double *good = constant(N, 1), *bad = constant(N, 1), *x = constant(N, 0);
    bad[LAST] = NAN;
    assert_refused(solve_whole(mpi, N, 1, good, NULL, x), "no factor");
    assert_recovers(mpi);
    assert_refused(solve_whole(mpi, N, 1, bad, NULL, x), "399");
    assert_refused(solve_whole(mpi, N, 1, good, bad, x), "399");
    assert_refused(agreed(nestchol_mpi_apply(mpi, 1, is_last() ? NULL : good, x)), "NULL");
    assert_solves(mpi, poisson(SIDE));
}

static void settings_that_differ(void **state)
{
    if (ranks == 1)
        skip();
    nestchol_mpi *mpi = shared_solver(*state);
    double *b = constant(N, 1), *x = constant(N, 0);
    assert_recovers(mpi);
    assert_refused(agreed(nestchol_mpi_solve(mpi, is_last(), b, NULL, 0, x)), "differs");
    assert_refused(agreed(nestchol_mpi_solve(mpi, 1, b, NULL, is_last() * 0.1, x)), "differs");
    set_options(nestchol_mpi_solver(mpi), is_last() ? "method=exact" : "");
    assert_refused(set_up(mpi, my_rows(poisson(SIDE))), "method differs");
}

static void hints_are_refused(void **state)
{
    nestchol_mpi *mpi = shared_solver(*state);
    if (is_last())
        assert_ok(nestchol_set_partition(nestchol_mpi_solver(mpi), N, NEW(int32_t, N)));
    assert_refused(set_up(mpi, my_rows(poisson(SIDE))), "one process");
}

static int stop_at_three(void *context, int64_t iteration, double residual)
{
    (void)context;
    (void)residual;
    return iteration == 3;
}

static int cancel_at_three(void *solver, int64_t iteration, double residual)
{
    if (stop_at_three(NULL, iteration, residual))
        nestchol_cancel(solver);
    return 0;
}

static void one_rank_cancels(void **state)
{
    static const nestchol_monitor monitors[] = {stop_at_three, cancel_at_three};
    nestchol_mpi *mpi = shared_solver(*state);
    nestchol_solver *solver = nestchol_mpi_solver(mpi);
    assert_recovers(mpi);
    for (int k = 0; k < COUNT(monitors); k++) {
        assert_ok(nestchol_set_monitor(solver, is_last() ? monitors[k] : NULL, solver));
        assert_status(solve_whole(mpi, N, 1, random_vector(N, 1), NULL, constant(N, 0)),
                      NESTCHOL_CANCELLED, "cancelled");
    }
    assert_ok(nestchol_set_monitor(solver, NULL, NULL));
    assert_solves(mpi, poisson(SIDE));
}

static void a_memory_limit_on_one_rank(void **state)
{
    nestchol_mpi *mpi = shared_solver(*state);
    set_options(nestchol_mpi_solver(mpi), is_last() ? "memory-limit=20000" : "");
    assert_status(set_up(mpi, my_rows(poisson(100))), NESTCHOL_OUT_OF_MEMORY, "memory");
    set_options(nestchol_mpi_solver(mpi), "memory-limit=auto");
    assert_recovers(mpi);
}

/* Fail the first allocation, and so on until none is left to fail. The rank takes turns. */
static void allocations_fail_on_one_rank(void **state)
{
    const matrix a = poisson(SIDE);
    const nestchol_matrix rows = my_rows(a);
    double *b = random_vector(N, 1), *x = constant(N, 0);
    nestchol_mpi *mpi = shared_solver(*state);
    const int step = ranks > 2 ? 11 : 1;
    int k = 1;
    for (int spared = 0; spared < ranks; k += step) {
        nc_fail_allocation(k % ranks == rank ? k : 0);
        const nestchol_status status = set_up_and_solve(mpi, rows, b, x);
        int unused = nc_fail_allocation(0) > 0;
        MPI_Allreduce(MPI_IN_PLACE, &unused, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
        spared = unused ? spared + 1 : 0;
        if (status == NESTCHOL_OK)
            assert_at_most(residual_of(a, b, x), 1.001e-8);
        else
            assert_status(status, unused ? NESTCHOL_OK : NESTCHOL_OUT_OF_MEMORY, "memory");
    }
    assert_true(k > 100);
}

static void allocations_fail_in_creation(void **state)
{
    (void)state;
    nestchol_status status = NESTCHOL_OUT_OF_MEMORY;
    int k = 0;
    while (status == NESTCHOL_OUT_OF_MEMORY) {
        nestchol_mpi *mpi;
        k++;
        nc_fail_allocation(is_last() ? k : 0);
        status = agreed(nestchol_mpi_create(MPI_COMM_WORLD, &mpi));
        nc_fail_allocation(0);
        assert_true((mpi != NULL) == (status == NESTCHOL_OK));
        nestchol_mpi_destroy(mpi);
    }
    assert_true(status == NESTCHOL_OK && k > 2);
}

int test_failures(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH(bad_rows, ""),
        TEST_WITH(real_asymmetry, ""),
        UNDER_EACH_METHOD(not_positive_definite, ""),
        TEST_WITH(bad_vectors, ""),
        TEST_WITH(settings_that_differ, ""),
        TEST_WITH(hints_are_refused, ""),
        TEST_WITH(one_rank_cancels, "method=sample"),
        UNDER_EACH_METHOD(a_memory_limit_on_one_rank, ""),
        UNDER_EACH_RULE(allocations_fail_on_one_rank, ""),
        TEST_WITH(allocations_fail_on_one_rank, "dissection=top"),
        TEST(allocations_fail_in_creation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
