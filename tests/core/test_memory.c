/* Running out of memory, limits on size, and memory that must not grow. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support.h"

/* A sanitizer replaces malloc, and reserves terabytes of addresses. */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static double bytes_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    const size_t all = __sanitizer_get_current_allocated_bytes
                           ? __sanitizer_get_current_allocated_bytes()
                           : heap.uordblks + heap.hblkhd;
    return (double)(all - test_arena.total);
}

/* Less than an arena's smallest chunk. */
static const double SLACK_BYTES = 60000;

/* ---- The k-th allocation fails ---- */

typedef struct story {
    nestchol_solver *solver;
    matrix a, halved;
    nestchol_matrix given;
    const int32_t *part;
    double *coordinates, *b, *x;
} story;

enum { VECTORS = 4 };
enum { PARTITION, COORDINATES, DESCRIBE, ANALYSE, FACTOR, SOLVE, APPLY, UPDATE, IN_PLACE, STEPS };

static nestchol_status take_step(story *s, int step)
{
    const char *json;
    switch (step) {
    case PARTITION:
        return nestchol_set_partition(s->solver, s->a.n, s->part);
    case COORDINATES:
        return nestchol_set_coordinates(s->solver, s->a.n / 2, 2, s->coordinates);
    case DESCRIBE:
        return nestchol_describe(s->solver, &s->given, &json);
    case ANALYSE:
        return nestchol_analyse(s->solver, &s->given);
    case FACTOR:
        return nestchol_factor(s->solver);
    case SOLVE:
        return nestchol_solve(s->solver, VECTORS, s->b, NULL, 0.5, s->x);
    case APPLY:
        return nestchol_apply(s->solver, 1, s->b, s->x);
    case UPDATE:
        return update(s->solver, s->halved, NESTCHOL_REFACTOR);
    default:
        memcpy(s->x, s->b, s->a.n * sizeof *s->x);
        return nestchol_solve(s->solver, 1, s->x, NULL, 0.5, s->x);
    }
}

/* Fail each allocation of a step in turn. The same call must then succeed, except that a failed
 * update may have cost the analysis. */
static int64_t sweep_step(story *s, int step)
{
    for (int64_t k = 1;; k++) {
        nc_fail_allocation(k);
        const nestchol_status status = take_step(s, step);
        if (nc_fail_allocation(0) > 0) {
            assert_ok(status);
            return k - 1;
        }
        assert_status(status, NESTCHOL_OUT_OF_MEMORY, "out of memory");
        if (step == UPDATE)
            assert_ok(nestchol_analyse(s->solver, &s->given));
    }
}

static void sweep(const char *options, story s)
{
    s.halved = scaled(s.a, 0.5, NULL);
    s.given = view(s.a);
    s.b = NEW(double, VECTORS *s.a.n);
    s.x = NEW(double, VECTORS *s.a.n);
    for (int c = 0; c < VECTORS; c++)
        memcpy(s.b + c * s.a.n, product_of(s.a, random_vector(s.a.n, c)), s.a.n * sizeof *s.b);
    nestchol_destroy(factored(s.a, "%s", options)); /* libraries set themselves up on first use */
    const double before = bytes_in_use();
    s.solver = solver_with("%s", options);
    int64_t failures = 0;
    for (int step = 0; step < STEPS; step++)
        if (step != DESCRIBE || !strstr(options, "leaves"))
            failures += sweep_step(&s, step);
    assert_at_most(30, failures);
    solution(s.solver, s.halved, s.b);
    nestchol_destroy(s.solver);
    assert_at_most(bytes_in_use() - before, SLACK_BYTES);
}

static void any_allocation_may_fail(void **state)
{
    sweep(*state, (story){.a = grid(9, 1, 1)});
}

static void any_allocation_may_fail_on_a_singular_unassembled_matrix(void **state)
{
    entries list = {0};
    for (int32_t i = 1; i < 80; i++)
        add_edge(&list, 0, i, i);
    add_entry(&list, 1, 2, 0);
    sweep(*state, (story){.a = unassembled(&list, 80)});
}

static void any_allocation_may_fail_with_hints(void **state)
{
    story s = {0};
    s.a = truss(6, 2, &s.coordinates);
    int32_t *part = NEW(int32_t, s.a.n);
    for (int32_t i = 0; i < s.a.n; i++)
        part[i] = 2 * i / s.a.n;
    s.part = part;
    sweep(*state, s);
}

static void creation_may_fail(void **state)
{
    (void)state;
    const double before = bytes_in_use();
    for (int64_t k = 1;; k++) {
        nestchol_solver *solver;
        nc_fail_allocation(k);
        const nestchol_status status = nestchol_create(&solver);
        if (nc_fail_allocation(0) > 0) {
            nestchol_destroy(solver);
            assert_true(status == NESTCHOL_OK && k > 1);
            break;
        }
        assert_status(status, NESTCHOL_OUT_OF_MEMORY, "out of memory");
        assert_null(solver);
    }
    assert_at_most(bytes_in_use() - before, SLACK_BYTES);
}

/* ---- Limits ---- */

static void memory_limit_is_kept(void **state)
{
    const matrix a = poisson(40);
    const double *b = constant(a.n, 1);
    double *x = NEW(double, a.n);
    nestchol_solver *solver = solver_with("%s", (char *)*state);
    double limit = 1000;
    for (nestchol_status status = NESTCHOL_OUT_OF_MEMORY; status != NESTCHOL_OK;) {
        assert_at_most(limit *= 1.5, 1e8);
        assert_ok(nestchol_set_number(solver, "memory-limit", limit));
        if ((status = solve_system(solver, a, b, x)) != NESTCHOL_OK)
            assert_status(status, NESTCHOL_OUT_OF_MEMORY, "limit");
        assert_at_most(nestchol_get_report(solver)->peak_bytes, limit);
    }
    assert_at_most(12.0 * (double)a.start[a.n] / 2, limit);
    assert_at_most(residual_of(a, b, x), 1.001e-8);
    nestchol_destroy(solver);
}

static void sizes_past_the_limit_are_refused_unread(void **state)
{
    (void)state;
    nestchol_solver *solver = solver_with("method=auto");
    nestchol_matrix a = view(identity(1));
    a.n = 3000000000;
    assert_status(nestchol_analyse(solver, &a), NESTCHOL_TOO_LARGE, "3000000000");
    assert_at_most(finish(solver).peak_bytes, 1e6);
}

static void limit_addresses(rlim_t megabytes_more)
{
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_true(file && fgets(pages, sizeof pages, file));
    fclose(file);
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur = strtoul(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + (megabytes_more << 20);
    assert_int_equal(setrlimit(RLIMIT_AS, &limit), 0);
}

/* The libraries beneath need addresses too: for stacks, and for the BLAS's buffers. */
static void solve_under_a_limit_on_addresses(const void *options)
{
    const matrix a = poisson(60);
    const double *b = constant(a.n, 1);
    double *x = NEW(double, a.n);
    nestchol_solver *solver = solver_with("%s", (const char *)options);
    for (rlim_t megabytes = 1;; megabytes *= 2) {
        assert_at_most(megabytes, 65536);
        limit_addresses(megabytes);
        const nestchol_status status = solve_system(solver, a, b, x);
        if (status == NESTCHOL_OK)
            break;
        assert_status(status, NESTCHOL_OUT_OF_MEMORY, "out of memory");
    }
    assert_at_most(residual_of(a, b, x), 1.001e-8);
    nestchol_destroy(solver);
}

static void any_limit_on_addresses_gives_a_status(void **state)
{
    if (__sanitizer_get_current_allocated_bytes)
        skip();
    in_child(solve_under_a_limit_on_addresses, *state);
}

/* ---- Cycles ---- */

enum { WARM_UP = 20 };

static void factor_and_solve_cycles_leave_memory_flat(void **state)
{
    const matrix a = poisson(8);
    double *b = constant(a.n, 1), *x = NEW(double, a.n), before = 0;
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    for (int cycle = -WARM_UP; cycle < 1000; cycle++) {
        before = cycle ? before : bytes_in_use();
        assert_ok(cycle % 2 ? nestchol_factor(solver) : update(solver, a, NESTCHOL_REFACTOR));
        assert_ok(nestchol_solve(solver, 1, b, NULL, 0.5, x));
    }
    assert_at_most(bytes_in_use() - before, SLACK_BYTES);
    nestchol_destroy(solver);
}

static void create_and_destroy_cycles_leave_memory_flat(void **state)
{
    const matrix a = poisson(8);
    double *b = constant(a.n, 1), *x = NEW(double, a.n), before = 0;
    for (int cycle = -WARM_UP; cycle < 200; cycle++) {
        before = cycle ? before : bytes_in_use();
        nestchol_solver *solver = solver_with("%s tol=0.5", (char *)*state);
        assert_ok(solve_system(solver, a, b, x));
        details_of(solver);
        nestchol_destroy(solver);
    }
    assert_at_most(bytes_in_use() - before, SLACK_BYTES);
}

int main(void)
{
    const struct CMUnitTest without_runtime[] = {
        TEST_WITH(any_limit_on_addresses_gives_a_status, "method=exact"),
        UNDER_EACH_RULE(any_limit_on_addresses_gives_a_status, " leaves=2 workers=2"),
    };
    const struct CMUnitTest with_runtime[] = {
        TEST(sizes_past_the_limit_are_refused_unread),
        TEST(creation_may_fail),
        UNDER_EACH_METHOD(any_allocation_may_fail, ""),
        UNDER_EACH_METHOD(any_allocation_may_fail_on_a_singular_unassembled_matrix, ""),
        UNDER_EACH_METHOD(memory_limit_is_kept, ""),
        UNDER_EACH_METHOD(factor_and_solve_cycles_leave_memory_flat, ""),
        TEST_WITH(create_and_destroy_cycles_leave_memory_flat, "method=auto"),
        UNDER_EACH_METHOD(any_allocation_may_fail, " leaves=3"),
        TEST_WITH(any_allocation_may_fail, "method=drop leaves=2 dissection=full record=on"),
        TEST_WITH(any_allocation_may_fail, "method=exact leaves=3 precision=single"),
        TEST_WITH(any_allocation_may_fail, "method=drop leaves=2 dissection=top ordering=rcm"),
        UNDER_EACH_RULE(any_allocation_may_fail_with_hints, " leaves=2"),
        UNDER_EACH_METHOD(memory_limit_is_kept, " leaves=4"),
        TEST_WITH(factor_and_solve_cycles_leave_memory_flat, "method=sample leaves=2 workers=1"),
        TEST_WITH(create_and_destroy_cycles_leave_memory_flat, "method=exact leaves=2 record=on"),
    };
    const int failed = cmocka_run_group_tests(without_runtime, NULL, NULL);
    return failed + cmocka_run_group_tests(with_runtime, hold_runtime, release_runtime);
}
