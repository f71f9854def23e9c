/* Parts that the API does not show: the arena, the slices, and the estimate of |L^-1|. */
#include "factor/drop/drop.h"
#include "factor/sample/sample.h"
#include "support.h"

/* A without its diagonal, which goes beside it. */
static nc_rows rows_of(matrix a)
{
    nc_rows rows;
    assert_ok(nc_rows_create(a.n, a.start[a.n], &test_arena, &rows));
    int64_t q = 0;
    for (int32_t i = 0; i < a.n; rows.start[++i] = q) {
        rows.diagonal[i] = *entry_of(a, i, i);
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
            if (a.index[p] != i) {
                rows.index[q] = a.index[p];
                rows.value[q++] = a.value[p];
            }
    }
    return rows;
}

/* ---- The arena ---- */

static void an_arena_reuses_what_was_rewound(void **state)
{
    (void)state;
    nc_ledger ledger = {0};
    nc_arena arena = {.ledger = &ledger};
    const char *first = NC_NEW(&arena, char, 1);
    const nc_mark mark = nc_arena_mark(&arena);
    const char *large = NC_NEW(&arena, char, 1000000);
    assert_true((uintptr_t)first % 64 == 0 && (uintptr_t)large % 64 == 0);
    const int64_t held = ledger.held;
    assert_in_range(held, 1000000, 1001000);
    nc_arena_rewind(&arena, mark);
    assert_ptr_equal(NC_NEW(&arena, char, 1000000), large);
    nc_arena_free(&arena);
    assert_true(ledger.held == 0 && ledger.peak == held);
}

static void an_arena_refuses_counts_that_overflow(void **state)
{
    (void)state;
    nc_arena arena = {0};
    assert_null(NC_NEW(&arena, double, -1));
    assert_null(NC_NEW(&arena, double, INT64_MAX / 4 + 2));
    assert_true(arena.failed && arena.total == 0);
}

/* ---- Slices ---- */

static void arrange(void *view, nc_layout *layout)
{
    nc_arrange_sell(view, layout);
}

static void assert_round_trip(matrix a, bool wide_index, bool wide_value)
{
    const nc_rows rows = rows_of(a);
    nc_packing packing;
    nc_rows back;
    nc_block block = {0};
    assert_ok(nc_plan_rows(&rows, 1, NULL, &test_arena, &packing));
    nc_sell slices = packing.sizes;
    assert_ok(nc_block_create(&block, arrange, &slices, sizeof slices));
    nc_pack(&packing, &slices);

    /* A block holds no pointer, so a copy of its bytes serves once it is gone. */
    const int64_t size = (int64_t)block.size;
    const nc_block copy = {NC_COPY(&test_arena, char, size, block.bytes, size), .size = block.size};
    memset(block.bytes, 0xff, block.size);
    nc_block_free(&block);
    nc_block_open(&copy, arrange, &slices, sizeof slices);

    assert_true(slices.wide_index == wide_index && (slices.precision == NC_DOUBLE) == wide_value);
    assert_at_most(slices.total_steps * NC_LANES, 2 * rows.start[a.n] + NC_LANES * a.n);
    assert_ok(nc_unpack_rows(&slices, a.n, &test_arena, &back));
    assert_memory_equal(back.start, rows.start, (a.n + 1) * sizeof *rows.start);
    assert_memory_equal(back.index, rows.index, rows.start[a.n] * sizeof *rows.index);
    assert_same_bits(rows.start[a.n], back.value, rows.value);
    assert_same_bits(a.n, back.diagonal, rows.diagonal);
}

static void slices_unpack_to_the_same_bits(void **state)
{
    (void)state;
    assert_round_trip(identity(0), false, false);
    assert_round_trip(identity(9), false, false);
    assert_round_trip(poisson(17), false, false);
    assert_round_trip(random_spd(1000, 1, 1), false, true);
    assert_round_trip(tridiagonal(70000), true, false);
    assert_round_trip(scaled(tridiagonal(65530), 0.1, NULL), true, true);
}

static void long_rows_and_stored_zeros_survive_packing(void **state)
{
    (void)state;
    enum { N = 700 };
    entries list = {0};
    for (int32_t i = 1; i < N; i++)
        add_edge(&list, i, i % 5 ? 0 : i / 5, i % 3);
    assert_round_trip(assembled(&list, N), false, false);
}

/* ---- The estimator ---- */

/* Run one level on A, and give the true 1-norm of each row of L^-1, as it stood when that row was
 * offered. `taken` tells which rows became pivots. */
static double *inverse_row_norms(const nc_eliminator *rule, nc_rows front, double kappa,
                                 bool *taken)
{
    const int32_t n = front.n;
    const nc_recipe recipe = {.kappa = kappa, .drop_tol = 5e-4, .precise = true};
    nc_elimination e = {&recipe, &test_arena, front, .own = n, .ordered = true, .candidates = n};
    e.candidate = NEW(int32_t, n);
    e.pivot = NEW(int32_t, n);
    for (int32_t i = 0; i < n; i++)
        e.candidate[i] = i;
    assert_ok(nc_rows_create(n, e.capacity = n, &test_arena, &e.columns));
    e.columns.n = 0;
    assert_ok(rule->start(&e));
    assert_ok(rule->level(&e, kappa));
    assert_in_range(e.candidates, 1, n / 2);

    double *inverse = dense(identity(n)), *norm = NEW(double, n);
    for (int32_t c = 0; c < e.columns.n; c++) {
        const int32_t k = e.pivot[c];
        taken[k] = true;
        for (int64_t p = e.columns.start[c]; p < e.columns.start[c + 1]; p++)
            for (int32_t j = 0, i = e.columns.index[p]; i > k && j < n; j++)
                inverse[i * n + j] += e.columns.value[p] * inverse[k * n + j];
    }
    for (int32_t p = 0; p < n * n; p++)
        norm[p / n] += fabs(inverse[p]);
    return norm;
}

/* A pivot is rejected only if its row's norm is over kappa, and none that is taken has a norm over
 * `slack` times kappa. */
static void assert_bounds_inverse(const nc_eliminator *rule, nc_rows front, double kappa,
                                  double slack)
{
    bool *taken = NEW(bool, front.n);
    const double *norm = inverse_row_norms(rule, front, kappa, taken);
    for (int32_t i = 0; i < front.n; i++)
        if (taken[i])
            assert_at_most(norm[i], slack * kappa);
        else
            assert_at_most(kappa, 1.00001 * norm[i]);
}

static nc_rows with_unit_diagonal(matrix a)
{
    double *d = NEW(double, a.n);
    for (int32_t i = 0; i < a.n; i++)
        d[i] = 1 / sqrt(*entry_of(a, i, i));
    return rows_of(scaled(a, 1, d));
}

static void the_estimate_is_exact_on_m_matrices(void **state)
{
    (void)state;
    const matrix a = grid(14, 1, 1);
    for (int kappa = 3; kappa <= 5; kappa++) {
        assert_bounds_inverse(&nc_crout, with_unit_diagonal(a), kappa, 1.00001);
        nc_rows graph = rows_of(a);
        graph.diagonal = product_of(a, constant(a.n, 1));
        for (int32_t i = 0; i < a.n; i++)
            graph.diagonal[i] = fmax(graph.diagonal[i], 0);
        assert_bounds_inverse(&nc_sampler_portable, graph, kappa, 1.00001);
    }
}

static void the_estimate_is_a_close_lower_bound_under_mixed_signs(void **state)
{
    (void)state;
    for (int seed = 0; seed < 10; seed++)
        assert_bounds_inverse(&nc_crout, with_unit_diagonal(random_spd(120, 0.05, seed)), 3, 5);
    assert_bounds_inverse(&nc_crout, with_unit_diagonal(truss(9, 2, NULL)), 3, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_arena_reuses_what_was_rewound),
        TEST(an_arena_refuses_counts_that_overflow),
        TEST(slices_unpack_to_the_same_bits),
        TEST(long_rows_and_stored_zeros_survive_packing),
        TEST(the_estimate_is_exact_on_m_matrices),
        TEST(the_estimate_is_a_close_lower_bound_under_mixed_signs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
