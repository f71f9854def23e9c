/* PETSc files of each type of value, whole and cut short: none is read as another type. */
#include <endian.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "io/petsc.h"
#include "support.h"

enum { N = 12, ENTRIES = 3 * N - 2 };

/* A Hermitian tridiagonal matrix, whose entries vary by the share `noise`. */
typedef struct chain {
    double diagonal, coupling, imaginary, noise;
} chain;

static const chain chains[] = {{2, -1, 0, 0},     {4, -1, 0, 0},     {6, -1, 0, 0},
                               {4.1, -1, 0, 0},   {0.3, -0.1, 0, 0}, {40 / 3.0, -10 / 3.0, 0, 0},
                               {4, -1, 0, 0.5},   {4e6, -1e6, 0, 1}, {4, -1, 0.5, 0},
                               {4, -1, 1e-1, 0.5}};

static void put(FILE *stream, uint64_t bits, int size)
{
    bits = htobe64(bits << (64 - 8 * size));
    fwrite(&bits, (size_t)size, 1, stream);
}

static double put_value(FILE *stream, double value, int size)
{
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)value};
    const union {
        double value;
        uint64_t bits;
    } wide = {value};
    put(stream, size == 4 ? narrow.bits : wide.bits, size);
    return size == 4 ? narrow.value : value;
}

/* Returns the file's size, and its real parts. */
static long write_chain(chain c, int size, bool is_complex, double values[ENTRIES])
{
    FILE *stream = fopen("a", "w");
    const int header[] = {NC_PETSC_MATRIX, N, N, ENTRIES};
    for (int k = 0; k < 4 + N; k++)
        put(stream, k < 4 ? header[k] : 3 - (k == 4 || k == 3 + N), 4);
    for (int p = 0; p < ENTRIES; p++)
        put(stream, (p + 1) / 3 + (p + 1) % 3 - 1, 4);
    for (int p = 0; p < ENTRIES; p++) {
        const int side = (p + 1) % 3 - 1;
        const double scale = 1 + c.noise * nc_uniform(1, 2 * ((p + 1) / 3) + side);
        values[p] = put_value(stream, scale * (side ? c.coupling : c.diagonal), size);
        if (is_complex)
            put_value(stream, side ? side * scale * c.imaginary : 0, size);
    }
    const long bytes = ftell(stream);
    fclose(stream);
    return bytes;
}

static void refuse_each_cut(reader read, long longest, long shortest)
{
    for (long size = longest; size >= shortest; size--) {
        assert_int_equal(truncate("a", size), 0);
        must_refuse(read, "a", NESTCHOL_BAD_INPUT, "");
    }
}

static void a_real_matrix_is_read_only_when_whole(void **state)
{
    (void)state;
    for (size_t k = 0; k < 2 * LENGTH(chains); k++) {
        double values[ENTRIES];
        const long size = write_chain(chains[k / 2], k % 2 ? 4 : 8, false, values);
        nestchol_file *file = must_read(nestchol_read_matrix, "a");
        assert_same_bits(file->matrix.values, values, ENTRIES);
        nestchol_free_file(file);
        refuse_each_cut(nestchol_read_matrix, size - 1, 0);
    }
}

static void a_complex_matrix_is_refused_at_any_length(void **state)
{
    (void)state;
    for (size_t k = 0; k < 2 * LENGTH(chains); k++) {
        double values[ENTRIES];
        const long size = write_chain(chains[k / 2], k % 2 ? 4 : 8, true, values);
        must_refuse(nestchol_read_matrix, "a", NESTCHOL_BAD_INPUT, "complex");
        refuse_each_cut(nestchol_read_matrix, size - 1, 0);
    }
}

/* Whole numbers, dyadic fractions and widened floats end in zeros, as complex floats do. */
static void ordinary_doubles_are_not_taken_for_complex(void **state)
{
    (void)state;
    for (int k = 0; k < 4000; k++) {
        double values[N];
        const double scale = ldexp(1, k / 8 % 50 - 25), u = nc_uniform(2, k);
        for (int i = 0; i < N; i++) {
            const double r = nc_uniform(k, i), stencil = i % 3 ? -1 : 4;
            const double kinds[] = {stencil * scale,   stencil * u,   stencil + (i % 3 ? 0 : u),
                                    floor(r * 2e6),    (float)r,      i * scale,
                                    i % 2 * (k + 1.0), r * pow(10, i)};
            values[i] = kinds[k % LENGTH(kinds)];
        }
        const nestchol_vectors b = {N, 1, values};
        assert_int_equal(nestchol_write_file("a", NESTCHOL_PETSC_BINARY, NULL, &b), NESTCHOL_OK);
        nestchol_file *file = must_read(nestchol_read_vectors, "a");
        assert_same_bits(file->vectors.values, values, N);
        nestchol_free_file(file);
    }
}

/* Between two vectors, a cut leaves a whole file. */
static void cut_vectors_are_refused(void **state)
{
    (void)state;
    enum { BYTES = 8 + 8 * N };
    for (int kind = 0; kind < 4; kind++) {
        double values[2 * N];
        for (int i = 0; i < 2 * N; i++)
            values[i] = (double[]){0, 1, 0.01, nc_uniform(3, i)}[kind];
        const nestchol_vectors b = {N, 2, values};
        assert_int_equal(nestchol_write_file("a", NESTCHOL_PETSC_BINARY, NULL, &b), NESTCHOL_OK);
        refuse_each_cut(nestchol_read_vectors, 2 * BYTES - 1, BYTES + 1);
        refuse_each_cut(nestchol_read_vectors, BYTES - 1, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_real_matrix_is_read_only_when_whole),
                                       cmocka_unit_test(a_complex_matrix_is_refused_at_any_length),
                                       cmocka_unit_test(ordinary_doubles_are_not_taken_for_complex),
                                       cmocka_unit_test(cut_vectors_are_refused)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
