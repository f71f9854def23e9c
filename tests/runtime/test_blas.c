/* Dense factorizations on each build of OpenBLAS. The argument names the one that must be loaded.
 */
#include <cblas.h>
#include <dirent.h>
#include <dlfcn.h>

#include "../core/guest.h"
#include "blas_spy.h"

static void two_workers_make_the_factor_that_one_does(void)
{
    enum { BLOCKS = 8, EACH = 800 }; /* expanders, whose fronts are large enough for the BLAS */
    entries list = {0};
    for (int k = 0; k < BLOCKS; k++)
        add_matrix(&list, random_spd(EACH, 4, k), k * EACH);
    const matrix a = assembled(&list, BLOCKS * EACH);
    const double *b = random_vector(a.n, 1), *first = NULL;
    for (int k = 0; k < 6; k++) {
        nestchol_solver *solver = factored(a, "method=exact leaves=8 workers=%d", k ? 2 : 1);
        const double *x = solution(solver, a, b);
        first = first ? first : x;
        assert_same_bits(a.n, x, first);
        nestchol_destroy(solver);
    }
    assert_int_equal(blas_spy.overlaps == 0, openblas_get_parallel() == OPENBLAS_SEQUENTIAL);
}

static int count_threads(void)
{
    int count = 0;
    DIR *threads = opendir("/proc/self/task");
    assert_non_null(threads);
    for (const struct dirent *entry; (entry = readdir(threads));)
        count += entry->d_name[0] != '.';
    closedir(threads);
    return count;
}

/* OpenMP keeps a team for as long as the thread that started it lives. */
static void no_worker_starts_threads(void)
{
    nestchol_solver *first = solver_at_work("method=exact workers=2");
    const int before = count_threads();
    nestchol_destroy(factored(truss(12, 3, NULL), "method=exact leaves=4"));
    assert_int_equal(count_threads(), before);
    nestchol_destroy(first);
}

static void the_callers_openmp_count_is_kept(void)
{
    void (*set)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "omp_set_num_threads");
    int (*get)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "omp_get_max_threads");
    set(5);
    nestchol_solver *solver = factored(random_spd(1000, 3, 1), "method=exact");
    assert_string_equal(nestchol_get_report(solver)->scheduler, "none");
    assert_true(blas_spy.begun > 0);
    assert_int_equal(get(), 5);
    assert_int_equal(count_threads(), 1);
    nestchol_destroy(solver);
}

int main(int argc, char **argv)
{
    static const char *const builds[] = {[OPENBLAS_SEQUENTIAL] = "serial",
                                         [OPENBLAS_THREAD] = "pthread",
                                         [OPENBLAS_OPENMP] = "openmp"};
    assert_int_equal(argc, 2);
    assert_string_equal(builds[openblas_get_parallel()], argv[1]);
    const struct CMUnitTest tests[] = {ALONE(two_workers_make_the_factor_that_one_does),
                                       ALONE(no_worker_starts_threads)};
    const struct CMUnitTest openmp[] = {ALONE(the_callers_openmp_count_is_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL) +
           (openblas_get_parallel() == OPENBLAS_OPENMP ? cmocka_run_group_tests(openmp, NULL, NULL)
                                                       : 0);
}
