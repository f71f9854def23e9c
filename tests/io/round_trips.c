/* Random matrices through each format: with workers, in a foreign locale, and short of memory. */
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "io/input.h"
#include "sparse/import.h"
#include "support.h"

enum { PER_ROW = 4, SEVERAL_WINDOWS = 100000 };

static const nestchol_format formats[] = {NESTCHOL_MATRIX_MARKET, NESTCHOL_PETSC_BINARY};

static double *random_values(int64_t count, uint64_t seed, nc_arena *arena)
{
    double *values = NC_NEW(arena, double, count);
    for (int64_t k = 0; k < count; k++)
        values[k] =
            (nc_uniform(seed, 2 * k) - 0.5) * pow(10, 40 * nc_uniform(seed, 2 * k + 1) - 20);
    return values;
}

static nestchol_matrix random_matrix(int32_t n, bool symmetric, nc_arena *arena)
{
    int32_t *start = NC_NEW(arena, int32_t, n + 1), *index = NC_NEW(arena, int32_t, (n * PER_ROW));
    for (int32_t i = 0; i <= n; i++)
        start[i] = i * PER_ROW;
    for (int32_t p = 0; p < n * PER_ROW; p++)
        index[p] = (int32_t)(nc_mix(n + p) % (symmetric ? p / PER_ROW + 1 : n));
    const nestchol_matrix raw = {n, start, index, random_values(n * PER_ROW, n, arena),
                                 .storage = symmetric ? NESTCHOL_ONE_TRIANGLE : 0};
    nc_csr a;
    assert_int_equal(nc_import(&nc_serial, &raw, arena, &a), NESTCHOL_OK);
    return (nestchol_matrix){n, a.start, a.index, a.value, .offset_bits = 64};
}

static void check_matrix(nestchol_solver *solver, int32_t n)
{
    nc_arena arena = {0};
    for (int kind = 0; kind < 4; kind++) {
        const nestchol_matrix a = random_matrix(n, kind / 2, &arena);
        nestchol_file *file = NULL;
        assert_int_equal(nestchol_write_file("a", formats[kind % 2], &a, NULL), NESTCHOL_OK);
        assert_int_equal(nestchol_read_matrix(solver, "a", &file), NESTCHOL_OK);
        assert_same_matrix(&file->matrix, &a);
        nestchol_free_file(file);
    }
    nc_arena_free(&arena);
}

static void small_matrices_keep_their_bits(void **state)
{
    (void)state;
    for (int32_t n = 0; n < 20; n++)
        check_matrix(NULL, n);
}

static void large_matrices_keep_their_bits_with_workers(void **state)
{
    (void)state;
    nestchol_solver *solver = NULL;
    assert_int_equal(nestchol_create(&solver), NESTCHOL_OK);
    check_matrix(solver, SEVERAL_WINDOWS);
    nestchol_destroy(solver);
}

static void vectors_keep_their_bits(void **state)
{
    (void)state;
    nc_arena arena = {0};
    const nestchol_matrix a = random_matrix(7, true, &arena);
    double *values = random_values(21, 3, &arena);
    values[2] = -0.0;
    for (int kind = 0; kind < 9; kind++) {
        const nestchol_vectors b = {7, 1 + kind / 3, values};
        const nestchol_matrix *with = kind % 3 == 2 ? &a : NULL;
        assert_int_equal(nestchol_write_file("b", formats[kind % 3 > 0], with, &b), NESTCHOL_OK);
        nestchol_file *file = must_read(with ? nestchol_read_matrix : nestchol_read_vectors, "b");
        assert_int_equal(file->vectors.count, b.count);
        assert_same_bits(file->vectors.values, values, b.n * b.count);
        nestchol_free_file(file);
    }
    nc_arena_free(&arena);
}

static void the_first_bad_line_is_named_far_into_a_file(void **state)
{
    (void)state;
    FILE *stream = fopen("long", "w");
    for (int line = 1; line <= NC_WINDOW_BYTES / 2; line++)
        fputs(line == 1500000 || line == 1600000 ? "1.x\n" : "1.5\n", stream);
    fclose(stream);
    nestchol_solver *solver = NULL;
    nestchol_file *file = NULL;
    assert_int_equal(nestchol_create(&solver), NESTCHOL_OK);
    assert_int_equal(nestchol_read_vectors(solver, "long", &file), NESTCHOL_BAD_INPUT);
    assert_string_equal(nestchol_message(), "long: line 1500000: '1.x' is not a number");
    nestchol_destroy(solver);
}

/* The build compiles a German locale into the folder that LOCPATH names. */
static void a_decimal_comma_in_the_host_changes_nothing(void **state)
{
    (void)state;
    if (!setlocale(LC_ALL, "de_DE.ISO-8859-1"))
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    check_matrix(NULL, 50);
    nestchol_file *file = must_read(nestchol_read_vectors, file_of("2.5\n4.9e-324\n"));
    assert_same_bits(file->vectors.values, (double[]){2.5, 4.9e-324}, 2);
    nestchol_free_file(file);
    setlocale(LC_ALL, "C");
}

static void sweep_allocations(reader read, const char *path)
{
    for (int64_t k = 1;; k++) {
        nestchol_file *file = NULL;
        nc_fail_allocation(k);
        const nestchol_status status = read(NULL, path, &file);
        const bool spared = nc_fail_allocation(0) > 0;
        nestchol_free_file(file);
        assert_int_equal(status, spared ? NESTCHOL_OK : NESTCHOL_OUT_OF_MEMORY);
        if (spared)
            return;
    }
}

static void every_allocation_may_fail(void **state)
{
    (void)state;
    nc_arena arena = {0};
    const nestchol_matrix a = random_matrix(9, true, &arena);
    const nestchol_vectors b = {9, 2, random_values(18, 1, &arena)};
    nc_fail_allocation(1);
    assert_int_equal(nestchol_write_file("a", formats[1], &a, &b), NESTCHOL_OUT_OF_MEMORY);
    assert_int_equal(nestchol_write_file("a", formats[1], &a, &b), NESTCHOL_OK);
    sweep_allocations(nestchol_read_matrix, "a");
    sweep_allocations(nestchol_read_matrix, file_of(SYMMETRIC "3 3 3\n3 1 1\n1 2 1\n1 1 1\n"));
    sweep_allocations(nestchol_read_matrix, file_of(ARRAY "1 1\n1\n"));
    sweep_allocations(nestchol_read_matrix,
                      file_of("t\n3 1 1 1\nrua 1 1 1\n(2I1) (I1) (I1)\n12\n1\n1"));
    sweep_allocations(nestchol_read_vectors, file_of("1 2\n3 4\n"));
    nc_arena_free(&arena);
}

static void a_cut_binary_file_is_refused(void **state)
{
    (void)state;
    nc_arena arena = {0};
    const nestchol_matrix a = random_matrix(5, false, &arena);
    const int64_t entries = ((const int64_t *)a.offsets)[a.n], values_at = 4 * (4 + a.n + entries);
    assert_int_equal(nestchol_write_file("a", NESTCHOL_PETSC_BINARY, &a, NULL), NESTCHOL_OK);
    for (int64_t size = values_at + 8 * entries - 1; size >= 4; size--) {
        assert_int_equal(truncate("a", size), 0);
        must_refuse(nestchol_read_matrix, "a", NESTCHOL_BAD_INPUT,
                    size == values_at + 4 * entries ? "cut short" : "the file ends within");
    }
    nc_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_matrices_keep_their_bits),
        cmocka_unit_test(large_matrices_keep_their_bits_with_workers),
        cmocka_unit_test(vectors_keep_their_bits),
        cmocka_unit_test(the_first_bad_line_is_named_far_into_a_file),
        cmocka_unit_test(a_decimal_comma_in_the_host_changes_nothing),
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(a_cut_binary_file_is_refused)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
