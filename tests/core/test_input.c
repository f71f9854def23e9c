/* The layouts that a caller's matrix may have, and the refusal of broken ones. */
#include "support.h"

typedef enum side { BOTH, LOWER, UPPER } side;

/* The entries on one side. An untidy list is shuffled, and gives each entry as two halves and a
 * zero, which sum to the same bits in any order. */
static matrix stored(matrix a, side kept, bool untidy)
{
    entries list = {0};
    for (int32_t i = 0; i < a.n; i++)
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++) {
            const int32_t j = a.index[p];
            if ((kept == LOWER && j > i) || (kept == UPPER && j < i))
                continue;
            for (int copy = 0; copy < (untidy ? 3 : 1); copy++)
                add_entry(&list, i, j, !untidy ? a.value[p] : copy < 2 ? a.value[p] / 2 : 0);
        }
    for (int64_t k = 1; untidy && k < list.count; k++) {
        struct entry *other = &list.at[(int64_t)(nc_uniform(1, k) * (double)k)], mine = list.at[k];
        list.at[k] = *other;
        *other = mine;
    }
    return unassembled(&list, a.n);
}

static void put(void *array, int bits, int64_t k, int64_t value)
{
    if (bits == 64)
        ((int64_t *)array)[k] = value;
    else
        ((int32_t *)array)[k] = (int32_t)value;
}

static nestchol_matrix laid_out(matrix a, int offset_bits, int index_bits, int base)
{
    void *offsets = NEW(char, (a.n + 1) * offset_bits / 8);
    void *indices = NEW(char, a.start[a.n] * index_bits / 8);
    for (int32_t i = 0; i <= a.n; i++)
        put(offsets, offset_bits, i, a.start[i] + base);
    for (int64_t p = 0; p < a.start[a.n]; p++)
        put(indices, index_bits, p, a.index[p] + base);
    return (nestchol_matrix){a.n,         offsets,    indices, scaled(a, 1, NULL).value,
                             offset_bits, index_bits, base,    NESTCHOL_BOTH_TRIANGLES};
}

/* Layouts are numbered: a bit each for disorder, offsets, indices and base, and then the side. */
enum { LAYOUTS = 3 * 16 };

static void assert_layout_gives(nestchol_solver *solver, matrix a, int layout, const double *truth)
{
    const matrix s = stored(a, (side)(layout / 16), layout & 1);
    const int offset_bits = layout & 2 ? 64 : 32, index_bits = layout & 4 ? 64 : 32;
    nestchol_matrix given = laid_out(s, offset_bits, index_bits, layout >> 3 & 1);
    const nestchol_matrix copy = laid_out(s, offset_bits, index_bits, given.base);
    given.storage = layout / 16 == BOTH ? NESTCHOL_BOTH_TRIANGLES : NESTCHOL_ONE_TRIANGLE;
    double *x = NEW(double, a.n);
    assert_ok(nestchol_solve_system(solver, &given, constant(a.n, 1), x));
    assert_same_bits(a.n, x, truth);
    assert_int_equal(nestchol_get_report(solver)->nnz, a.start[a.n]);
    assert_memory_equal(given.offsets, copy.offsets, (a.n + 1) * offset_bits / 8);
    assert_memory_equal(given.indices, copy.indices, s.start[a.n] * index_bits / 8);
    assert_same_bits(s.start[a.n], given.values, copy.values);
}

static void every_layout_gives_the_same_bits(void **state)
{
    const bool large = side_for(*state) > 4;
    const matrix a = large ? beside(truss(3, 3, NULL), grid(20, 1, 1)) : tridiagonal(4);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    const double *truth = solution(solver, a, constant(a.n, 1));
    for (int layout = 0; layout < LAYOUTS; layout += large ? 7 : 1)
        assert_layout_gives(solver, a, layout, truth);
    nestchol_destroy(solver);
}

/* Large enough that its rows are checked and copied in several bands. */
static void a_large_triangle_is_mirrored_in_parallel(void **state)
{
    entries list = {0};
    add_matrix(&list, identity(100000), 0);
    add_matrix(&list, tridiagonal(100000), 0);
    add_edge(&list, 7, 99990, 1);
    const matrix a = assembled(&list, 100000);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    const double *truth = solution(solver, a, constant(a.n, 1));
    assert_layout_gives(solver, a, 16 * LOWER + 1, truth);
    assert_layout_gives(solver, a, 16 * UPPER + 14, truth);
    nestchol_destroy(solver);
}

static void a_zero_stored_on_one_side_only_is_harmless(void **state)
{
    const matrix a = poisson(side_for(*state));
    entries list = {0};
    add_matrix(&list, a, 0);
    add_entry(&list, 0, a.n - 1, 0);
    nestchol_solver *solver = factored(unassembled(&list, a.n), "%s", (char *)*state);
    assert_at_most(iterations_on(solver, a), 40);
    nestchol_destroy(solver);
}

static void a_wrongly_declared_triangle_is_refused(void **state)
{
    const matrix a = poisson(side_for(*state));
    nestchol_solver *solver = solver_with("%s", (char *)*state);
    assert_status(analyse(solver, stored(a, LOWER, false)), NESTCHOL_NOT_SYMMETRIC, "one triangle");
    assert_status(analyse(solver, stored(a, UPPER, true)), NESTCHOL_NOT_SYMMETRIC, "one triangle");
    nestchol_matrix given = view(a);
    given.storage = NESTCHOL_ONE_TRIANGLE;
    assert_refused(nestchol_analyse(solver, &given), "both sides");
    nestchol_destroy(solver);
}

static void the_callers_arrays_are_not_kept(void **state)
{
    const matrix a = poisson(side_for(*state)), lent = poisson(side_for(*state));
    nestchol_solver *solver = solver_with("%s", (char *)*state);
    assert_ok(analyse(solver, lent));
    memset(lent.index, -1, a.start[a.n] * sizeof *a.index);
    memset(lent.value, -1, a.start[a.n] * sizeof *a.value);
    memset(lent.start, -1, a.n * sizeof *a.start);
    assert_ok(nestchol_factor(solver));
    solution(solver, a, constant(a.n, 1));
    nestchol_destroy(solver);
}

static void broken_matrices_are_refused_by_name(void **state)
{
    (void)state;
    const int32_t offsets[] = {0, 1, 2}, indices[] = {0, 1};
    const double values[] = {1, 1};
    const struct {
        nestchol_matrix a;
        const char *words;
    } cases[] = {
        {{-2, offsets, indices, values, .base = 0}, "n is -2"},
        {{2, offsets, indices, values, .offset_bits = 16}, "offset_bits is 16"},
        {{2, offsets, indices, values, .index_bits = 8}, "index_bits is 8"},
        {{2, offsets, indices, values, .base = 2}, "base is 2"},
        {{2, offsets, indices, values, .storage = (nestchol_storage)7}, "storage is 7"},
        {{2, NULL, indices, values, .base = 0}, "offsets are NULL"},
        {{2, offsets, NULL, values, .base = 0}, "NULL"},
        {{2, offsets, indices, NULL, .base = 0}, "NULL"},
        {{2, offsets, indices, values, .base = 1}, "from 0 to 2"},
        {{2, (int32_t[]){0, 3, 2}, indices, values, .base = 0}, "row 0"},
        {{2, offsets, (int32_t[]){0, 2}, values, .base = 0}, "column index 2"},
        {{2, offsets, (int32_t[]){-1, 1}, values, .base = 0}, "column index -1"},
        {{2, (int32_t[]){1, 2, 3}, indices, values, .base = 1}, "row 1 has column index 0"},
        {{2, offsets, (int64_t[]){0, 4294967297}, values, .index_bits = 64}, "4294967297"},
        {{1, (int32_t[]){0, 2}, (int32_t[]){0, 0}, (double[]){1e308, 1e308}, .base = 0},
         "overflow"},
    };
    nestchol_solver *solver = solver_with("method=auto");
    for (int k = 0; k < COUNT(cases); k++) {
        assert_refused(nestchol_analyse(solver, &cases[k].a), cases[k].words);
        assert_int_equal(nestchol_get_report(solver)->status, NESTCHOL_BAD_INPUT);
        assert_refused(nestchol_factor(solver), "nestchol_analyse");
    }
    assert_refused(nestchol_analyse(solver, NULL), "NULL");
    nestchol_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_BOTH_SIZES(every_layout_gives_the_same_bits),
        AT_BOTH_SIZES(a_zero_stored_on_one_side_only_is_harmless),
        AT_BOTH_SIZES(a_wrongly_declared_triangle_is_refused),
        AT_BOTH_SIZES(the_callers_arrays_are_not_kept),
        TEST_WITH(a_large_triangle_is_mirrored_in_parallel, "method=exact leaves=2"),
        TEST(broken_matrices_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
