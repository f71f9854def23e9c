/* Counts and offsets past 2^31 and 2^32. The long arrays are mapped, and hardly touched. */
#include <sys/mman.h>

#include "base/blas.h"
#include "factor/dense.h"
#include "factor/factor.h"
#include "sparse/survey.h"
#include "support.h"

static const int64_t LIMITS[] = {INT64_C(1) << 31, INT64_C(1) << 32};

/* Zeros that take memory only where they are written. */
static void *map_zeros(int64_t count, size_t size)
{
    void *array = mmap(NULL, (size_t)count * size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (array == MAP_FAILED)
        skip(); /* the address space is limited */
    return array;
}

static void unmap(void *array, int64_t count, size_t size)
{
    assert_int_equal(munmap(array, (size_t)count * size), 0);
}

static void the_square_of_n_may_pass_32_bits(void **state)
{
    const matrix a = tridiagonal(66000);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_at_most(iterations_on(solver, a), 100);
    nestchol_destroy(solver);
}

/* Cut to 32 bits, each of these would describe the identity. */
static void wide_integers_are_not_cut(void **state)
{
    (void)state;
    const int64_t wrap = LIMITS[1], plain[] = {0, 1, 2};
    const double ones[] = {1, 1};
    nestchol_solver *solver = solver_with("method=exact");
    nestchol_matrix a = {2, plain, plain, ones, .offset_bits = 64, .index_bits = 64};
    assert_ok(nestchol_analyse(solver, &a));
    a.indices = (int64_t[]){0, wrap + 1};
    assert_refused(nestchol_analyse(solver, &a), "column index 4294967297");
    a.indices = plain;
    a.offsets = (int64_t[]){0, wrap + 1, 2};
    assert_refused(nestchol_analyse(solver, &a), "4294967297");
    a.offsets = plain;
    a.n = wrap + 2;
    assert_status(nestchol_analyse(solver, &a), NESTCHOL_TOO_LARGE, "4294967298");
    nestchol_destroy(solver);
}

/* The last rows of a huge matrix: their entries lie on both sides of the limit. */
static void stored_entries_may_lie_past_32_bits(void **state)
{
    (void)state;
    const matrix a = grid(6, 1, 2);
    const int64_t count = a.start[a.n];
    for (int k = 0; k < COUNT(LIMITS); k++) {
        const int64_t first = LIMITS[k] - count / 2;
        int64_t *start = NEW(int64_t, a.n + 1);
        int32_t *index = map_zeros(first + count, sizeof *index);
        double *value = map_zeros(first + count, sizeof *value);
        for (int32_t i = 0; i <= a.n; i++)
            start[i] = first + a.start[i];
        memcpy(index + first, a.index, (size_t)count * sizeof *index);
        memcpy(value + first, a.value, (size_t)count * sizeof *value);

        const nc_csr near = {a.n, a.start, a.index, a.value}, far = {a.n, start, index, value};
        for (int32_t p = 0; p < a.n * a.n; p++)
            assert_true(nc_csr_at(&far, p / a.n, p % a.n) == nc_csr_at(&near, p / a.n, p % a.n));
        nc_survey expected, found;
        assert_ok(nc_survey_matrix(&nc_serial, &near, &expected));
        assert_ok(nc_survey_matrix(&nc_serial, &far, &found));
        assert_int_equal(found.lower, (count - a.n) / 2);
        assert_int_equal(found.pattern, expected.pattern);
        assert_true(found.least_diagonal == expected.least_diagonal && found.value_skew == 0);
        unmap(index, first + count, sizeof *index);
        unmap(value, first + count, sizeof *value);
    }
}

/* The one NaN is in the last vector, which starts at entry 2^32. */
static void right_hand_sides_may_pass_32_bits_together(void **state)
{
    (void)state;
    enum { N = 1 << 16, VECTORS = N + 1 };
    const int64_t length = (int64_t)N * VECTORS;
    double *b = map_zeros(length, sizeof *b), *x = map_zeros(length, sizeof *x);
    madvise(b, (size_t)length * sizeof *b, MADV_HUGEPAGE); /* for fewer page faults */
    b[length - 1] = NAN;
    nestchol_solver *solver = factored(identity(N), "method=drop leaves=1");
    assert_refused(nestchol_solve(solver, VECTORS, b, NULL, 0, x),
                   "entry 65535 of right-hand side 65536");
    nestchol_destroy(solver);
    unmap(b, length, sizeof *b);
    unmap(x, length, sizeof *x);
}

/* The last columns of a huge front, whose offsets pass 32 bits. */
static void a_front_may_pass_32_bits(void **state)
{
    (void)state;
    enum { SIDE = 70000, N = 40 };
    int32_t place[N];
    double *term = dense(random_spd(N, 1, 1)),
           *front = map_zeros((int64_t)SIDE * SIDE, sizeof *front);
    for (int32_t k = 0; k < N; k++)
        place[k] = SIDE - N + k;
    const nc_dense_kernels *kernels = nc_dense_kernels_for(nc_best_isa(), NC_DOUBLE);
    kernels->extend_add((nc_panel){N, N, .value = term}, place, 0,
                        (nc_panel){SIDE, SIDE, .value = front});
    double *corner = front + (int64_t)place[0] * SIDE + place[0];
    for (int64_t j = 0; j < N; j++)
        assert_same_bits(N - j, corner + j * SIDE + j, term + j * N + j);
    unmap(front, (int64_t)SIDE * SIDE, sizeof *front);
}

static void a_factor_may_count_past_32_bits(void **state)
{
    (void)state;
    enum { SIDE = 100000 };
    nc_factor_facts facts = {0};
    nc_panels panels = {.precision = NC_DOUBLE};
    nc_count_panel(&panels, SIDE, SIDE);
    nc_add_level(&facts, (nc_level){SIDE, SIDE, nc_trapezoid_entries(SIDE, SIDE), 1});
    assert_int_equal(nc_factor_entries(&facts), INT64_C(5000050000));
    assert_int_equal(nc_panels_bytes(&panels), INT64_C(80000400000));
}

/* A pivot's place times the grid's side passes 2^32. */
static void a_fine_pattern_of_many_unknowns_is_even(void **state)
{
    (void)state;
    enum { SIDE = 4096, EACH = 300 };
    int64_t *cells = NEW(int64_t, SIDE * SIDE);
    nestchol_solver *solver = factored(identity(SIDE * EACH), "method=drop leaves=1");
    assert_ok(nestchol_get_pattern(solver, SIDE, cells));
    for (int64_t k = 0; k < SIDE; k++)
        assert_int_equal(cells[k * SIDE + k], EACH);
    nestchol_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNDER_EACH_METHOD(the_square_of_n_may_pass_32_bits, ""),
        UNDER_EACH_METHOD(the_square_of_n_may_pass_32_bits, " leaves=4"),
        TEST(wide_integers_are_not_cut),
        TEST(stored_entries_may_lie_past_32_bits),
        TEST(right_hand_sides_may_pass_32_bits_together),
        TEST(a_front_may_pass_32_bits),
        TEST(a_factor_may_count_past_32_bits),
        TEST(a_fine_pattern_of_many_unknowns_is_even),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
