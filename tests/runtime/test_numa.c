/* Placement on a synthetic machine of two NUMA nodes with eight cores each. No page can really
 * move there, so the linker hands the library's requests to this file instead. */
#include <hwloc.h>
#include <pthread.h>
#include <starpu.h>
#include <stdlib.h>

#include "../core/node_blocks.h"
#include "recorded.h"

enum { CORES = 16, MOST_MOVES = 4096, WORKERS = STARPU_MAXCPUS < CORES ? STARPU_MAXCPUS : CORES };

static struct {
    pthread_mutex_t lock;
    int count, releases;
    const void *array[MOST_MOVES];
    int numa_node[MOST_MOVES];
} moves = {.lock = PTHREAD_MUTEX_INITIALIZER};

__typeof__(hwloc_set_area_membind) __wrap_hwloc_set_area_membind;

int __wrap_hwloc_set_area_membind(hwloc_topology_t topology, const void *array, size_t bytes,
                                  hwloc_const_bitmap_t set, hwloc_membind_policy_t policy,
                                  int flags)
{
    (void)topology;
    (void)bytes;
    pthread_mutex_lock(&moves.lock);
    moves.releases += policy == HWLOC_MEMBIND_DEFAULT;
    if (flags == (HWLOC_MEMBIND_MIGRATE | HWLOC_MEMBIND_BYNODESET) &&
        hwloc_bitmap_weight(set) == 1 && moves.count < MOST_MOVES) {
        moves.array[moves.count] = array;
        moves.numa_node[moves.count++] = hwloc_bitmap_first(set);
    }
    pthread_mutex_unlock(&moves.lock);
    return 0;
}

static int destination_of(const void *array)
{
    for (int k = 0; k < moves.count; k++)
        if (moves.array[k] == array)
            return moves.numa_node[k];
    return -1;
}

/* Two workers lie on different NUMA nodes. */
static int use_two_numa_nodes(void **state)
{
    (void)state;
    moves.count = moves.releases = 0;
    setenv("STARPU_WORKERS_CPUID", "0 8", true);
    return setenv("HWLOC_SYNTHETIC", "pack:2 numa:1 core:8 pu:1", true);
}

static void every_core_works_or_is_reported_unused(void **state)
{
    (void)state;
    unsetenv("STARPU_WORKERS_CPUID");
    run r = SOLVE(60, "method", "exact", "leaves", "32");
    assert_int_equal(integer_of(r.report, "workers"), WORKERS);
    assert_int_equal(integer_of(r.report, "unused_cores"), CORES - WORKERS);
    const json_t *row;
    for (size_t k = 0; (row = json_array_get(json_object_get(r.report, "worker_table"), k)); k++)
        assert_int_equal(integer_of(row, "numa_node"),
                         WORKERS < CORES ? -1 : integer_of(row, "worker") / 8);
    free_run(&r);
}

static void cores_that_were_not_asked_for_are_not_reported(void **state)
{
    (void)state;
    run r = SOLVE(20, "workers", "2");
    assert_int_equal(integer_of(r.report, "unused_cores"), 0);
    free_run(&r);
}

static bool lies_in(const nc_arena *arena, const void *array)
{
    const uintptr_t top = (uintptr_t)arena->top;
    return (uintptr_t)array >= top && (uintptr_t)array < top + arena->used;
}

static void summands_move_to_their_owners_numa_node_once(void **state)
{
    (void)state;
    setenv("STARPU_SCHED", "dmda", true); /* it deals the leaves out, however slow a worker is */
    run r = SOLVE(200, "method", "sample", "leaves", "8", "workers", "2");
    unsetenv("STARPU_SCHED");
    const nc_tree_data *data = &r.solver->data;
    int leaves_on[2] = {0};
    for (int32_t t = 0; t < data->tree.count; t++) {
        const int home = data->facts[t].worker;
        if (!nc_is_leaf(&data->tree.node[t]))
            continue;
        assert_int_equal(destination_of(node_of(r.solver, t)->summand.block.bytes), home);
        assert_int_equal(destination_of(node_of(r.solver, t)->factor.block.bytes), home);
        leaves_on[home]++;
    }
    assert_true(leaves_on[0] > 0 && leaves_on[1] > 0);
    assert_int_equal(moves.releases, moves.count);

    moves.count = 0;
    assert_int_equal(nestchol_solve(r.solver, 1, r.x, NULL, 1e-2, r.x), NESTCHOL_OK);
    assert_int_equal(moves.count, 0);
    free_run(&r);
}

/* The factor is small enough for each worker's arena to be one chunk. */
static void a_factor_comes_from_its_makers_arena(void **state)
{
    (void)state;
    run r = SOLVE(12, "method", "drop", "leaves", "4", "workers", "2");
    const nc_tree_data *data = &r.solver->data;
    const json_t *task;
    int factored = 0;
    for (size_t k = 0; (task = json_array_get(r.tasks, k)); k++) {
        if (!has_text(task, "name", "factor"))
            continue;
        assert_true(
            lies_in(&data->store[NC_FACTORS].arena[integer_of(task, "worker")],
                    node_of(r.solver, (int32_t)integer_of(task, "node"))->factor.block.bytes));
        factored++;
    }
    assert_int_equal(factored, data->tree.count);
    free_run(&r);
}

static void a_dense_front_moves_to_its_owners_numa_node(void **state)
{
    (void)state;
    run r = SOLVE(100, "method", "exact", "leaves", "4", "workers", "2");
    const nc_node_data *root = node_of(r.solver, r.solver->data.tree.count - 1);
    assert_int_equal(destination_of(root->strips.data[0].block.bytes), root->facts->worker);
    free_run(&r);
}

static void nothing_moves_without_an_owner(void **state)
{
    (void)state;
    run r = SOLVE(100, "method", "exact", "leaves", "2", "workers", "2", "mapping", "dynamic");
    assert_int_equal(moves.count, 0);
    free_run(&r);
}

static void nothing_moves_to_a_worker_that_is_not_pinned(void **state)
{
    (void)state;
    unsetenv("STARPU_WORKERS_CPUID");
    run r = SOLVE(100, "method", "exact", "leaves", "2", "workers", "2");
    assert_int_equal(moves.count, 0);
    free_run(&r);
}

/* With one node there is no pair between which StarPU 1.4 could time a copy as it starts. */
static void starpu_sees_all_cores_and_one_numa_node(void **state)
{
    (void)state;
    run r = SOLVE(100, "method", "exact", "leaves", "2", "workers", "2");
    assert_int_equal(hwloc_get_nbobjs_by_type(starpu_get_hwloc_topology(), HWLOC_OBJ_CORE), CORES);
    assert_int_equal(hwloc_get_nbobjs_by_type(starpu_get_hwloc_topology(), HWLOC_OBJ_NUMANODE), 1);
    assert_true(moves.count > 0);
    free_run(&r);
}

static void nothing_moves_on_one_numa_node(void **state)
{
    (void)state;
    setenv("HWLOC_SYNTHETIC", "pack:1 numa:1 core:16 pu:1", true);
    run r = SOLVE(100, "method", "exact", "leaves", "2", "workers", "2");
    assert_int_equal(moves.count, 0);
    free_run(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(every_core_works_or_is_reported_unused, use_two_numa_nodes),
        cmocka_unit_test_setup(cores_that_were_not_asked_for_are_not_reported, use_two_numa_nodes),
        cmocka_unit_test_setup(summands_move_to_their_owners_numa_node_once, use_two_numa_nodes),
        cmocka_unit_test_setup(a_factor_comes_from_its_makers_arena, use_two_numa_nodes),
        cmocka_unit_test_setup(a_dense_front_moves_to_its_owners_numa_node, use_two_numa_nodes),
        cmocka_unit_test_setup(nothing_moves_without_an_owner, use_two_numa_nodes),
        cmocka_unit_test_setup(nothing_moves_to_a_worker_that_is_not_pinned, use_two_numa_nodes),
        cmocka_unit_test_setup(starpu_sees_all_cores_and_one_numa_node, use_two_numa_nodes),
        cmocka_unit_test_setup(nothing_moves_on_one_numa_node, use_two_numa_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
