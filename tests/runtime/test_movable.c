/* Blocks that StarPU moves: between two NUMA nodes of a synthetic machine, and to a disk. A codelet
 * that reached a block without declaring it would find it gone, or out of date. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../core/guest.h"
#include "task/swap_file.h"

enum { BATCH = 5, SIDE = 16, MEGABYTE = 1 << 20 };

static char swap_folder[] = "swap-XXXXXX";

static void use_two_numa_nodes(const char *policy)
{
    setenv("HWLOC_SYNTHETIC", "pack:2 numa:1 core:1 pu:1", true);
    setenv("STARPU_USE_NUMA", "1", true);
    setenv("STARPU_SCHED", policy, true);
}

static void use_swap(const char *megabytes)
{
    assert_non_null(mkdtemp(swap_folder));
    setenv("STARPU_DISK_SWAP", swap_folder, true);
    setenv("STARPU_LIMIT_CPU_MEM", megabytes, true);
}

static void assert_no_file_is_left(void)
{
    assert_int_equal(rmdir(swap_folder), 0);
}

static starpu_ssize_t bytes_on(unsigned node)
{
    return starpu_memory_get_total(node) - starpu_memory_get_available(node);
}

/* ---- The same bits ---- */

typedef struct results {
    double *batch, *applied, *kept, *renewed;
    int64_t cells[SIDE * SIDE];
    starpu_ssize_t moved; /* the bytes on the second memory node, after the first solve */
} results;

/* Every call that runs a task graph, or reads blocks between two. */
static results work(const char *options, matrix a, const double *coordinates)
{
    results r = {NEW(double, BATCH *a.n), .applied = NEW(double, a.n)};
    const double *b = random_vector((int64_t)BATCH * a.n, 1);
    const matrix next = scaled(a, 1, log_uniform_vector(a.n, 0.02, 2));
    nestchol_solver *solver = solver_with("%s leaves=6 workers=2 mapping=dynamic", options);
    assert_ok(nestchol_set_coordinates(solver, a.n / 3, 3, coordinates));
    assert_ok(analyse(solver, a));
    assert_ok(nestchol_factor(solver));
    assert_ok(nestchol_solve(solver, BATCH, b, NULL, 0, r.batch));
    assert_at_most(residual_of(a, b, r.batch), 1e-8);
    r.moved = starpu_memory_nodes_get_count() > 1 ? bytes_on(1) : 0;
    assert_ok(nestchol_apply(solver, 1, b, r.applied));
    assert_ok(nestchol_get_pattern(solver, SIDE, r.cells));
    assert_ok(update(solver, next, NESTCHOL_KEEP_FACTOR));
    r.kept = solution(solver, next, b);
    assert_ok(nestchol_factor(solver));
    r.renewed = solution(solver, next, b);
    nestchol_destroy(solver);
    return r;
}

static void assert_same_results(const results *x, const results *y, int64_t n)
{
    assert_true(x->moved == 0 && y->moved > 0);
    assert_same_bits(BATCH * n, x->batch, y->batch);
    assert_same_bits(n, x->applied, y->applied);
    assert_same_bits(n, x->kept, y->kept);
    assert_same_bits(n, x->renewed, y->renewed);
    assert_memory_equal(x->cells, y->cells, sizeof x->cells);
}

/* The root's front has several strips, and `sample` and `drop` have a coarse correction. */
static void compare_placements(const void *options)
{
    double *coordinates;
    const matrix bars = truss(11, 3, &coordinates);
    entries list = {0};
    add_matrix(&list, bars, 0);
    add_matrix(&list, scaled(identity(bars.n), 0.3, NULL), 0); /* to save iterations */
    const matrix a = assembled(&list, bars.n);
    const results plain = work(options, a, coordinates);
    use_swap("1");
    const results swapped = work(options, a, coordinates);
    assert_same_results(&plain, &swapped, a.n);
    assert_no_file_is_left();
    unsetenv("STARPU_DISK_SWAP");
    unsetenv("STARPU_LIMIT_CPU_MEM");
    for (int k = 0; k < 2; k++) {
        use_two_numa_nodes(k ? "ws" : "dmda");
        const results spread = work(options, a, coordinates);
        assert_same_results(&plain, &spread, a.n);
    }
}

static void moving_blocks_changes_no_bit(void **state)
{
    in_child(compare_placements, *state);
}

/* These read the summands on the calling thread, and analyse again inside a solve. */
static void null_vectors_and_a_stronger_plan_work_on_movable_blocks(void)
{
    use_two_numa_nodes("dmda");
    use_swap("1");
    const matrix singular = free_truss(12, 2, NULL), hard = deceptive(100);
    nestchol_solver *solver = factored(singular, "method=exact leaves=4 mapping=dynamic");
    assert_status(
        nestchol_solve(solver, 1, constant(singular.n, 1), NULL, 0, NEW(double, singular.n)),
        NESTCHOL_INCONSISTENT, "least-squares");
    nestchol_destroy(solver);
    solver = factored(hard, "leaves=4 mapping=dynamic");
    iterations_on(solver, hard);
    assert_true(finish(solver).factorizations > 1);
    assert_no_file_is_left();
}

/* ---- A factor that is larger than memory ---- */

static long peak_resident_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024 * usage.ru_maxrss;
}

static void a_factor_may_be_three_times_the_limit(void)
{
    enum { LIMIT = 48 * MEGABYTE };
    use_swap("48");
    const matrix a = cube(46);
    nestchol_solver *solver =
        solver_at_work("method=exact precision=double workers=2"); /* starts the runtime */
    set_options(solver, "leaves=auto");
    const long before = peak_resident_bytes();
    assert_ok(analyse(solver, a));
    assert_ok(nestchol_factor(solver));
    assert_int_equal(iterations_on(solver, a), 1);
    const nestchol_report report = finish(solver);
    const double stored = report.fill * (double)(report.nnz + report.n) / 2;
    assert_at_most(3.0 * LIMIT, stored * sizeof(double));
    assert_at_most(report.peak_bytes, 1.6 * LIMIT);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    assert_at_most(peak_resident_bytes() - before, 2 * LIMIT);
#endif
    (void)before;
    assert_no_file_is_left();
}

static void what_a_full_disk_cannot_take_stays_in_memory(void)
{
    use_swap("5");
    setenv("STARPU_DISK_SWAP_SIZE", "16", true);
    const matrix a = cube(30);
    nestchol_solver *solver = factored(a, "method=exact");
    assert_int_equal(iterations_on(solver, a), 1);
    assert_true(finish(solver).peak_bytes > 16L * MEGABYTE);
    assert_no_file_is_left();
}

/* The folder's name is relative, and nothing in it has a name. */
static void swapping_outlasts_a_change_of_folder_and_tight_limits(void)
{
    use_swap("1");
    const matrix a = cube(26);
    nestchol_solver *solver = solver_at_work("method=exact");
    assert_no_file_is_left();
    assert_int_equal(chdir("/"), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 1024}), 0);
    set_options(solver, "leaves=32");
    assert_ok(analyse(solver, a));
    assert_ok(nestchol_factor(solver));
    assert_int_equal(iterations_on(solver, a), 1);
    assert_true(bytes_on(1) > 10L * MEGABYTE);
    nestchol_destroy(solver);
}

static void extents_never_overlap_and_are_reused(void)
{
    enum { EXTENTS = 50 };
    nc_swap_file file;
    nc_extent held[EXTENTS] = {0};
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){MEGABYTE, MEGABYTE}), 0);
    assert_ok(nc_open_swap_file(".", &file));
    for (uint64_t k = 0; k < 5000; k++) {
        nc_extent *e = &held[(int)(EXTENTS * nc_uniform(1, k))];
        if (e->bytes > 0)
            nc_release_extent(&file, *e);
        e->bytes = 1 + (int64_t)(1000 * nc_uniform(2, k));
        e->offset = nc_claim_extent(&file, e->bytes);
        assert_true(e->offset >= 0);
        for (const nc_extent *other = held; other < held + EXTENTS; other++)
            assert_true(other == e || other->offset >= e->offset + e->bytes ||
                        e->offset >= other->offset + other->bytes);
    }
    for (int k = 0; k < EXTENTS; k++)
        nc_release_extent(&file, held[k]);
    assert_int_equal(nc_claim_extent(&file, file.length), 0);
    assert_int_equal(nc_claim_extent(&file, MEGABYTE), -1);
    nc_close_swap_file(&file);
}

/* ---- Failures ---- */

static void a_failure_leaves_the_solver_usable(void)
{
    use_two_numa_nodes("ws");
    const matrix a = poisson(40);
    nestchol_solver *solver = factored(a, "method=exact leaves=4");
    const double *b = random_vector(a.n, 1), *x = solution(solver, a, b);
    for (int64_t k = 1, left = 0; left == 0; k += 7) {
        nc_fail_allocation(k);
        const nestchol_status status = nestchol_factor(solver);
        left = nc_fail_allocation(0);
        assert_int_equal(status, left ? NESTCHOL_OK : NESTCHOL_OUT_OF_MEMORY);
    }
    assert_same_bits(a.n, solution(solver, a, b), x);
    nestchol_destroy(solver);
}

/* The copies that StarPU makes count too. */
static void the_memory_limit_holds_for_replicas(void)
{
    use_two_numa_nodes("dmda");
    const matrix a = cube(20);
    nestchol_solver *solver = factored(a, "method=sample leaves=8 mapping=dynamic");
    const double *b = random_vector(a.n, 1);
    solution(solver, a, b);
    assert_ok(nestchol_set_number(solver, "memory-limit", 1e6));
    assert_status(nestchol_solve(solver, 1, b, NULL, 0, NEW(double, a.n)), NESTCHOL_OUT_OF_MEMORY,
                  "limit");
    nestchol_destroy(solver);
}

static void bad_settings_for_swapping_are_refused(void)
{
    nestchol_solver *solver = solver_with("workers=2");
    setenv("STARPU_DISK_SWAP", "/dev/null", true);
    assert_status(analyse(solver, identity(3)), NESTCHOL_WRITE_FAILED, "STARPU_DISK_SWAP names");
    use_swap("500M");
    assert_refused(analyse(solver, identity(3)), "STARPU_LIMIT_CPU_MEM");
    setenv("STARPU_LIMIT_CPU_MEM", "500", true);
    setenv("STARPU_DISK_SWAP_SIZE", "1", true);
    assert_status(analyse(solver, identity(3)), NESTCHOL_WRITE_FAILED, "needs 16 MB");
    nestchol_destroy(solver);
    assert_no_file_is_left();
}

static void analyse_again_in_child(const void *context)
{
    nestchol_solver *solver = (nestchol_solver *)context;
    const matrix a = poisson(15);
    double *x = constant(a.n, 1);
    assert_status(nestchol_solve(solver, 1, x, NULL, 0, x), NESTCHOL_RUNTIME_FAILED, "forked");
    assert_status(nestchol_factor(solver), NESTCHOL_RUNTIME_FAILED, "forked");
    assert_ok(solve_system(solver, a, constant(a.n, 1), x));
    assert_at_most(residual_of(a, constant(a.n, 1), x), 1e-8);
    _exit(EXIT_SUCCESS); /* without the leak checker, since the parent's handles are dropped */
}

static void a_forked_child_must_analyse_again(void)
{
    use_swap("1");
    nestchol_solver *solver = solver_at_work("");
    in_child(analyse_again_in_child, solver);
    iterations_on(solver, poisson(15));
    nestchol_destroy(solver);
    assert_no_file_is_left();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNDER_EACH_METHOD(moving_blocks_changes_no_bit, ""),
        TEST_WITH(moving_blocks_changes_no_bit, "method=diagonal"),
        ALONE(null_vectors_and_a_stronger_plan_work_on_movable_blocks),
        ALONE(a_factor_may_be_three_times_the_limit),
        ALONE(what_a_full_disk_cannot_take_stays_in_memory),
        ALONE(swapping_outlasts_a_change_of_folder_and_tight_limits),
        ALONE(extents_never_overlap_and_are_reused),
        ALONE(a_failure_leaves_the_solver_usable),
        ALONE(the_memory_limit_holds_for_replicas),
        ALONE(bad_settings_for_swapping_are_refused),
        ALONE(a_forked_child_must_analyse_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
