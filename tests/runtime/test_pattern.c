/* The order of elimination and the factor's pattern, against a dense symbolic elimination. */
#include <math.h>
#include <string.h>

#include "recorded.h"

enum { SIDE = 20, N = SIDE * SIDE };

static nestchol_pivot pivots[N];
static int64_t cells[N][N];
static bool filled[N][N]; /* the complete factor's pattern in that order */

static void eliminate_symbolically(const nestchol_matrix *a, const int *position)
{
    const int *offsets = a->offsets, *indices = a->indices;
    memset(filled, 0, sizeof filled);
    for (int i = 0; i < N; i++)
        for (int p = offsets[i]; p < offsets[i + 1]; p++)
            filled[position[i]][position[indices[p]]] = position[i] >= position[indices[p]];
    for (int k = 0; k < N; k++)
        for (int j = k + 1; j < N; j++)
            for (int i = j; filled[j][k] && i < N; i++)
                filled[i][j] |= filled[i][k];
}

/* Fill the three arrays above, and check what holds for every factor. */
static void inspect(run r)
{
    assert_int_equal(nestchol_get_pivots(r.solver, pivots), NESTCHOL_OK);
    assert_int_equal(nestchol_get_pattern(r.solver, N, cells[0]), NESTCHOL_OK);
    int position[N], levels = 0;
    memset(position, -1, sizeof position);
    for (int k = 0; k < N; k++) {
        assert_in_range(pivots[k].row, 0, N - 1);
        assert_int_equal(position[pivots[k].row], -1);
        position[pivots[k].row] = k;
        levels = pivots[k].level > levels ? pivots[k].level : levels;
        assert_true(
            k == 0 || pivots[k].node > pivots[k - 1].node ||
            (pivots[k].node == pivots[k - 1].node && pivots[k].level >= pivots[k - 1].level));
    }
    assert_int_equal(levels, integer_of(r.report, "levels"));
    int64_t entries = 0, total;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            assert_in_range(cells[i][j], i == j, i >= j);
            entries += cells[i][j];
        }
    assert_int_equal(entries,
                     llround(real_of(r.report, "fill") * (integer_of(r.report, "nnz") + N) / 2));
    assert_int_equal(nestchol_get_pattern(r.solver, 1, &total), NESTCHOL_OK);
    assert_int_equal(total, entries);
    eliminate_symbolically(&r.a, position);
    free_run(&r);
}

static int count_where(bool in_factor, bool in_complete_factor, int columns)
{
    int count = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < columns; j++)
            count += cells[i][j] == in_factor && filled[i][j] == in_complete_factor;
    return count;
}

/* The last level is dense, and may store zeros. */
static int sparse_columns(void)
{
    int count = 0;
    while (pivots[count].level != pivots[N - 1].level)
        count++;
    return count;
}

static void with_nothing_dropped_the_pattern_is_complete(void **state)
{
    (void)state;
    inspect(SOLVE(SIDE, "method", "drop", "drop-tol", "0", "kappa", "2", "leaves", "5"));
    assert_int_equal(count_where(false, true, N), 0);
    assert_int_equal(count_where(true, false, sparse_columns()), 0);
    inspect(SOLVE(SIDE, "method", "exact", "leaves", "5"));
    assert_int_equal(count_where(false, true, N), 0);
}

static void an_incomplete_factor_lies_within_the_complete_one(void **state)
{
    inspect(SOLVE(SIDE, "method", *state, "drop-tol", "0.1", "leaves", "5"));
    assert_true(count_where(false, true, N) > 0);
    assert_int_equal(count_where(true, false, sparse_columns()), 0);
}

static void a_diagonal_matrix_is_its_own_factor(void **state)
{
    (void)state;
    static int counting[N + 1];
    static double ones[N];
    for (int i = 0; i < N; i++) {
        counting[i + 1] = i + 1;
        ones[i] = 1;
    }
    const nestchol_matrix identity = {N, counting, counting, .values = ones};
    nestchol_solver *solver;
    assert_int_equal(nestchol_create(&solver), NESTCHOL_OK);
    assert_int_equal(nestchol_analyse(solver, &identity), NESTCHOL_OK);
    assert_int_equal(nestchol_factor(solver), NESTCHOL_OK);
    assert_int_equal(nestchol_get_pivots(solver, pivots), NESTCHOL_OK);
    assert_int_equal(nestchol_get_pattern(solver, N, cells[0]), NESTCHOL_OK);
    for (int i = 0; i < N; i++) {
        assert_int_equal(pivots[i].level, 1);
        assert_true(ones[pivots[i].row]-- == 1);
        for (int j = 0; j < N; j++)
            assert_int_equal(cells[i][j], i == j);
    }
    nestchol_destroy(solver);
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    run r = SOLVE(SIDE, "leaves", "1");
    assert_int_equal(nestchol_get_pivots(NULL, pivots), NESTCHOL_BAD_INPUT);
    assert_int_equal(nestchol_get_pivots(r.solver, NULL), NESTCHOL_BAD_INPUT);
    assert_int_equal(nestchol_get_pattern(r.solver, 0, cells[0]), NESTCHOL_BAD_INPUT);
    assert_int_equal(nestchol_get_pattern(r.solver, 32769, cells[0]), NESTCHOL_BAD_INPUT);
    assert_non_null(strstr(nestchol_message(), "32769"));
    assert_int_equal(nestchol_analyse(r.solver, &r.a), NESTCHOL_OK);
    assert_int_equal(nestchol_get_pivots(r.solver, pivots), NESTCHOL_BAD_INPUT);
    free_run(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_nothing_dropped_the_pattern_is_complete),
        cmocka_unit_test_prestate(an_incomplete_factor_lies_within_the_complete_one, "drop"),
        cmocka_unit_test_prestate(an_incomplete_factor_lies_within_the_complete_one, "sample"),
        cmocka_unit_test(a_diagonal_matrix_is_its_own_factor),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
