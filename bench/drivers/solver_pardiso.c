/* MKL's PARDISO. MKL is no part of Debian, so it is loaded from the file that BENCH_MKL names. */
#include "solver.h"
#include "support.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { SPD = 2, PARAMETERS = 64 };
enum { ANALYSE = 11, FACTOR = 22, SOLVE = 33, RELEASE = -1 };
enum { ORDERING = 1, ENTRIES = 17, TWO_LEVELS = 23, FROM_ZERO = 34 }; /* places in iparm */

static void (*pardiso_init)(void *, const int *, int *);
static void (*pardiso)(void *, const int *, const int *, const int *, const int *, const int *,
                       const double *, const int *, const int *, int *, const int *, int *,
                       const int *, double *, double *, int *);

static void *handle[PARAMETERS];
static int parameter[PARAMETERS];
static matrix_rows upper;

static void call(int phase, const double *b, double *x)
{
    const int one = 1, type = SPD, quiet = 0;
    int error = 0;
    pardiso(handle, &one, &one, &type, &phase, &upper.n, upper.values, upper.offsets, upper.indices,
            NULL, &one, parameter, &quiet, (double *)b, x, &error);
    if (error)
        die("PARDISO: error %d in phase %d", error, phase);
}

void solver_start(void)
{
    const char *path = getenv("BENCH_MKL");
    void *mkl = dlopen(path ? path : "libmkl_rt.so", RTLD_NOW | RTLD_GLOBAL);
    if (!mkl)
        die("%s", dlerror());
    *(void **)&pardiso_init = dlsym(mkl, "pardisoinit");
    *(void **)&pardiso = dlsym(mkl, "pardiso");
    pardiso_init(handle, &(int){SPD}, parameter);
    parameter[FROM_ZERO] = 1;

    /* A first solve loads the rest of MKL and starts its threads, which is not to be timed. */
    upper = (matrix_rows){1, .offsets = (int[]){0, 1}, (int[]){0}, (double[]){1}};
    call(ANALYSE, NULL, NULL);
    call(FACTOR, NULL, NULL);
    call(RELEASE, NULL, NULL);
    parameter[ENTRIES] = -1;
}

void solver_set(const char *name, const char *value)
{
    if (strcmp(name, "ordering") != 0 && strcmp(name, "two-levels") != 0)
        die("PARDISO has no option %s", name);
    parameter[strcmp(name, "ordering") ? TWO_LEVELS : ORDERING] = (int)to_number(value);
}

double solver_setup(const matrix_rows *a, double tol)
{
    (void)tol;
    upper = upper_triangle(a);
    call(ANALYSE, NULL, NULL);
    call(FACTOR, NULL, NULL);
    return 0;
}

void solver_refactor(const matrix_rows *a)
{
    (void)a;
    call(FACTOR, NULL, NULL);
}

void solver_solve(const double *b, double *x)
{
    call(SOLVE, b, x);
}

json_t *solver_report(void)
{
    return json_pack("{si sf}", "iterations", 0, "fill",
                     (double)parameter[ENTRIES] / upper.offsets[upper.n]);
}

void solver_stop(void)
{
    call(RELEASE, NULL, NULL);
    free_rows(&upper);
}
