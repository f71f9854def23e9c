#include "guest.h"

#include <stdlib.h>
#include <time.h>

static void play(const void *context)
{
    ((const scene *)context)->body();
}

void run_alone(void **state)
{
    in_child(play, *state);
}

nestchol_solver *solver_at_work(const char *options)
{
    const matrix a = poisson(15);
    nestchol_solver *solver = factored(a, "leaves=3 %s", options);
    iterations_on(solver, a);
    return solver;
}

void start_as_host(int workers, struct starpu_sched_policy *policy)
{
    setenv("STARPU_SILENT", "1", 1);
    setenv("STARPU_PERF_MODEL_DIR", "starpu-models", 1);
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.ncpus = workers;
    conf.ncuda = conf.nopencl = 0;
    conf.sched_policy = policy;
    conf.sched_policy_name = policy ? NULL : "prio";
    assert_int_equal(starpu_init(&conf), 0);
}

cpu_set_t affinity_of(pid_t thread)
{
    cpu_set_t set;
    assert_int_equal(sched_getaffinity(thread, sizeof set, &set), 0);
    return set;
}

/* A spinning thread gets its share of every nap, however busy the machine is. OpenBLAS's threads
 * spin for a moment after they start, so the first naps may not be quiet. */
void assert_no_cpu_is_burnt(void)
{
    clock_t used = CLOCKS_PER_SEC;
    for (int nap = 0; used > CLOCKS_PER_SEC / 1000; nap++) {
        assert_at_most(nap, 10);
        const clock_t before = clock();
        nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
        used = clock() - before;
    }
}
