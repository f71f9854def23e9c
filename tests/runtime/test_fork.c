/* A forked child solves, whatever its parent was doing. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../core/guest.h"
#include "blas_spy.h"

/* AddressSanitizer's malloc leaves a child with the locks that other threads held. */
#ifdef __SANITIZE_ADDRESS__
enum { MALLOC_SURVIVES_FORK = false };
#else
enum { MALLOC_SURVIVES_FORK = true };
#endif

#define OPTIONS "leaves=4 workers=2"

/* What the parent holds: a solver, and the x that it gives for b. */
static struct {
    const char *method;
    nestchol_solver *solver;
    matrix a;
    const double *b, *x;
} held;

static void hold(const char *method, matrix a)
{
    held.method = method;
    held.a = a;
    held.b = random_vector(held.a.n, 1);
    held.solver = factored(held.a, "method=%s " OPTIONS, method);
    held.x = solution(held.solver, held.a, held.b);
}

static void assert_same_solution(nestchol_solver *solver)
{
    assert_same_bits(held.a.n, solution(solver, held.a, held.b), held.x);
}

static pid_t start_child(void)
{
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        alarm(60);
    return child;
}

/* The child ends without the leak checker, which would miss the parent's threads. */
static void end_child(pid_t child)
{
    if (child == 0)
        _exit(EXIT_SUCCESS);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void fork_for(void (*body)(void))
{
    const pid_t child = start_child();
    if (child == 0)
        body();
    end_child(child);
}

static void use_a_new_solver(void)
{
    nestchol_solver *solver = factored(held.a, "method=%s " OPTIONS, held.method);
    assert_same_solution(solver);
    assert_string_equal(nestchol_get_report(solver)->workers_set_by, "fork");
    assert_string_equal(nestchol_get_report(solver)->scheduler, "none");
    assert_int_equal(finish(solver).workers, 1);
}

static void analyse_again(void)
{
    assert_ok(analyse(held.solver, held.a));
    assert_ok(nestchol_factor(held.solver));
    assert_same_solution(held.solver);
    nestchol_destroy(held.solver);
    use_a_new_solver();
}

static void use_the_inherited_solver(void)
{
    assert_same_solution(held.solver);
    assert_ok(update(held.solver, held.a, NESTCHOL_REFACTOR));
    iterations_on(held.solver, held.a);
    analyse_again();
    fork_for(use_a_new_solver);
}

static void a_child_uses_old_solvers_and_new_ones(void)
{
    static const char *const methods[] = {"sample", "drop", "exact"};
    for (int k = 0; k < COUNT(methods); k++) {
        hold(methods[k], poisson(40));
        fork_for(use_the_inherited_solver);
        assert_same_solution(held.solver);
        assert_int_equal(finish(held.solver).workers, 2);
    }
}

static void a_child_of_a_host_that_runs_starpu_solves(void)
{
    hold("sample", poisson(40));
    nestchol_destroy(held.solver);
    start_as_host(1, NULL);
    fork_for(use_a_new_solver);
    starpu_shutdown();
}

static void start_workers(void)
{
    assert_int_equal(finish(solver_at_work("workers=2")).workers, 2);
}

static void a_child_forked_after_the_last_solver_gets_workers(void)
{
    start_workers();
    fork_for(start_workers);
}

static int fork_at_first_iteration(void *child, int64_t iteration, double residual)
{
    (void)residual;
    if (iteration == 1)
        *(pid_t *)child = start_child();
    return 0;
}

static void a_child_of_a_monitor_finishes_the_solve(void)
{
    pid_t child = -1;
    hold("sample", poisson(40));
    assert_ok(nestchol_set_monitor(held.solver, fork_at_first_iteration, &child));
    assert_same_solution(held.solver);
    nestchol_destroy(held.solver);
    end_child(child);
}

/* ---- Another thread is in a call ---- */

static atomic_bool stop;

static void *keep_solving(void *x)
{
    while (!stop)
        nestchol_solve(held.solver, 1, held.b, NULL, 0, x);
    return NULL;
}

static void a_child_uses_a_solver_that_another_thread_was_solving_with(void)
{
    pthread_t thread;
    hold("sample", poisson(40));
    double *x = NEW(double, held.a.n);
    assert_int_equal(pthread_create(&thread, NULL, keep_solving, x), 0);
    for (int k = 0; k < 20; k++)
        fork_for(use_the_inherited_solver);
    stop = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_same_solution(held.solver);
    nestchol_destroy(held.solver);
}

static void *factor_once(void *status)
{
    *(nestchol_status *)status = nestchol_factor(held.solver);
    return NULL;
}

/* Unless the factorization won the race to its end, the child's solver has lost its matrix. */
static void start_over(void)
{
    assert_int_equal(blas_spy.running, 0);
    const nestchol_status status = nestchol_factor(held.solver);
    if (status != NESTCHOL_OK)
        assert_refused(status, "call nestchol_analyse");
    analyse_again();
}

static void a_child_starts_over_where_another_thread_was_factoring(void)
{
    pthread_t thread;
    nestchol_status status;
    hold("exact", truss(9, 3, NULL)); /* with fronts that are large enough for the BLAS */
    blas_spy.begun = 0;
    assert_int_equal(pthread_create(&thread, NULL, factor_once, &status), 0);
    while (blas_spy.begun == 0)
        sched_yield();
    fork_for(start_over);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_ok(status);
    assert_same_solution(held.solver);
    nestchol_destroy(held.solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ALONE(a_child_uses_old_solvers_and_new_ones),
        ALONE(a_child_of_a_host_that_runs_starpu_solves),
        ALONE(a_child_forked_after_the_last_solver_gets_workers),
    };
    const struct CMUnitTest during_a_call[] = {
        ALONE(a_child_of_a_monitor_finishes_the_solve),
        ALONE(a_child_uses_a_solver_that_another_thread_was_solving_with),
        ALONE(a_child_starts_over_where_another_thread_was_factoring),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) +
           (MALLOC_SURVIVES_FORK ? cmocka_run_group_tests(during_a_call, NULL, NULL) : 0);
}
