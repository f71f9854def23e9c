/* Two copies of the library in one process: the one that is linked in, and the shared one. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "../core/guest.h"

typedef struct copy {
    __typeof__(nestchol_create) *create;
    __typeof__(nestchol_set) *set;
    __typeof__(nestchol_solve_system) *solve_system;
    __typeof__(nestchol_destroy) *destroy;
    nestchol_solver *solver;
    nestchol_matrix a;
    double *b, *x;
    int failures;
} copy;

static copy linked, loaded;
static void *library;

#define FIND(name) ((__typeof__(name) *)dlsym(library, #name))

static void load_copies(void)
{
    library = dlopen(getenv("LIBRARY"), RTLD_NOW | RTLD_LOCAL);
    assert_non_null(library);
    const matrix a = poisson(20);
    linked = (copy){nestchol_create, nestchol_set,     nestchol_solve_system, nestchol_destroy,
                    .a = view(a),    constant(a.n, 1), NEW(double, a.n)};
    loaded = (copy){FIND(nestchol_create),  FIND(nestchol_set), FIND(nestchol_solve_system),
                    FIND(nestchol_destroy), .a = view(a),       linked.b,
                    NEW(double, a.n)};
    assert_true(loaded.create != linked.create);
}

static void solve_with(copy *c)
{
    if (!c->solver)
        c->failures += c->create(&c->solver) || c->set(c->solver, "method", "exact") ||
                       c->set(c->solver, "leaves", "4");
    c->failures += c->solve_system(c->solver, &c->a, c->b, c->x) != NESTCHOL_OK;
}

static void close_solver(copy *c)
{
    c->destroy(c->solver);
    c->solver = NULL;
}

static void assert_both_solved(void)
{
    assert_int_equal(linked.failures + loaded.failures, 0);
    assert_same_bits(linked.a.n, linked.x, loaded.x);
    assert_false(starpu_is_initialized());
}

static void copies_take_turns_and_the_first_may_leave_first(void)
{
    load_copies();
    for (int k = 0; k < 4; k++)
        solve_with(k % 2 ? &linked : &loaded);
    close_solver(&loaded);
    assert_int_equal(dlclose(library), 0);
    solve_with(&linked);
    assert_no_cpu_is_burnt();
    close_solver(&linked);
    assert_both_solved();
}

static void *come_and_go(void *c)
{
    for (int k = 0; k < 20; k++) {
        solve_with(c);
        close_solver(c);
    }
    return NULL;
}

static void copies_start_and_stop_starpu_in_two_threads(void)
{
    pthread_t thread;
    load_copies();
    assert_int_equal(pthread_create(&thread, NULL, come_and_go, &loaded), 0);
    come_and_go(&linked);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_both_solved();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ALONE(copies_take_turns_and_the_first_may_leave_first),
        ALONE(copies_start_and_stop_starpu_in_two_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
