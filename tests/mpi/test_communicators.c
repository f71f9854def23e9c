/* Solvers on some of four ranks, and in a program that runs StarPU-MPI itself. */
#include <starpu_mpi.h>
#include <stdlib.h>

#include "ranks.h"
#include "runtime/engine_mpi.h"

enum { SIDE = 30 };

/* This process's row and column of a 2 x 2 grid, and all ranks in reverse. */
static MPI_Comm row, column, reversed;
static int world_rank;

static nestchol_mpi *factored_on(MPI_Comm communicator)
{
    use_ranks(communicator);
    nestchol_mpi *mpi = own_solver("method=sample workers=1");
    assert_ok(set_up(mpi, my_rows(poisson(SIDE))));
    return mpi;
}

static void solve_on(MPI_Comm communicator, nestchol_mpi *mpi)
{
    use_ranks(communicator);
    assert_solves(mpi, poisson(SIDE));
}

static void solve_once_on(MPI_Comm communicator)
{
    nestchol_mpi *mpi = factored_on(communicator);
    solve_on(communicator, mpi);
    nestchol_mpi_destroy(mpi);
}

static void some_ranks_take_no_part(void **state)
{
    (void)state;
    if (world_rank >= 2)
        solve_once_on(row);
    if (world_rank == 1)
        solve_once_on(MPI_COMM_SELF);
    assert_false(nc_engine_runs());
    assert_false(starpu_is_initialized());
}

static void disjoint_sets_at_once_and_others_in_turn(void **state)
{
    (void)state;
    for (int k = 0; k <= world_rank / 2; k++)
        solve_once_on(row);
    solve_once_on(column);
    solve_once_on(MPI_COMM_WORLD);
}

/* The analysis of a well-conditioned matrix tries the diagonal, and so sends. */
static void an_analysis_may_follow_another_solver(void **state)
{
    (void)state;
    use_ranks(MPI_COMM_WORLD);
    nestchol_mpi *mpi = own_solver("workers=1");
    for (int k = 0; k < 2; k++) {
        assert_ok(set_up(mpi, my_rows(random_spd(4000, 10, 1))));
        assert_string_equal(nestchol_get_report(nestchol_mpi_solver(mpi))->method, "diagonal");
        solve_once_on(MPI_COMM_SELF);
        use_ranks(MPI_COMM_WORLD);
    }
    nestchol_mpi_destroy(mpi);
}

/* The ranks differ in which solver they used last, and in which they still hold. */
static void overlapping_solvers_stay_alive(void **state)
{
    (void)state;
    enum { SOLVERS = 5 };
    const MPI_Comm on[SOLVERS] = {row, MPI_COMM_WORLD, column, reversed, MPI_COMM_WORLD};
    nestchol_mpi *solvers[SOLVERS];
    for (int k = 0; k < SOLVERS; k++)
        solvers[k] = factored_on(on[k]);
    for (int first = 0; first < SOLVERS; first++) {
        for (int k = first; k < SOLVERS; k++) {
            if (world_rank < 2)
                solve_once_on(row);
            if (k % 2)
                assert_ok(nestchol_mpi_factor(solvers[k]));
            solve_on(on[k], solvers[k]);
        }
        nestchol_mpi_destroy(solvers[first]);
    }
    assert_false(nc_engine_runs());
}

static void an_intercommunicator_is_refused(void **state)
{
    (void)state;
    MPI_Comm between_rows;
    nestchol_mpi *mpi;
    MPI_Intercomm_create(row, 0, MPI_COMM_WORLD, world_rank < 2 ? 2 : 0, 0, &between_rows);
    assert_refused(nestchol_mpi_create(between_rows, &mpi), "intercommunicator");
    MPI_Comm_free(&between_rows);
}

static void a_setting_that_needs_all_ranks_is_refused(void **state)
{
    (void)state;
    if (world_rank >= 2)
        return;
    nestchol_mpi *earlier = factored_on(MPI_COMM_SELF); /* so that StarPU prints no bindings */
    use_ranks(row);
    nestchol_mpi *mpi = own_solver("");
    if (rank == 1)
        setenv("STARPU_DISPLAY_BINDINGS", "1", 1);
    assert_status(set_up(mpi, my_rows(poisson(SIDE))), NESTCHOL_RUNTIME_FAILED, "BINDINGS");
    unsetenv("STARPU_DISPLAY_BINDINGS");
    assert_ok(set_up(mpi, my_rows(poisson(SIDE))));
    solve_on(row, mpi);
    nestchol_mpi_destroy(mpi);
    nestchol_mpi_destroy(earlier);
}

/* The host passes a number between neighbours, under the first tag that the library uses too. */
static void assert_host_can_send(void)
{
    int number = world_rank;
    starpu_data_handle_t handle;
    starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&number, sizeof number);
    if (world_rank % 2)
        starpu_mpi_send(handle, world_rank - 1, 0, MPI_COMM_WORLD);
    else
        starpu_mpi_recv(handle, world_rank + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    starpu_data_unregister(handle);
    assert_int_equal(number, world_rank | 1);
}

static void the_host_runs_starpu_mpi(void **state)
{
    (void)state;
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.ncpus = 1;
    conf.ncuda = conf.nopencl = 0;
    assert_int_equal(starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, &conf), 0);
    for (int k = 0; k < 2; k++) {
        solve_once_on(MPI_COMM_WORLD);
        assert_host_can_send();
        solve_once_on(column);
    }
    nestchol_mpi *outlasting = factored_on(MPI_COMM_WORLD);
    assert_host_can_send();
    starpu_mpi_shutdown();
    assert_status(agreed(nestchol_mpi_factor(outlasting)), NESTCHOL_RUNTIME_FAILED, "has stopped");
    solve_once_on(MPI_COMM_WORLD);
    nestchol_mpi_destroy(outlasting);
    solve_once_on(column);
    assert_false(starpu_is_initialized());
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(some_ranks_take_no_part),
        TEST(disjoint_sets_at_once_and_others_in_turn),
        TEST(an_analysis_may_follow_another_solver),
        TEST(overlapping_solvers_stay_alive),
        TEST(an_intercommunicator_is_refused),
        TEST(a_setting_that_needs_all_ranks_is_refused),
        TEST(the_host_runs_starpu_mpi),
    };
    start_ranks(argc, argv);
    world_rank = rank;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &row);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &column);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    stop_ranks();
    return failures;
}
