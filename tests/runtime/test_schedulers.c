/* StarPU's policies and the two mappings, as the record of a run shows them. */
#include <stdlib.h>
#include <string.h>

#include "recorded.h"

enum { SIDE = 60, N = SIDE * SIDE };

static const char *const POLICIES[] = {"eager", "dmda", "ws", "lws", "prio", "dmdas"};
enum { POLICY_COUNT = sizeof POLICIES / sizeof *POLICIES };

static void assert_dependencies_kept(const run *r)
{
    size_t edges = 0;
    const json_t *task, *earlier;
    for (size_t k = 0; (task = json_array_get(r->tasks, k)); k++)
        for (size_t j = 0; (earlier = json_array_get(json_object_get(task, "after"), j)); j++) {
            const size_t index = (size_t)json_integer_value(earlier);
            assert_true(index < k);
            assert_true(real_of(json_array_get(r->tasks, index), "end") <= real_of(task, "start"));
            edges++;
        }
    assert_true(edges >= json_array_size(r->nodes));
}

static void every_policy_and_mapping_gives_the_same_bits(void **state)
{
    const char *method = *state;
    static double first[N];
    for (int k = 0; k < 2 * POLICY_COUNT; k++) {
        const char *policy = POLICIES[k / 2], *mapping = k % 2 ? "dynamic" : "static";
        setenv("STARPU_SCHED", policy, true);
        run r = SOLVE(SIDE, "method", method, "leaves", "8", "mapping", mapping, "workers",
                      k == 0 ? "1" : "2");
        assert_true(has_text(r.report, "scheduler", policy));
        assert_true(has_text(r.report, "mapping", mapping));
        assert_dependencies_kept(&r);
        if (k == 0)
            memcpy(first, r.x, sizeof first);
        assert_memory_equal(first, r.x, sizeof first);
        free_run(&r);
    }
}

static void the_report_names_the_policy_that_stands_in_for_an_unknown_one(void **state)
{
    (void)state;
    setenv("STARPU_SCHED", "no-such-policy", true);
    run r = SOLVE(SIDE, "leaves", "2");
    assert_true(has_text(r.report, "scheduler", "lws"));
    free_run(&r);
}

/* Whether in the first iteration's forward sweep an inner node ran ahead of some leaf. With one
 * worker nothing races: it submits the whole iteration, and then takes what the policy hands it. */
static bool inner_nodes_overtake(const char *policy)
{
    setenv("STARPU_SCHED", policy, true);
    run r = SOLVE(SIDE, "method", "drop", "leaves", "8", "mapping", "dynamic", "workers", "1");
    double first_inner = 1e9, last_leaf = 0;
    const json_t *task;
    for (size_t k = 0; (task = json_array_get(r.tasks, k)); k++) {
        if (!has_text(task, "name", "forward") || integer_of(task, "iteration") != 1)
            continue;
        const double start = real_of(task, "start");
        if (on_leaf(&r, task))
            last_leaf = start > last_leaf ? start : last_leaf;
        else
            first_inner = start < first_inner ? start : first_inner;
    }
    free_run(&r);
    return first_inner < last_leaf;
}

static void only_some_policies_follow_priorities(void **state)
{
    (void)state;
    assert_false(inner_nodes_overtake("eager"));
    assert_false(inner_nodes_overtake("dmda"));
    assert_true(inner_nodes_overtake("prio"));
    assert_true(inner_nodes_overtake("dmdas"));
}

/* How many of PCG's tasks ran off their node's owner. Each must be an inner backward step. */
static int count_strays(const run *r)
{
    int strays = 0;
    size_t handed_over = 0;
    const json_t *task;
    for (size_t k = 0; (task = json_array_get(r->tasks, k)); k++) {
        const json_t *node = json_array_get(r->nodes, (size_t)integer_of(task, "node"));
        if (node && has_text(task, "name", "factor") &&
            integer_of(task, "worker") != integer_of(node, "worker")) {
            assert_true(on_leaf(r, task)); /* handed over to even out the load */
            handed_over++;
        }
        if (!node || !has_text(task, "phase", "solve"))
            continue;
        assert_int_equal(integer_of(task, "mapped"), integer_of(node, "worker"));
        if (integer_of(task, "worker") != integer_of(task, "mapped")) {
            assert_true(has_text(task, "name", "backward") && !on_leaf(r, task));
            strays++;
        }
    }
    assert_true(3 * handed_over < json_array_size(r->nodes));
    return strays;
}

static void static_tasks_run_on_the_worker_that_factored_their_node(void **state)
{
    (void)state;
    for (int k = 0; k < POLICY_COUNT; k++) {
        setenv("STARPU_SCHED", POLICIES[k], true);
        run r =
            SOLVE(SIDE, "method", "drop", "leaves", "11", "workers", "2", "backward-adjust", "off");
        assert_int_equal(count_strays(&r), 0);
        free_run(&r);
    }
}

/* A node moves only if its owner is in a leaf just then, which no one run is sure to show. */
static void the_backward_adjustment_moves_inner_nodes_only(void **state)
{
    (void)state;
    setenv("STARPU_SCHED", "eager", true);
    int strays = 0;
    for (int attempt = 0; attempt < 100 && strays == 0; attempt++) {
        run r = SOLVE(200, "method", "drop", "leaves", "43", "workers", "2");
        strays = count_strays(&r);
        free_run(&r);
    }
    assert_true(strays > 0);
}

static void the_dynamic_mapping_binds_no_task(void **state)
{
    (void)state;
    run r = SOLVE(SIDE, "leaves", "8", "workers", "2", "mapping", "dynamic");
    const json_t *task;
    for (size_t k = 0; (task = json_array_get(r.tasks, k)); k++)
        assert_int_equal(integer_of(task, "mapped"), -1);
    free_run(&r);
}

static void busy_time_is_the_sum_of_a_workers_tasks(void **state)
{
    (void)state;
    run r = SOLVE(SIDE, "leaves", "8", "workers", "2");
    const json_t *table = json_object_get(r.report, "worker_table"), *row, *task;
    assert_int_equal(json_array_size(table), 3 * 2);
    for (size_t j = 0; (row = json_array_get(table, j)); j++) {
        const char *phase = json_string_value(json_object_get(row, "phase"));
        double busy = 0;
        for (size_t k = 0; (task = json_array_get(r.tasks, k)); k++)
            if (has_text(task, "phase", phase) &&
                integer_of(task, "worker") == integer_of(row, "worker"))
                busy += real_of(task, "end") - real_of(task, "start");
        assert_float_equal(real_of(row, "busy"), busy, 1e-6);
        assert_float_equal((real_of(row, "busy") + real_of(row, "idle")),
                           real_of(json_object_get(r.report, "seconds"), phase), 1e-6);
    }
    free_run(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_policy_and_mapping_gives_the_same_bits, "drop"),
        cmocka_unit_test_prestate(every_policy_and_mapping_gives_the_same_bits, "sample"),
        cmocka_unit_test_prestate(every_policy_and_mapping_gives_the_same_bits, "exact"),
        cmocka_unit_test(the_report_names_the_policy_that_stands_in_for_an_unknown_one),
        cmocka_unit_test(only_some_policies_follow_priorities),
        cmocka_unit_test(static_tasks_run_on_the_worker_that_factored_their_node),
        cmocka_unit_test(the_backward_adjustment_moves_inner_nodes_only),
        cmocka_unit_test(the_dynamic_mapping_binds_no_task),
        cmocka_unit_test(busy_time_is_the_sum_of_a_workers_tasks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
