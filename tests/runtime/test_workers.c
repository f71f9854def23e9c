/* The workers that a process really gets, and the environment while they start. The linker hands
 * the question for the CPU quota, and the start of StarPU, to this file. */
#include <dlfcn.h>
#include <hwloc.h>
#include <limits.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/call.h"
#include "base/cgroup.h"
#include "runtime/executor_private.h"
#include "solver/state.h"

/* Last, since the library's parameters would shadow its types. */
#include "../core/guest.h"

static int quota = INT_MAX;
static void (*at_start)(void);

__typeof__(nc_cgroup_cores) __wrap_nc_cgroup_cores;
__typeof__(starpu_init) __wrap_starpu_init, __real_starpu_init;

int __wrap_nc_cgroup_cores(const char *root)
{
    (void)root;
    return quota;
}

int __wrap_starpu_init(struct starpu_conf *conf)
{
    if (at_start)
        at_start();
    return __real_starpu_init(conf);
}

/* ---- The count ---- */

static void assert_workers(nestchol_solver *solver, int count, const char *set_by)
{
    assert_int_equal(nestchol_get_report(solver)->workers, count);
    assert_string_equal(nestchol_get_report(solver)->workers_set_by, set_by);
    assert_string_equal(text_at(details_of(solver), "workers_set_by"), set_by);
    nestchol_destroy(solver);
}

static void the_report_says_what_set_the_count(void)
{
    setenv("HWLOC_SYNTHETIC", "core:3 pu:2", 1);
    assert_workers(factored(poisson(3), "method=auto"), 1, "size");
    assert_workers(solver_at_work(""), 3, "affinity");
    setenv("OMP_NUM_THREADS", "2x", 1);
    assert_workers(solver_at_work(""), 3, "affinity");
    setenv("OMP_NUM_THREADS", " 2,4", 1);
    assert_workers(solver_at_work(""), 2, "OMP_NUM_THREADS");
    setenv("STARPU_NCPU", "1", 1);
    assert_workers(solver_at_work(""), 1, "STARPU_NCPU");
    assert_workers(solver_at_work("workers=3"), 3, "workers");
}

static void later_solvers_take_their_part_of_the_pool(void)
{
    setenv("OMP_NUM_THREADS", "2", 1);
    nestchol_solver *first = solver_at_work("workers=3");
    assert_workers(solver_at_work(""), 2, "OMP_NUM_THREADS");
    assert_workers(solver_at_work("workers=1"), 1, "workers");
    assert_workers(solver_at_work("workers=4"), 3, "pool");
    nestchol_destroy(first);
    start_as_host(3, NULL);
    assert_workers(solver_at_work(""), 3, "pool");
    starpu_shutdown();
}

/* ---- The cores. These tests keep to the first processors of two cores. ---- */

static cpu_set_t two_cores;

static int find_two_cores(pid_t process)
{
    const cpu_set_t allowed = affinity_of(process);
    hwloc_topology_t topology;
    assert_true(hwloc_topology_init(&topology) == 0 && hwloc_topology_load(topology) == 0);
    for (hwloc_obj_t core = NULL;
         CPU_COUNT(&two_cores) < 2 &&
         (core = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_CORE, core));)
        if (CPU_ISSET(hwloc_bitmap_first(core->cpuset), &allowed))
            CPU_SET(hwloc_bitmap_first(core->cpuset), &two_cores);
    hwloc_topology_destroy(topology);
    return CPU_COUNT(&two_cores) == 2;
}

static void keep_to(const cpu_set_t *mask)
{
    assert_int_equal(sched_setaffinity(0, sizeof *mask, mask), 0);
}

static void note_mask(void *masks)
{
    sched_getaffinity(0, sizeof(cpu_set_t), (cpu_set_t *)masks + starpu_worker_get_id());
}

/* A solver whose workers may each run on `each` processors, and all together on those of `all`. */
static nestchol_solver *solver_on_masks(const char *options, int each, const cpu_set_t *all)
{
    nestchol_solver *solver = solver_at_work(options);
    cpu_set_t masks[STARPU_NMAXWORKERS], together = {0};
    starpu_resume();
    starpu_execute_on_each_worker(note_mask, masks, STARPU_CPU);
    starpu_pause();
    for (unsigned w = 0; w < starpu_worker_get_count(); w++) {
        assert_int_equal(CPU_COUNT(&masks[w]), each);
        CPU_OR(&together, &together, &masks[w]);
    }
    assert_true(CPU_EQUAL(&together, all));
    return solver;
}

static void workers_that_fill_the_mask_get_a_core_each(void)
{
    keep_to(&two_cores);
    assert_workers(solver_on_masks("", 1, &two_cores), 2, "affinity");
}

static void a_lone_worker_may_take_any_core(void)
{
    keep_to(&two_cores);
    assert_workers(solver_on_masks("workers=1", 2, &two_cores), 1, "workers");
    quota = 1;
    assert_workers(solver_on_masks("", 2, &two_cores), 1, "quota");
}

static void no_worker_leaves_the_mask(void)
{
    cpu_set_t last = two_cores;
    for (int cpu = 0; CPU_COUNT(&last) > 1; cpu++)
        CPU_CLR(cpu, &last);
    keep_to(&last);
    assert_workers(solver_on_masks("", 1, &last), 1, "affinity");
    assert_workers(solver_on_masks("workers=3", 1, &last), 3, "workers");
}

/* OpenMP reads its variables as it is loaded, which StarPU may have brought about already. */
static void a_thread_that_openmp_pinned_gets_all_cores(void)
{
    keep_to(&two_cores);
    setenv("OMP_PROC_BIND", "true", 1);
    execl("/proc/self/exe", "test_workers", "--under-openmp", NULL);
    fail();
}

static void go_on_under_openmp(void)
{
    assert_true(find_two_cores(getppid()));
    assert_non_null(dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL));
    const cpu_set_t pinned = affinity_of(0);
    assert_int_equal(CPU_COUNT(&pinned), 1);
    assert_workers(solver_on_masks("", 1, &two_cores), 2, "affinity");
    assert_workers(solver_on_masks("workers=1", 2, &two_cores), 1, "workers");
    const cpu_set_t after = affinity_of(0);
    assert_true(CPU_EQUAL(&after, &pinned));
}

/* One core has two processors, and two have one. */
static void workers_on_a_hybrid_processor_share_no_core(void)
{
    char file[] = "hybrid-XXXXXX";
    hwloc_topology_t topology;
    hwloc_cpuset_t present = hwloc_bitmap_alloc();
    close(mkstemp(file));
    assert_int_equal(hwloc_bitmap_list_sscanf(present, "0-2,4"), 0);
    assert_true(hwloc_topology_init(&topology) == 0 &&
                hwloc_topology_set_synthetic(topology, "core:3 pu:2") == 0 &&
                hwloc_topology_load(topology) == 0 &&
                hwloc_topology_restrict(topology, present, 0) == 0 &&
                hwloc_topology_export_xml(topology, file, 0) == 0);
    hwloc_bitmap_free(present);
    hwloc_topology_destroy(topology);
    setenv("HWLOC_XMLFILE", file, 1);
    nestchol_solver *solver = solver_at_work("");
    unlink(file);
    for (int w = 0; w < 3; w++)
        assert_int_equal(starpu_worker_get_hwloc_obj(w)->os_index, 2 * w);
    assert_workers(solver, 3, "affinity");
}

/* ---- Parts of the pool ---- */

static int first_worker_of(const nestchol_solver *solver)
{
    return solver->executor->queue.worker_id[0];
}

static void a_part_starts_at_the_callers_core(void)
{
    keep_to(&two_cores);
    nestchol_solver *pool = solver_at_work("");
    for (int w = 0; w < 2; w++) {
        cpu_set_t core = {0};
        CPU_SET(starpu_worker_get_hwloc_obj(w)->os_index, &core);
        keep_to(&core);
        nestchol_solver *solver = solver_at_work("workers=1");
        assert_int_equal(first_worker_of(solver), w);
        nestchol_destroy(solver);
    }
    nestchol_destroy(pool);
}

/* A solver that is at work while another's call is under way, as if in a second thread. */
static nestchol_solver *solver_beside(nestchol_solver *busy, const char *options)
{
    assert_ok(nc_begin_call(busy, NC_SOLVING));
    nestchol_solver *solver = solver_at_work(options);
    assert_ok(nc_end_call(busy, NESTCHOL_OK));
    return solver;
}

static void calls_at_the_same_time_get_different_workers(void)
{
    nestchol_solver *pool = solver_at_work("workers=4"), *busy = solver_at_work("workers=2");
    nestchol_solver *solver = solver_beside(busy, "workers=2");
    assert_int_equal(first_worker_of(solver), (first_worker_of(busy) + 2) % 4);
    nestchol_destroy(solver);
    nestchol_destroy(busy);
    nestchol_destroy(pool);
}

static bool used_starpu(nestchol_solver *solver)
{
    return strcmp(nestchol_get_report(solver)->scheduler, "none") != 0;
}

static void the_calling_thread_stands_in_for_one_busy_worker(void)
{
    nestchol_solver *busy = solver_at_work("workers=1");
    nestchol_solver *solver = solver_beside(busy, "workers=1");
    assert_false(used_starpu(solver));
    iterations_on(solver, poisson(15));
    assert_true(used_starpu(solver));
    assert_workers(solver, 1, "workers");
    solver = solver_beside(busy, "workers=1 record=on");
    assert_true(used_starpu(solver));
    nestchol_destroy(solver);
    assert_no_cpu_is_burnt();
    nestchol_destroy(busy);
}

/* ---- The environment ---- */

static char **hosts_list;
static int hosts_count;

static void check_hosts_list(void)
{
    assert_null(hosts_list[hosts_count]);
    assert_null(getenv("STARPU_WORKERS_GETBIND"));
    assert_null(getenv("STARPU_WORKERS_CPUID"));
    assert_null(getenv("STARPU_NCPU"));
    assert_string_equal(getenv("HOST_VARIABLE"), "kept");
}

/* Another thread may be half way through that list, so it must neither move nor change. */
static void the_hosts_list_of_variables_is_not_touched(void)
{
    setenv("HOST_VARIABLE", "kept", 1);
    setenv("STARPU_HOSTNAME", "the host's", 1);
    for (hosts_list = environ; hosts_list[hosts_count];)
        hosts_count++;
    at_start = check_hosts_list;
    nestchol_destroy(solver_at_work("workers=2"));
    assert_ptr_equal(environ, hosts_list);
    assert_string_equal(getenv("STARPU_HOSTNAME"), "the host's");
}

static void set_a_variable(void)
{
    setenv("PLUGIN_VARIABLE", "kept", 1);
}

static void a_variable_that_is_set_during_the_start_stays(void)
{
    at_start = set_a_variable;
    nestchol_destroy(solver_at_work("workers=1"));
    assert_string_equal(getenv("PLUGIN_VARIABLE"), "kept");
    assert_null(getenv("STARPU_HWLOC_INPUT"));
}

static char *inherited[1024];

static void inherit_the_environment(void)
{
    for (int k = 0; environ[k] && k < COUNT(inherited) - 1; k++)
        inherited[k] = strdup(environ[k]);
}

/* It runs once the temporary folder is gone, and its parent's worker was not pinned. */
static void a_program_that_is_spawned_during_the_start_ignores_the_loan(void)
{
    keep_to(&two_cores);
    at_start = inherit_the_environment;
    nestchol_destroy(solver_at_work("workers=1"));
    pid_t child;
    int status;
    char *const arguments[] = {"test_workers", "--spawned", NULL};
    assert_int_equal(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, inherited), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void go_on_as_spawned(void)
{
    assert_true(find_two_cores(0));
    assert_non_null(getenv("STARPU_HWLOC_INPUT"));
    assert_workers(factored(poisson(3), "method=auto"), 1, "size");
    workers_that_fill_the_mask_get_a_core_each();
}

static void lists_of_processors_are_checked(void)
{
    static const char *const names[] = {"STARPU_WORKERS_CPUID", "STARPU_WORKERS_COREID"};
    static const char *const bad[] = {" ",     "abc", "-1",          "0 -1",
                                      "0-1-2", ",0",  "99999999999", "0-9999"};
    static const char *const good[] = {"", "0", " 1, 0 ", "0-1", "0-"};
    for (int v = 0; v < COUNT(names); v++) {
        nestchol_solver *solver = solver_with("leaves=2");
        for (int k = 0; k < COUNT(bad); k++) {
            setenv(names[v], bad[k], 1);
            assert_refused(analyse(solver, poisson(5)), names[v]);
        }
        nestchol_destroy(solver);
        for (int k = 0; k < COUNT(good); k++) {
            setenv(names[v], good[k], 1);
            assert_workers(solver_at_work("workers=2"), 2, "workers");
            assert_string_equal(getenv(names[v]), good[k]);
        }
        unsetenv(names[v]);
    }
}

/* StarPU would abort on it. */
static void a_negative_priority_is_refused(void)
{
    setenv("STARPU_MIN_PRIO", "-5", 1);
    nestchol_solver *solver = solver_with("leaves=2");
    assert_refused(analyse(solver, poisson(5)), "StarPU takes only whole numbers from 0 up");
    nestchol_destroy(solver);
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "--spawned")) {
        go_on_as_spawned();
        return EXIT_SUCCESS;
    }
    if (argc == 2 && !strcmp(argv[1], "--under-openmp")) {
        go_on_under_openmp();
        return EXIT_SUCCESS;
    }
    const struct CMUnitTest anywhere[] = {
        ALONE(the_report_says_what_set_the_count),
        ALONE(later_solvers_take_their_part_of_the_pool),
        ALONE(calls_at_the_same_time_get_different_workers),
        ALONE(the_calling_thread_stands_in_for_one_busy_worker),
        ALONE(workers_on_a_hybrid_processor_share_no_core),
        ALONE(the_hosts_list_of_variables_is_not_touched),
        ALONE(a_variable_that_is_set_during_the_start_stays),
        ALONE(lists_of_processors_are_checked),
        ALONE(a_negative_priority_is_refused),
    };
    const struct CMUnitTest on_two_cores[] = {
        ALONE(workers_that_fill_the_mask_get_a_core_each),
        ALONE(a_lone_worker_may_take_any_core),
        ALONE(no_worker_leaves_the_mask),
        ALONE(a_part_starts_at_the_callers_core),
        ALONE(a_program_that_is_spawned_during_the_start_ignores_the_loan),
        ALONE(a_thread_that_openmp_pinned_gets_all_cores),
    };
    unsetenv("OMP_NUM_THREADS");
    return cmocka_run_group_tests(anywhere, NULL, NULL) +
           (find_two_cores(0) ? cmocka_run_group_tests(on_two_cores, NULL, NULL) : 0);
}
