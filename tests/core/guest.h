/* For tests of the library inside someone else's process. */
#ifndef NC_TESTS_CORE_GUEST_H
#define NC_TESTS_CORE_GUEST_H

#include <sched.h>
#include <starpu.h>

#include "support.h"

/* A test with a fresh process of its own. */
#define ALONE(f) ((struct CMUnitTest){#f, run_alone, NULL, NULL, &(scene){f}})

typedef struct scene {
    void (*body)(void);
} scene;

void run_alone(void **state);

/* A solver that has solved poisson(15) on three leaves. */
nestchol_solver *solver_at_work(const char *options);

/* Start StarPU as a host would. A NULL policy stands for `prio`. */
void start_as_host(int workers, struct starpu_sched_policy *policy);

/* Of a thread, or of the calling one for 0. */
cpu_set_t affinity_of(pid_t thread);

/* Fails unless the process's threads come to rest. */
void assert_no_cpu_is_burnt(void);

#endif
