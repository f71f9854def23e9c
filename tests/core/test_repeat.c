/* One tree gives the same bits under every scheduler, mapping and count of workers. */
#include <stdlib.h>

#include "support.h"

static const char *const METHODS[] = {"drop", "sample", "exact"};
static const char *const MAPPINGS[] = {"mapping=static", "mapping=dynamic", "backward-adjust=off"};

static double *answer(matrix a, const char *scheduler, int method, int mapping, int workers)
{
    nestchol_solver *solver = factored(a, "method=%s %s workers=%d leaves=5", METHODS[method],
                                       MAPPINGS[mapping], workers);
    double *x = NEW(double, a.n);
    assert_ok(nestchol_solve(solver, 1, random_vector(a.n, 1), NULL, 1e-3, x));
    const nestchol_report *report = nestchol_get_report(solver);
    assert_string_equal(report->scheduler, scheduler);
    assert_string_equal(report->mapping, mapping == 1 ? "dynamic" : "static");
    assert_int_equal(report->workers, workers);
    nestchol_destroy(solver);
    return x;
}

static void start_under(const char *scheduler)
{
    assert_int_equal(setenv("STARPU_SCHED", scheduler, 1), 0);
    hold_runtime(NULL);
}

static void same_bits(void **state)
{
    const matrix a = grid(30, 1, 1);
    const double *truth[COUNT(METHODS)];
    assert_int_equal(setenv("STARPU_SCHED", "eager", 1), 0);
    for (int method = 0; method < COUNT(METHODS); method++)
        truth[method] = answer(a, "eager", method, 0, 1);
    start_under(*state);
    for (int method = 0; method < COUNT(METHODS); method++)
        for (int mapping = 0; mapping < COUNT(MAPPINGS); mapping++)
            for (int workers = 1; workers <= 2; workers++)
                assert_same_bits(a.n, answer(a, *state, method, mapping, workers), truth[method]);
}

#define UNDER(scheduler)                                                                           \
    ((struct CMUnitTest){"same_bits: " scheduler, same_bits, NULL, release_runtime, scheduler})

int main(void)
{
    const struct CMUnitTest tests[] = {UNDER("eager"), UNDER("dmda"), UNDER("ws"),
                                       UNDER("lws"),   UNDER("prio"), UNDER("dmdas")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
