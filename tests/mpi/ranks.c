#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>

int rank, ranks;
dealing deal;
static MPI_Comm in_use;
static nestchol_mpi *current;

static int32_t bound(int32_t n, int r)
{
    const int idle = deal == ALL_TO_LAST ? ranks - 1 : deal == NONE_TO_FIRST && ranks > 1;
    return NC_MAX(r - idle, 0) * n / (ranks - idle);
}

int32_t first_row(int32_t n)
{
    return bound(n, rank);
}

int32_t row_count(int32_t n)
{
    return bound(n, rank + 1) - bound(n, rank);
}

nestchol_matrix my_rows(matrix a)
{
    const int64_t *whole = a.start + first_row(a.n);
    const int32_t rows = row_count(a.n);
    int64_t *start = NEW(int64_t, rows + 1);
    for (int32_t i = 0; i <= rows; i++)
        start[i] = whole[i] - whole[0];
    return (nestchol_matrix){rows, start, a.index + *whole, a.value + *whole, .offset_bits = 64};
}

nestchol_mpi *own_solver(const char *options)
{
    nestchol_mpi *made;
    assert_ok(nestchol_mpi_create(in_use, &made));
    set_options(nestchol_mpi_solver(made), options);
    return made;
}

nestchol_mpi *shared_solver(const char *options)
{
    nestchol_mpi *made = own_solver(options);
    nestchol_mpi_destroy(current);
    deal = EVENLY;
    return current = made;
}

nestchol_status agreed(nestchol_status status)
{
    char mine[NC_MESSAGE_BYTES + 16] = "", first[sizeof mine];
    snprintf(mine, sizeof mine, "%d %s", status, status ? nestchol_message() : "");
    memcpy(first, mine, sizeof first);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, in_use);
    assert_string_equal(mine, first);
    return status;
}

nestchol_status set_up(nestchol_mpi *mpi, nestchol_matrix rows)
{
    NC_TRY(agreed(nestchol_mpi_analyse(mpi, &rows)));
    return agreed(nestchol_mpi_factor(mpi));
}

/* These two take no memory from an arena, so that a test can make the library's allocations fail.
 */
static double *my_part(int32_t n, int count, const double *whole)
{
    const size_t rows = (size_t)row_count(n);
    double *part = calloc(rows * (size_t)count + 1, sizeof *part);
    assert_non_null(part);
    for (size_t k = 0; whole && k < (size_t)count; k++)
        memcpy(part + k * rows, whole + k * (size_t)n + first_row(n), rows * sizeof *part);
    return part;
}

static void gather(int32_t n, int count, double *part, double *whole)
{
    const size_t rows = (size_t)row_count(n);
    memset(whole, 0, (size_t)count * (size_t)n * sizeof *whole);
    for (size_t k = 0; k < (size_t)count; k++)
        memcpy(whole + k * (size_t)n + first_row(n), part + k * rows, rows * sizeof *part);
    MPI_Allreduce(MPI_IN_PLACE, whole, count * n, MPI_DOUBLE, MPI_SUM, in_use);
    free(part);
}

nestchol_status solve_whole(nestchol_mpi *mpi, int32_t n, int count, const double *b,
                            const double *guess, double *x)
{
    double *my_b = my_part(n, count, b), *my_x = my_part(n, count, guess);
    const nestchol_status status =
        agreed(nestchol_mpi_solve(mpi, count, my_b, guess ? my_x : NULL, 0, my_x));
    gather(n, count, my_x, x);
    free(my_b);
    return status;
}

double *apply_whole(nestchol_mpi *mpi, int32_t n, int count, const double *r)
{
    double *my_r = my_part(n, count, r), *my_z = my_part(n, count, NULL);
    double *z = constant((int64_t)n * count, NAN);
    assert_ok(nestchol_mpi_apply(mpi, count, my_r, my_z));
    gather(n, count, my_z, z);
    free(my_r);
    return z;
}

int64_t assert_solves(nestchol_mpi *mpi, matrix a)
{
    double *b = product_of(a, random_vector(a.n, 7)), *x = constant(a.n, NAN);
    assert_ok(solve_whole(mpi, a.n, 1, b, NULL, x));
    assert_int_equal(report_of(mpi)->n, a.n);
    if (a.n > 0)
        assert_at_most(residual_of(a, b, x), 1.001e-8);
    return report_of(mpi)->iterations;
}

const nestchol_report *report_of(nestchol_mpi *mpi)
{
    return nestchol_get_report(nestchol_mpi_solver(mpi));
}

void use_ranks(MPI_Comm communicator)
{
    in_use = communicator;
    MPI_Comm_rank(in_use, &rank);
    MPI_Comm_size(in_use, &ranks);
}

void start_ranks(int argc, char **argv)
{
    int threads;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threads);
    use_ranks(MPI_COMM_WORLD);
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* or the other ranks would wait for the failed one */
    if (rank > 0 && !freopen("/dev/null", "w", stdout))
        exit(EXIT_FAILURE);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
}

void stop_ranks(void)
{
    nestchol_mpi_destroy(current);
    MPI_Finalize();
}
