/* Every policy that STARPU_SCHED=help lists solves, on all of the pool and on a part. */
#include <starpu.h>
#include <stdlib.h>
#include <unistd.h>

#include "../core/support.h"

enum { POOL = 3, MOST_POLICIES = 64 };

static void assert_tasks_ran_on(nestchol_solver *solver, int workers)
{
    const json_t *tasks = json_object_get(details_of(solver), "tasks"), *task;
    assert_true(json_array_size(tasks) > 0);
    for (size_t k = 0; (task = json_array_get(tasks, k)); k++)
        assert_in_range(number_at(task, "worker"), 0, workers - 1);
}

static void solve_with_any_part_of_the_pool(const char *policy, const char *method)
{
    const matrix a = poisson(30);
    const double *b = random_vector(a.n, 1), *first = NULL;
    for (int k = 0; k < 2 * POOL; k++) {
        const int workers = POOL - k / 2;
        nestchol_solver *solver = factored(a, "method=%s leaves=6 record=on workers=%d mapping=%s",
                                           method, workers, k % 2 ? "dynamic" : "static");
        const double *x = solution(solver, a, b);
        first = first ? first : x;
        assert_same_bits(a.n, x, first);
        assert_tasks_ran_on(solver, workers);
        assert_string_equal(nestchol_get_report(solver)->scheduler, policy);
        assert_int_equal(finish(solver).workers, workers);
    }
}

static void try_policy(const void *context)
{
    const char *policy = context;
    setenv("STARPU_SCHED", policy, 1);
    nestchol_solver *holder = factored(identity(1), "workers=%d", POOL);
    solve_with_any_part_of_the_pool(policy, "exact");
    solve_with_any_part_of_the_pool(policy, "sample");
    nestchol_destroy(holder);
    _exit(EXIT_SUCCESS); /* without the leak checker, since StarPU's modular-ws leaks */
}

static void the_policy_solves(void **state)
{
    in_child(try_policy, *state);
}

int main(void)
{
    struct CMUnitTest tests[MOST_POLICIES];
    size_t count = 0;
    for (struct starpu_sched_policy **p = starpu_sched_get_predefined_policies();
         *p && count < MOST_POLICIES; p++)
        tests[count++] = (struct CMUnitTest){(*p)->policy_name, the_policy_solves,
                                             .initial_state = (void *)(*p)->policy_name};
    return _cmocka_run_group_tests("policies", tests, count, NULL, NULL);
}
