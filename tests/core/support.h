/* Seeded matrices and checks that the tests of the core share.
 *
 * Matrices and vectors live until the end of the test that made them. */
#ifndef NC_TESTS_CORE_SUPPORT_H
#define NC_TESTS_CORE_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <jansson.h>

#include "base/arena.h"
#include "base/numbers.h"
#include "nestchol.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* ---- Running ---- */

extern nc_arena test_arena;
#define NEW(type, count) NC_ZEROS(&test_arena, type, count)

int end_test(void **state);

/* A group's set-up and tear-down. StarPU runs with two workers in between, and starts only once. */
int hold_runtime(void **state);
int release_runtime(void **state);

/* A test, a test that finds a text of options in *state, and that under each method. */
#define TEST(f) cmocka_unit_test_teardown(f, end_test)
#define TEST_WITH(f, options) ((struct CMUnitTest){#f ": " options, f, NULL, end_test, options})
#define UNDER_EACH_RULE(f, more)                                                                   \
    TEST_WITH(f, "method=drop" more), TEST_WITH(f, "method=sample" more),                          \
        TEST_WITH(f, "method=exact" more)
#define UNDER_EACH_METHOD(f, more) TEST_WITH(f, "method=auto" more), UNDER_EACH_RULE(f, more)

/* A test that runs with no tree on a grid so small that it is dense, and with four leaves on one
 * that takes sparse levels. side_for gives the grid's side. */
#define AT_BOTH_SIZES(f) UNDER_EACH_METHOD(f, ""), UNDER_EACH_METHOD(f, " leaves=4")
int side_for(const char *options);

/* Run `body` in a forked child, and fail unless all its checks pass and it ends. */
void in_child(void (*body)(const void *context), const void *context);

/* ---- Matrices ---- */

/* CSR from 0, with both triangles. */
typedef struct matrix {
    int32_t n;
    int64_t *start;
    int32_t *index;
    double *value;
} matrix;

/* A matrix as a list of entries. All zeros is an empty list. */
typedef struct entries {
    int64_t count, capacity;
    struct entry {
        int32_t i, j;
        double value;
    } * at;
} entries;

void add_entry(entries *list, int32_t i, int32_t j, double value);
void add_edge(entries *list, int32_t i, int32_t j, double weight);
void add_matrix(entries *list, matrix a, int32_t offset);

/* Rows in the list's order with duplicates kept, or else sorted and summed. */
matrix unassembled(const entries *list, int32_t n);
matrix assembled(const entries *list, int32_t n);

nestchol_matrix view(matrix a);
double *entry_of(matrix a, int32_t i, int32_t j);

matrix identity(int32_t n);
matrix tridiagonal(int32_t n);
matrix from_dense(int32_t n, const double *values);

/* The 5-point operator on an m x m grid, whose edge weights are log-uniform over `decades` and
 * whose walls hold with the weight `wall`. */
matrix grid(int m, double wall, double decades);
matrix poisson(int m);

/* A sum of n random terms v v^T, with three entries of either sign in each, plus `shift` I. */
matrix random_spd(int32_t n, double shift, uint64_t seed);

/* Elastic bars between all neighbours of a jittered lattice of side^dimensions vertices, clamped at
 * one face, with interleaved unknowns. `coordinates` may be NULL. */
matrix truss(int side, int dimensions, double **coordinates);
matrix free_truss(int side, int dimensions, double **coordinates);

/* The 7-point Laplacian on an m x m x m grid. */
matrix cube(int m);

/* The blocks a and b along the diagonal. */
matrix beside(matrix a, matrix b);

/* poisson(m) beside a short chain with positive couplings. The whole looks like a graph Laplacian,
 * but that reading is useless on the chain, whose condition is bad. */
matrix deceptive(int m);

/* factor D A D, with D = diag(d), or the identity if d is NULL. */
matrix scaled(matrix a, double factor, const double *d);

/* A singular grid whose null vector is not constant. */
matrix rescaled_neumann(int side, const double **null_vector);

/* Unknown i becomes place[i] of n, or is removed if that is negative. */
matrix renumbered(matrix a, int32_t n, const int32_t *place);

/* ---- Vectors ---- */

double *constant(int64_t n, double value);
double *random_vector(int64_t n, uint64_t seed); /* uniform in [-1, 1) */
double *log_uniform_vector(int64_t n, double decades, uint64_t seed);
double *random_signs(int64_t n, uint64_t seed);
double *product_of(matrix a, const double *x);
double *dense(matrix a);
double dot(int64_t n, const double *x, const double *y);

/* By Gaussian elimination in quadruple precision, for sorted rows and a narrow band. */
double *banded_solution(matrix a, const double *b);

/* |b - A x| / |b| in the 2-norm, and |x - truth| / |truth| in the maximum norm. */
double residual_of(matrix a, const double *b, const double *x);
double error_of(int64_t n, const double *x, const double *truth);

/* The A-norm of x - y. */
double energy_distance(matrix a, const double *x, const double *y);

/* ---- Solvers ---- */

/* Options are words such as "method=drop leaves=4", given as for printf. */
#define OPTIONS_AT(k) __attribute__((format(printf, k, (k) + 1)))
nestchol_solver *solver_with(const char *options, ...) OPTIONS_AT(1);
nestchol_solver *factored(matrix a, const char *options, ...) OPTIONS_AT(2);
void set_options(nestchol_solver *solver, const char *options);

nestchol_status analyse(nestchol_solver *solver, matrix a);
nestchol_status update(nestchol_solver *solver, matrix a, nestchol_reuse reuse);
nestchol_status solve_system(nestchol_solver *solver, matrix a, const double *b, double *x);

/* x, from a solve that must converge and leave a true residual under 1e-8. */
double *solution(nestchol_solver *solver, matrix a, const double *b);

/* The same for a random b in A's range. Returns the iterations. */
int64_t iterations_on(nestchol_solver *solver, matrix a);

/* Destroy the solver, and give its last report, whose strings are gone. */
nestchol_report finish(nestchol_solver *solver);

/* M^-1 as a dense n x n matrix. */
double *inverse_of_preconditioner(nestchol_solver *solver, int32_t n);

/* The parsed text, and the detailed report. Each lasts until the next call of either. */
json_t *parsed(const char *text);
json_t *details_of(nestchol_solver *solver);
double number_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);

/* ---- Checks. A failure shows the options of the last solver made. ---- */

#define assert_ok(call) assert_status(call, NESTCHOL_OK, "")
#define assert_refused(call, words) assert_status(call, NESTCHOL_BAD_INPUT, words)
#define assert_status(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define assert_at_most(value, bound) check_at_most(value, bound, #value, __FILE__, __LINE__)
#define assert_same_bits(n, x, y) assert_true(same_bytes(x, y, (n) * sizeof(double)))

void assert_symmetric_and_positive(nestchol_solver *solver, int32_t n); /* of M */

bool same_bytes(const void *a, const void *b, size_t size);
void check_status(nestchol_status status, nestchol_status wanted, const char *words,
                  const char *file, int line);
void check_at_most(double value, double bound, const char *name, const char *file, int line);

#endif
