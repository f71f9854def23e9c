/* The count of workers and their processors, on machines that hwloc makes up. */
#include <stdio.h>

#include "../core/support.h"
#include "runtime/placement.h"

/* Four cores. As on Linux, processors p and p + 4 share one. */
#define SMT "pack:1 core:4 pu:2(indexes=0,4,1,5,2,6,3,7)"
/* Four cores, of which a mask of 0-4,6 leaves two with two processors and two with one. */
#define PAIRS "pack:1 core:4 pu:2"
#define SIXTEEN "pack:2 numa:1 core:8 pu:1"

typedef struct machine {
    hwloc_topology_t topology;
    hwloc_cpuset_t mask;
} machine;

static machine make_machine(const char *shape, const char *mask)
{
    machine m = {.mask = hwloc_bitmap_alloc()};
    assert_int_equal(hwloc_topology_init(&m.topology), 0);
    assert_int_equal(hwloc_topology_set_synthetic(m.topology, shape), 0);
    assert_int_equal(hwloc_topology_load(m.topology), 0);
    assert_int_equal(hwloc_bitmap_list_sscanf(m.mask, mask), 0);
    return m;
}

static void free_machine(machine m)
{
    hwloc_bitmap_free(m.mask);
    hwloc_topology_destroy(m.topology);
}

static nc_worker_layout layout_on(const char *shape, const char *mask, nc_worker_settings settings)
{
    const machine m = make_machine(shape, mask);
    settings.limit = settings.limit ? settings.limit : NC_MOST_WORKERS;
    const nc_worker_layout layout = nc_place_workers(m.topology, m.mask, settings);
    free_machine(m);
    return layout;
}

static void the_first_setting_that_is_given_sets_the_count(void **state)
{
    (void)state;
    static const struct {
        const char *mask;
        nc_worker_settings settings;
        nc_worker_count expected;
        int unused_cores;
    } cases[] = {
        {"0-15", {0}, {16, "affinity"}, 0},
        {"3,9-10", {0}, {3, "affinity"}, 0},
        {"0-15", {.workers = 2, .starpu_ncpu = 3, .omp_num_threads = 4}, {2, "workers"}, 0},
        {"0-15", {.starpu_ncpu = 5, .omp_num_threads = 4, .quota = 1}, {5, "STARPU_NCPU"}, 0},
        {"0-1", {.omp_num_threads = 4, .quota = 1}, {4, "OMP_NUM_THREADS"}, 0},
        {"0-15", {.quota = 6}, {6, "quota"}, 0},
        {"0-3", {.quota = 4}, {4, "affinity"}, 0},
        {"0-7", {.quota = 7, .ranks = 2}, {3, "quota"}, 0},
        {"0-3", {.quota = 2, .ranks = 4}, {1, "quota"}, 0},
        {"0-15", {.reserved = 2}, {14, "affinity"}, 0},
        {"0-1", {.reserved = 2}, {1, "affinity"}, 0},
        {"0-15", {.limit = 4}, {4, "starpu_limit"}, 12},
        {"0-15", {.quota = 6, .limit = 4}, {4, "starpu_limit"}, 2},
        {"0-1", {.workers = 9, .limit = 4}, {4, "starpu_limit"}, 0},
        {"0-15", {.starpu_ncpu = 999, .limit = 1024}, {NC_MOST_WORKERS, "starpu_limit"}, 0},
    };
    for (int k = 0; k < COUNT(cases); k++) {
        const nc_worker_layout layout = layout_on(SIXTEEN, cases[k].mask, cases[k].settings);
        assert_int_equal(layout.workers.count, cases[k].expected.count);
        assert_string_equal(layout.workers.set_by, cases[k].expected.set_by);
        assert_int_equal(layout.unused_cores, cases[k].unused_cores);
    }
}

static void only_workers_that_fill_the_mask_are_pinned(void **state)
{
    (void)state;
    static const struct {
        const char *shape, *mask;
        int workers;
        const char *processors; /* NULL if they are not pinned */
    } cases[] = {
        {SMT, "0-7", 0, "0 1 2 3 "},
        {SMT, "0-7", 8, "0 1 2 3 4 5 6 7 "},
        {SMT, "0-7", 1, NULL},
        {SMT, "0-7", 3, NULL},
        {SMT, "0-7", 6, NULL},
        {SMT, "0-7", 9, NULL},
        {SMT, "1,5", 0, "1 "},
        {SMT, "3-4,6", 0, "4 6 3 "},
        {PAIRS, "0-4,6", 0, "0 2 4 6 "},
        {PAIRS, "0-4,6", 6, "0 2 4 6 1 3 "},
        {PAIRS, "0,2-5", 0, "0 2 4 "},
        {SIXTEEN, "7-8", 2, "7 8 "},
        {"pack:1 pu:3", "0-2", 0, "0 1 2 "}, /* a system that reports no cores */
    };
    for (int k = 0; k < COUNT(cases); k++) {
        const nc_worker_layout layout = layout_on(
            cases[k].shape, cases[k].mask, (nc_worker_settings){.workers = cases[k].workers});
        char list[64] = "";
        for (int w = 0; w < layout.workers.count; w++)
            snprintf(list + strlen(list), sizeof list - strlen(list), "%d ", layout.processor[w]);
        assert_int_equal(layout.pinned, cases[k].processors != NULL);
        if (cases[k].processors)
            assert_string_equal(list, cases[k].processors);
    }
}

static void ranks_share_whole_cores(void **state)
{
    (void)state;
    static const struct {
        const char *shape, *mask;
        int place, count;
        const char *share;
    } cases[] = {
        {SMT, "0-7", 0, 2, "0-1,4-5"}, {SMT, "0-7", 1, 2, "2-3,6-7"}, {SMT, "0-7", 2, 3, "2-3,6-7"},
        {SMT, "1-2,5", 0, 2, "1,5"},   {SMT, "0-1", 1, 4, "0"},       {SMT, "0-1", 2, 4, "1"},
        {PAIRS, "0-4,6", 1, 2, "4,6"},
    };
    for (int k = 0; k < COUNT(cases); k++) {
        const machine m = make_machine(cases[k].shape, cases[k].mask);
        char share[64];
        nc_share_cores(m.topology, m.mask, cases[k].place, cases[k].count);
        hwloc_bitmap_list_snprintf(share, sizeof share, m.mask);
        assert_string_equal(share, cases[k].share);
        free_machine(m);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_setting_that_is_given_sets_the_count),
        cmocka_unit_test(only_workers_that_fill_the_mask_are_pinned),
        cmocka_unit_test(ranks_share_whole_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
