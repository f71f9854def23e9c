/* PCG: stopping, watching, guesses, and several right-hand sides. */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include "support.h"

static const char SLOW[] = "method=drop drop-tol=1e30"; /* little more than the diagonal */

static void each_solve_has_its_own_tolerance(void **state)
{
    const matrix a = grid(30, 1, 1);
    const double *b = random_vector(a.n, 1);
    double *x = NEW(double, a.n);
    nestchol_solver *solver = factored(a, "%s tol=1e-3", (char *)*state);
    const nestchol_report *report = nestchol_get_report(solver);
    static const double tolerances[] = {0, 1e-7, 1e-11};
    int64_t before = 0;
    for (int k = 0; k < COUNT(tolerances); k++) {
        assert_ok(nestchol_solve(solver, 1, b, NULL, tolerances[k], x));
        const double residual = residual_of(a, b, x);
        assert_at_most(residual, k ? tolerances[k] : 1e-3);
        assert_at_most(fabs(report->relative_residual / residual - 1), 1e-2);
        assert_true(report->iterations > before);
        before = report->iterations;
    }
    nestchol_destroy(solver);
}

static void the_energy_rule_reduces_the_starting_error(void **state)
{
    const matrix a = grid(30, 1, 1);
    const double *truth = random_vector(a.n, 1), *b = product_of(a, truth);
    const double *guesses[] = {constant(a.n, 0), random_vector(a.n, 2)};
    double *x = NEW(double, a.n);
    nestchol_solver *solver = factored(a, "%s stop=energy", (char *)*state);
    for (int k = 0; k < 4; k++) {
        const double tol = k < 2 ? 1e-3 : 1e-9, *guess = guesses[k % 2];
        assert_ok(nestchol_solve(solver, 1, b, k % 2 ? guess : NULL, tol, x));
        assert_at_most(energy_distance(a, x, truth), tol * energy_distance(a, guess, truth));
        assert_at_most(nestchol_get_report(solver)->iterations, k < 2 ? 20 : 45);
    }
    nestchol_destroy(solver);
}

static void the_iteration_limit_leaves_an_x_to_go_on_from(void **state)
{
    const matrix a = poisson(20);
    const double *b = random_vector(a.n, 1);
    double *x = constant(a.n, NAN);
    nestchol_solver *solver = factored(a, "%s %s", SLOW, (char *)*state);
    const nestchol_report *report = nestchol_get_report(solver);
    for (int limit = 0; limit <= 10; limit += 10) {
        assert_ok(nestchol_set_number(solver, "max-iterations", limit));
        assert_status(nestchol_solve(solver, 1, b, NULL, 0, x), NESTCHOL_MAX_ITERATIONS,
                      "no convergence");
        assert_int_equal(report->iterations, limit);
        assert_at_most(fabs(residual_of(a, b, x) - report->relative_residual), 1e-12);
    }
    const double first = residual_of(a, b, x);
    assert_status(nestchol_solve(solver, 1, b, x, 0, x), NESTCHOL_MAX_ITERATIONS, "10 iterations");
    assert_true(residual_of(a, b, x) < first && first < 1);
    nestchol_destroy(solver);
}

typedef struct watcher {
    nestchol_solver *to_cancel; /* or NULL, to cancel by the monitor's result */
    int64_t stop_at, calls;
    pthread_t thread;
    bool in_order, on_thread;
    double residual;
} watcher;

static void *cancel(void *solver)
{
    nestchol_cancel(solver);
    return NULL;
}

static int watch(void *context, int64_t iteration, double residual)
{
    watcher *w = context;
    w->in_order &= iteration == ++w->calls;
    w->on_thread &= pthread_equal(w->thread, pthread_self()) != 0;
    w->residual = residual;
    pthread_t other;
    if (iteration == w->stop_at && w->to_cancel &&
        !pthread_create(&other, NULL, cancel, w->to_cancel))
        return pthread_join(other, NULL);
    return iteration == w->stop_at;
}

static void the_monitor_sees_every_iteration(void **state)
{
    const matrix a = poisson(20);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    watcher w = {.thread = pthread_self(), .in_order = true, .on_thread = true};
    assert_ok(nestchol_set_monitor(solver, watch, &w));
    const int64_t iterations = iterations_on(solver, a);
    assert_true(w.in_order && w.on_thread);
    assert_int_equal(w.calls, iterations);
    assert_at_most(w.residual, 1e-8);
    assert_ok(nestchol_set_monitor(solver, NULL, NULL));
    iterations_on(solver, a);
    assert_int_equal(w.calls, iterations);
    nestchol_destroy(solver);
}

static void a_cancelled_solve_gives_its_best_x(void **state)
{
    const matrix a = poisson(20);
    const double *b = random_vector(a.n, 1);
    nestchol_solver *solver = factored(a, "%s %s", SLOW, (char *)*state);
    for (int from_outside = 0; from_outside < 2; from_outside++) {
        double *x = constant(a.n, NAN);
        watcher w = {from_outside ? solver : NULL, .stop_at = 8};
        assert_ok(nestchol_set_monitor(solver, watch, &w));
        assert_status(nestchol_solve(solver, 1, b, NULL, 0, x), NESTCHOL_CANCELLED, "cancelled");
        assert_in_range(nestchol_get_report(solver)->iterations, 8, 9);
        assert_at_most(residual_of(a, b, x), 0.5);
    }
    assert_ok(nestchol_set_monitor(solver, NULL, NULL));
    nestchol_cancel(solver); /* between calls, so without effect */
    solution(solver, a, b);
    nestchol_destroy(solver);
}

static nestchol_solver *to_interrupt;

static void interrupt(int number)
{
    (void)number;
    nestchol_cancel(to_interrupt); // NOLINT(bugprone-signal-handler,cert-sig30-c): it is safe there
}

/* The whole factorization is one task, which takes far more processor time than the timer's. */
static void a_cancellation_reaches_inside_a_task(void **state)
{
    to_interrupt = solver_with("%s leaves=1 workers=1", (char *)*state);
    assert_ok(analyse(to_interrupt, cube(45)));
    signal(SIGVTALRM, interrupt);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {.tv_usec = 20000}}, NULL);
    assert_status(nestchol_factor(to_interrupt), NESTCHOL_CANCELLED, "cancelled");
    nestchol_destroy(to_interrupt);
}

static void a_good_guess_saves_iterations(void **state)
{
    const matrix a = poisson(30);
    const double *b = random_vector(a.n, 1);
    double *guess = NEW(double, a.n), *x = NEW(double, a.n);
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    solution(solver, a, b);
    const int64_t from_zero = nestchol_get_report(solver)->iterations;
    assert_ok(nestchol_solve(solver, 1, b, NULL, 1e-5, guess));
    assert_ok(nestchol_solve(solver, 1, b, guess, 0, x));
    assert_ok(nestchol_solve(solver, 1, b, guess, 0, guess));
    assert_same_bits(a.n, guess, x);
    assert_at_most(residual_of(a, b, x), 1.001e-8);
    assert_true(finish(solver).iterations < from_zero);
}

static void x_may_overlap_b(void **state)
{
    const matrix a = poisson(side_for(*state));
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    for (int count = 1; count <= 5; count += 4)
        for (int shift = 0; shift <= 3; shift += 3) {
            double *b = random_vector(count * a.n + shift, 1), *x = NEW(double, count *a.n);
            assert_ok(nestchol_solve(solver, count, b, NULL, 0, x));
            assert_ok(nestchol_solve(solver, count, b, NULL, 0, b + shift));
            assert_same_bits(count * a.n, b + shift, x);
        }
    nestchol_destroy(solver);
}

/* The right-hand sides differ in size by many decades, and one is zero. */
static void many_vectors_agree_with_single_solves(void **state)
{
    enum { MOST = 20 };
    const matrix a = grid(16, 1, 1);
    const int64_t n = a.n;
    double *b = random_vector(MOST * n, 1), *alone = NEW(double, MOST *n);
    for (int64_t k = 0; k < MOST * n; k++)
        b[k] *= k / n == 2 ? 0 : pow(1e40, (int)(k / n % 5) - 2);
    nestchol_solver *solver = factored(a, "%s tol=1e-10", (char *)*state);
    for (int c = 0; c < MOST; c++)
        assert_ok(nestchol_solve(solver, 1, b + c * n, NULL, 0, alone + c * n));
    for (int count = 1; count <= MOST; count += side_for(*state) > 4 ? 6 : 1) {
        double *x = constant(count * n + 1, NAN);
        assert_ok(nestchol_solve(solver, count, b, NULL, 0, x));
        for (int c = 0; c < count; c++)
            assert_at_most(error_of(n, x + c * n, alone + c * n), 1e-8);
        assert_true(isnan(x[count * n]));
    }
    memset(alone + n, 0, n * sizeof *alone); /* the only guess that is not the answer already */
    assert_ok(nestchol_solve(solver, MOST, b, alone, 0, alone));
    for (int c = 0; c < MOST; c++)
        assert_at_most(residual_of(a, b + c * n, alone + c * n), 1.01e-10);
    nestchol_destroy(solver);
}

static void a_bad_vector_is_refused_before_any_x_is_written(void **state)
{
    enum { VECTORS = 10 };
    const matrix a = poisson(4);
    double *b = constant(VECTORS * a.n, 1), *x = constant(VECTORS * a.n, 7);
    b[VECTORS * a.n - 1] = NAN;
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    assert_refused(nestchol_solve(solver, VECTORS, b, NULL, 0, x), "entry 15");
    assert_same_bits(VECTORS * a.n, x, constant(VECTORS * a.n, 7));
    nestchol_destroy(solver);
}

static void one_call_needs_no_solver(void **state)
{
    (void)state;
    double x[4];
    assert_ok(solve_system(NULL, tridiagonal(4), constant(4, 1), x));
    assert_at_most(error_of(4, x, (double[]){2, 3, 3, 2}), 1e-7);
    assert_status(solve_system(NULL, scaled(identity(4), -1, NULL), x, x),
                  NESTCHOL_NOT_POSITIVE_DEFINITE, "flip");
}

#define UNDER_INEXACT_RULES(f)                                                                     \
    TEST_WITH(f, "method=drop"), TEST_WITH(f, "method=sample leaves=3 mapping=dynamic")

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNDER_INEXACT_RULES(each_solve_has_its_own_tolerance),
        UNDER_INEXACT_RULES(a_good_guess_saves_iterations),
        AT_BOTH_SIZES(the_energy_rule_reduces_the_starting_error),
        TEST_WITH(the_iteration_limit_leaves_an_x_to_go_on_from, "stop=residual"),
        TEST_WITH(the_iteration_limit_leaves_an_x_to_go_on_from, "stop=energy leaves=2"),
        AT_BOTH_SIZES(the_monitor_sees_every_iteration),
        TEST_WITH(a_cancelled_solve_gives_its_best_x, "stop=energy"),
        TEST_WITH(a_cancelled_solve_gives_its_best_x, "leaves=3"),
        AT_BOTH_SIZES(x_may_overlap_b),
        AT_BOTH_SIZES(many_vectors_agree_with_single_solves),
        TEST_WITH(a_bad_vector_is_refused_before_any_x_is_written, "method=auto"),
        UNDER_EACH_RULE(a_cancellation_reaches_inside_a_task, " drop-tol=1e-5"),
        TEST(one_call_needs_no_solver),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
