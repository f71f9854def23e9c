/* Vector problems: unknowns per vertex, and vectors near the null space. */
#include "support.h"

/* With the components known, `sample` must be about as good as on the tidy numbering. */
static void assert_detects(matrix a, int block_size, int64_t tidy_iterations)
{
    nestchol_solver *solver = factored(a, "method=sample");
    assert_at_most(iterations_on(solver, a), 1.5 * (double)tidy_iterations);
    assert_int_equal(finish(solver).block_size, block_size);
}

static void blocks_are_found_in_any_numbering(void **state)
{
    (void)state;
    for (int size = 2; size <= 3; size++) {
        const matrix a = truss(size == 2 ? 24 : 7, size, NULL);
        nestchol_solver *told = factored(a, "method=sample block-size=%d", size);
        const int64_t iterations = iterations_on(told, a);
        nestchol_destroy(told);
        assert_detects(a, size, iterations);

        int32_t *place = NEW(int32_t, a.n), n = 0;
        for (int32_t i = 0; i < a.n; i++)
            place[i] = i % size * (a.n / size) + i / size;
        assert_detects(renumbered(a, a.n, place), size, iterations);

        for (int32_t i = 0; i < a.n; i++) /* constrained rows are gone */
            place[i] = nc_uniform(1, i) < 0.04 ? -1 : n++;
        assert_detects(renumbered(a, n, place), size, iterations);
    }
}

static void scalar_problems_have_no_blocks(void **state)
{
    (void)state;
    entries nine_point = {0};
    add_matrix(&nine_point, poisson(24), 0);
    for (int32_t i = 24; i < 24 * 24; i++)
        if (i % 24 > 0) {
            add_edge(&nine_point, i, i - 25, 1);
            add_edge(&nine_point, i - 1, i - 24, 1);
        }
    const matrix kinds[] = {poisson(24), tridiagonal(600), identity(600), random_spd(600, 1, 1),
                            assembled(&nine_point, 24 * 24)};
    for (int k = 0; k < COUNT(kinds); k++)
        assert_int_equal(finish(factored(kinds[k], "method=sample")).block_size, 1);
}

static void a_wrong_block_size_costs_only_iterations(void **state)
{
    static const int sizes[] = {1, 5, 255};
    const matrix a = truss(9, 2, NULL);
    for (int k = 0; k < COUNT(sizes); k++) {
        nestchol_solver *solver = factored(a, "%s block-size=%d", (char *)*state, sizes[k]);
        iterations_on(solver, a);
        assert_int_equal(finish(solver).block_size, sizes[k]);
    }
}

static int64_t iterations_afresh(nestchol_solver *solver, matrix a)
{
    assert_ok(analyse(solver, a));
    assert_ok(nestchol_factor(solver));
    return iterations_on(solver, a);
}

static void rigid_body_modes_save_iterations(void **state)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        double *coordinates;
        const matrix a = truss(dimensions == 2 ? 50 : 11, dimensions, &coordinates);
        nestchol_solver *solver = solver_with("%s", (char *)*state);
        const int64_t without = iterations_afresh(solver, a);
        assert_ok(nestchol_set_coordinates(solver, a.n / dimensions, dimensions, coordinates));
        assert_at_most(iterations_afresh(solver, a), without - 1);
        assert_ok(nestchol_set_coordinates(solver, 0, 0, NULL));
        assert_int_equal(iterations_afresh(solver, a), without);
        nestchol_destroy(solver);
    }
}

static void useless_null_vectors_do_no_harm(void **state)
{
    const matrix a = poisson(side_for(*state));
    double *vectors = constant(4 * a.n, 1e200); /* two alike, one of zeros and one of noise */
    memset(vectors + 2 * a.n, 0, a.n * sizeof *vectors);
    memcpy(vectors + 3 * a.n, random_vector(a.n, 1), a.n * sizeof *vectors);
    nestchol_solver *solver = solver_with("%s", (char *)*state);
    const int64_t without = iterations_afresh(solver, a);
    assert_ok(nestchol_set_near_null_space(solver, a.n, 4, vectors));
    assert_at_most(iterations_afresh(solver, a), 1.5 * (double)without + 2);
    nestchol_destroy(solver);
}

static void the_corrected_preconditioner_is_symmetric_and_positive(void **state)
{
    double *coordinates;
    const matrix a = truss(12, 2, &coordinates);
    nestchol_solver *solver = solver_with("%s", (char *)*state);
    assert_ok(nestchol_set_coordinates(solver, a.n / 2, 2, coordinates));
    iterations_afresh(solver, a);
    assert_symmetric_and_positive(solver, a.n);
    nestchol_destroy(solver);
}

static void bad_hints_are_refused(void **state)
{
    (void)state;
    const double v[] = {1, 2, 3, 4, NAN, 6};
    nestchol_solver *solver = solver_with("method=auto");
    assert_refused(nestchol_set_near_null_space(solver, 3, 2, v), "entry 1 in column 1");
    assert_refused(nestchol_set_near_null_space(solver, 1, 100, v), "100 vectors");
    assert_refused(nestchol_set_near_null_space(solver, -3, 1, v), "-3");
    assert_refused(nestchol_set_coordinates(solver, 1, 4, v), "4 dimensions");
    assert_refused(nestchol_set_coordinates(solver, 2, 3, v), "entry 0 in column 2");
    assert_ok(nestchol_set_coordinates(solver, 2, 2, v));
    assert_refused(analyse(solver, identity(5)), "for 4 unknowns");
    assert_ok(nestchol_set_near_null_space(solver, 0, 0, NULL));
    assert_ok(analyse(solver, identity(5)));
    assert_ok(nestchol_set_near_null_space(solver, 2, 1, v));
    assert_refused(update(solver, identity(5), NESTCHOL_REFACTOR), "for 2 unknowns");
    nestchol_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(blocks_are_found_in_any_numbering),
        TEST(scalar_problems_have_no_blocks),
        UNDER_EACH_METHOD(a_wrong_block_size_costs_only_iterations, ""),
        TEST_WITH(rigid_body_modes_save_iterations, "method=sample leaves=1"),
        TEST_WITH(rigid_body_modes_save_iterations, "method=sample leaves=4"),
        AT_BOTH_SIZES(useless_null_vectors_do_no_harm),
        UNDER_EACH_RULE(the_corrected_preconditioner_is_symmetric_and_positive, " leaves=3"),
        TEST(bad_hints_are_refused),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
