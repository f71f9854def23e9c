/* The library inside someone else's process. Each test has a fresh process of its own. */
#include <cblas.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "guest.h"

/* A new folder under the working one, which `variable` then names. */
static void make_folder(char *name, const char *variable)
{
    assert_non_null(mkdtemp(name));
    assert_int_equal(setenv(variable, name, 1), 0);
}

/* ---- A host that runs StarPU ---- */

static void count_call(void *buffers[], void *calls)
{
    (void)buffers;
    ++*(int *)calls;
}

static void assert_starpu_runs_a_task(void)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {count_call}};
    int calls = 0;
    struct starpu_task *task = starpu_task_create();
    task->cl = &codelet;
    task->cl_arg = &calls;
    task->synchronous = 1;
    assert_int_equal(starpu_task_submit(task), 0);
    assert_int_equal(calls, 1);
}

static void the_hosts_starpu_is_used_and_left_running(void)
{
    start_as_host(1, NULL);
    nestchol_solver *solver = solver_at_work("workers=2");
    assert_string_equal(nestchol_get_report(solver)->scheduler, "prio");
    assert_starpu_runs_a_task();
    assert_int_equal(finish(solver).workers, 1);
    assert_starpu_runs_a_task();
    starpu_shutdown();
    assert_false(starpu_is_initialized());
}

static void a_solver_may_outlive_the_hosts_shutdown(void)
{
    start_as_host(1, NULL);
    nestchol_solver *solver = solver_at_work("");
    starpu_shutdown();
    iterations_on(solver, poisson(15));
    nestchol_destroy(solver);
    assert_false(starpu_is_initialized());
}

static void starpu_stops_with_the_last_solver(void)
{
    nestchol_solver *small = factored(poisson(3), "method=auto");
    assert_false(starpu_is_initialized());
    nestchol_solver *first = solver_at_work("workers=2"), *second = solver_at_work("");
    nestchol_destroy(first);
    iterations_on(second, poisson(15));
    nestchol_destroy(second);
    assert_false(starpu_is_initialized());
    nestchol_destroy(small);
}

static void set_submission_limits(void)
{
    setenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS", "2", 1);
    setenv("STARPU_LIMIT_MIN_SUBMITTED_TASKS", "1", 1);
}

static void submissions_may_be_limited(void)
{
    const matrix a = poisson(30);
    const double *b = random_vector(a.n, 1);
    nestchol_solver *solver = factored(a, "method=sample leaves=8");
    const double *x = solution(solver, a, b);
    assert_true(finish(solver).iterations > 2);
    set_submission_limits();
    solver = factored(a, "method=sample leaves=8");
    assert_same_bits(a.n, solution(solver, a, b), x);
    nestchol_destroy(solver);
}

static void the_host_may_limit_submissions(void)
{
    set_submission_limits();
    start_as_host(1, NULL);
    unsetenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS");
    assert_true(finish(solver_at_work("method=sample")).iterations > 2);
    starpu_shutdown();
}

/* A policy that sends every task to the last worker. */
static int push_to_last_worker(struct starpu_task *task)
{
    starpu_push_task_end(task);
    return starpu_push_local_task((int)starpu_worker_get_count() - 1, task, 0);
}

static void do_nothing(unsigned context)
{
    (void)context;
}

static void a_hosts_policy_that_ignores_masks_is_a_status(void)
{
    static struct starpu_sched_policy policy = {
        .init_sched = do_nothing, .deinit_sched = do_nothing, .push_task = push_to_last_worker};
    start_as_host(2, &policy);
    cpu_set_t first = {0}; /* a solver takes the worker on its caller's core */
    CPU_SET(starpu_worker_get_hwloc_obj(0)->os_index, &first);
    assert_int_equal(sched_setaffinity(0, sizeof first, &first), 0);
    nestchol_solver *solver = solver_with("leaves=4 workers=1");
    assert_status(analyse(solver, poisson(15)), NESTCHOL_RUNTIME_FAILED, "mask");
    nestchol_destroy(solver);
    nestchol_destroy(solver_at_work("workers=2"));
    starpu_shutdown();
}

/* ---- Threads and signals ---- */

typedef struct errand {
    nestchol_solver *solver;
    matrix a;
    double *x;
    nestchol_status status;
} errand;

static void *run_errand(void *context)
{
    errand *e = context;
    e->status = solve_system(e->solver, e->a, e->x, e->x);
    nestchol_destroy(e->solver);
    return NULL;
}

static void solvers_work_in_several_threads_at_once(void)
{
    enum { THREADS = 4 };
    static const char *const methods[THREADS] = {"auto", "drop", "sample", "exact"};
    errand together[THREADS], alone[THREADS];
    pthread_t threads[THREADS];
    for (int t = 0; t < 2 * THREADS; t++) {
        const matrix a = poisson(20 + t / 2);
        (t % 2 ? together : alone)[t / 2] = (errand){
            solver_with("method=%s leaves=3 workers=2", methods[t / 2]), a, .x = constant(a.n, 1)};
    }
    assert_refused(nestchol_factor(NULL), "NULL");
    together[0].a = alone[0].a = scaled(alone[0].a, -1, NULL);
    for (int t = 0; t < THREADS; t++)
        assert_int_equal(pthread_create(&threads[t], NULL, run_errand, &together[t]), 0);
    for (int t = 0; t < THREADS; t++)
        assert_int_equal(pthread_join(threads[t], NULL), 0);
    assert_non_null(strstr(nestchol_message(), "NULL")); /* another thread's failure is its own */
    for (int t = 0; t < THREADS; t++) {
        run_errand(&alone[t]);
        assert_int_equal(together[t].status, t ? NESTCHOL_OK : NESTCHOL_NOT_POSITIVE_DEFINITE);
        assert_same_bits(alone[t].a.n, together[t].x, alone[t].x);
    }
}

static nestchol_solver *interrupted;

static void on_tick(int number)
{
    (void)number;
    nestchol_cancel(interrupted); // NOLINT(bugprone-signal-handler,cert-sig30-c): declared safe
}

/* A call that ends before any tick is simply made again. */
static void a_signal_handler_can_cancel_a_factorization(void)
{
    const matrix a = poisson(100);
    interrupted = factored(a, "method=exact leaves=8 workers=1");
    const struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
    assert_int_equal(sigaction(SIGPROF, &action, NULL), 0);
    assert_int_equal(setitimer(ITIMER_PROF, &(struct itimerval){{0, 100}, {0, 100}}, NULL), 0);
    nestchol_status status = NESTCHOL_OK;
    while (status == NESTCHOL_OK)
        status = nestchol_factor(interrupted);
    assert_int_equal(sigaction(SIGPROF, &(struct sigaction){.sa_handler = SIG_IGN}, NULL), 0);
    assert_status(status, NESTCHOL_CANCELLED, "cancelled");
    assert_refused(nestchol_apply(interrupted, 0, NULL, NULL), "no factor");
    assert_ok(nestchol_factor(interrupted));
    iterations_on(interrupted, a);
    nestchol_destroy(interrupted);
}

/* ---- The environment ---- */

static void home_may_be_read_only_or_unset(void)
{
    char home[] = "home-XXXXXX", temporary[] = "temporary-XXXXXX";
    unsetenv("XDG_CACHE_HOME");
    unsetenv("STARPU_HOME");
    make_folder(home, "HOME");
    make_folder(temporary, "TMPDIR");
    assert_int_equal(chmod(home, S_IRUSR | S_IXUSR), 0);
    nestchol_destroy(solver_at_work("workers=1"));
    unsetenv("HOME");
    nestchol_destroy(solver_at_work("workers=1"));
    assert_int_equal(rmdir(home), 0); /* so nothing was left in either */
    assert_int_equal(rmdir(temporary), 0);
}

static void assert_folder_is_refused(const char *reason)
{
    nestchol_solver *solver = solver_with("leaves=2");
    assert_status(analyse(solver, poisson(5)), NESTCHOL_RUNTIME_FAILED, "TMPDIR");
    assert_non_null(strstr(nestchol_message(), reason));
    nestchol_destroy(solver);
}

static void a_useless_temporary_folder_is_a_status(void)
{
    char deep[300] = {0};
    setenv("TMPDIR", "no-such-folder", 1);
    assert_folder_is_refused(strerror(ENOENT));
    setenv("TMPDIR", memset(deep, '/', sizeof deep - 1), 1);
    assert_folder_is_refused(strerror(ENAMETOOLONG));
}

static void a_limit_on_the_size_of_files_raises_no_signal(void)
{
    char temporary[] = "temporary-XXXXXX";
    make_folder(temporary, "TMPDIR");
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    assert_true(signal(SIGXFSZ, SIG_DFL) != SIG_ERR);
    nestchol_solver *solver = solver_with("leaves=2");
    for (rlim_t room = 0; room <= 100000; room += 100000) {
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, before.rlim_max}), 0);
        const nestchol_status status = analyse(solver, poisson(5));
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
        assert_status(status, NESTCHOL_RUNTIME_FAILED, "ulimit -f");
    }
    assert_ok(analyse(solver, poisson(5)));
    nestchol_destroy(solver);
    assert_int_equal(rmdir(temporary), 0);
}

static void a_runtime_that_cannot_start_is_a_status(void)
{
    const matrix a = poisson(5);
    nestchol_solver *solver = solver_with("leaves=2");
    setenv("STARPU_NCPU", "abc", 1);
    assert_refused(analyse(solver, a), "STARPU_NCPU is \"abc\"");
    setenv("STARPU_NCPU", "0", 1);
    assert_status(analyse(solver, a), NESTCHOL_RUNTIME_FAILED, "StarPU");
    setenv("STARPU_NCPU", "1", 1);
    setenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS", "-1", 1);
    assert_refused(analyse(solver, a), "STARPU_LIMIT_MAX_SUBMITTED_TASKS is \"-1\"");
    unsetenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS");
    assert_ok(analyse(solver, a));
    assert_int_equal(finish(solver).workers, 1);
}

/* ---- What is left as it was found ---- */

typedef struct surroundings {
    void (*handler[SIGSYS + 1])(int);
    bool blocked[SIGSYS + 1];
    cpu_set_t affinity;
    int blas_threads;
    uint64_t environment;
} surroundings;

static surroundings look_around(void)
{
    surroundings s = {.affinity = affinity_of(0), .blas_threads = openblas_get_num_threads()};
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        assert_int_equal(sigaction(number, NULL, &action), 0);
        s.handler[number] = action.sa_handler;
        s.blocked[number] = sigismember(&blocked, number);
    }
    for (char **variable = environ; *variable; variable++)
        for (const char *c = *variable; *c; c++)
            s.environment = nc_mix(s.environment + (unsigned char)*c);
    return s;
}

static void assert_unchanged(const surroundings *before)
{
    const surroundings now = look_around();
    assert_memory_equal(now.handler, before->handler, sizeof now.handler);
    assert_memory_equal(now.blocked, before->blocked, sizeof now.blocked);
    assert_true(CPU_EQUAL(&now.affinity, &before->affinity));
    assert_int_equal(now.blas_threads, before->blas_threads);
    assert_int_equal(now.environment, before->environment);
}

static void the_process_is_left_as_it_was_found(void)
{
    openblas_set_num_threads(2);
    const surroundings before = look_around();
    nestchol_solver *solver = solver_at_work("method=exact workers=2");
    assert_unchanged(&before);
    nestchol_destroy(solver);
    assert_unchanged(&before);
}

static void no_cpu_is_burnt_between_calls(void)
{
    nestchol_solver *solver = solver_at_work("method=exact workers=2");
    assert_no_cpu_is_burnt();
    nestchol_destroy(solver);
}

static void nothing_is_printed(void)
{
    FILE *sink = tmpfile();
    assert_non_null(sink);
    const int error = dup(STDERR_FILENO);
    assert_true(dup2(fileno(sink), STDOUT_FILENO) >= 0 && dup2(fileno(sink), STDERR_FILENO) >= 0);
    setenv("STARPU_SCHED", "dmda", 1);
    nestchol_solver *solver = solver_at_work("method=exact dissection=full workers=2");
    const nestchol_status status =
        solve_system(solver, from_dense(2, (double[]){1, 2, 2, 1}), constant(2, 1), NEW(double, 2));
    nestchol_destroy(solver);
    fflush(NULL);
    assert_true(dup2(error, STDERR_FILENO) >= 0);
    assert_int_equal(status, NESTCHOL_NOT_POSITIVE_DEFINITE);
    assert_int_equal(lseek(fileno(sink), 0, SEEK_END), 0);
    fclose(sink);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ALONE(the_hosts_starpu_is_used_and_left_running),
        ALONE(a_solver_may_outlive_the_hosts_shutdown),
        ALONE(starpu_stops_with_the_last_solver),
        ALONE(submissions_may_be_limited),
        ALONE(the_host_may_limit_submissions),
        ALONE(a_hosts_policy_that_ignores_masks_is_a_status),
        ALONE(solvers_work_in_several_threads_at_once),
        ALONE(a_signal_handler_can_cancel_a_factorization),
        ALONE(home_may_be_read_only_or_unset),
        ALONE(a_useless_temporary_folder_is_a_status),
        ALONE(a_limit_on_the_size_of_files_raises_no_signal),
        ALONE(a_runtime_that_cannot_start_is_a_status),
        ALONE(the_process_is_left_as_it_was_found),
        ALONE(no_cpu_is_burnt_between_calls),
        ALONE(nothing_is_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
