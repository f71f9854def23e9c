/* nestchol: a parallel solver for large sparse symmetric positive definite systems.
 * SPDX-License-Identifier: BSD-3-Clause
 *
 * The usual order of calls is create, set (options), analyse, factor, solve, destroy.
 * No call prints, exits, or keeps a pointer to the caller's arrays. One thread at a time may use
 * a solver; different solvers may be used from different threads at once. */
#ifndef NESTCHOL_H
#define NESTCHOL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NESTCHOL_API __attribute__((visibility("default")))

/* The library's version, as "major.minor.patch". */
NESTCHOL_API const char *nestchol_version(void);

/* ---- Statuses ---- */

typedef enum nestchol_status {
    NESTCHOL_OK = 0, /* of a solve: converged */
    /* The solve ran, and x holds the best iterate. */
    NESTCHOL_MAX_ITERATIONS = 1,
    NESTCHOL_ACCURACY_LIMIT = 2, /* rounding puts the tolerance out of reach */
    NESTCHOL_INCONSISTENT = 3,   /* A is singular and b is outside its range */
    NESTCHOL_CANCELLED = 4,
    /* The input was refused. */
    NESTCHOL_BAD_INPUT = 10,
    NESTCHOL_NOT_SYMMETRIC = 11,
    NESTCHOL_NOT_POSITIVE_DEFINITE = 12,
    NESTCHOL_TOO_LARGE = 13, /* past a stated limit on size */
    /* The machine failed us. */
    NESTCHOL_OUT_OF_MEMORY = 20,
    NESTCHOL_WRITE_FAILED = 21,
    NESTCHOL_RUNTIME_FAILED = 22
} nestchol_status;

/* The status in lower case without its prefix, such as "max_iterations". */
NESTCHOL_API const char *nestchol_status_name(nestchol_status status);

/* Why this thread's last call that did not return NESTCHOL_OK ended as it did. */
NESTCHOL_API const char *nestchol_message(void);

/* ---- Matrices ---- */

typedef enum nestchol_storage {
    NESTCHOL_BOTH_TRIANGLES = 0,
    NESTCHOL_ONE_TRIANGLE = 1 /* the lower or the upper one, with the diagonal */
} nestchol_storage;

/* A view of the caller's square CSR matrix. Rows may be unsorted, and duplicates are summed. */
typedef struct nestchol_matrix {
    int64_t n;
    const void *offsets;  /* n + 1 integers, of which the first equals base */
    const void *indices;  /* offsets[n] - base integers */
    const double *values; /* as many */
    int offset_bits;      /* 32 or 64; 0 means 32 */
    int index_bits;       /* 32 or 64; 0 means 32 */
    int base;             /* 0 or 1 */
    nestchol_storage storage;
} nestchol_matrix;

/* ---- The solver and its options ---- */

typedef struct nestchol_solver nestchol_solver;

NESTCHOL_API nestchol_status nestchol_create(nestchol_solver **solver);

/* Accepts NULL. StarPU stops with the last solver that used it, unless the host started it. */
NESTCHOL_API void nestchol_destroy(nestchol_solver *solver);

typedef enum nestchol_option_kind {
    NESTCHOL_OPTION_INTEGER,
    NESTCHOL_OPTION_REAL,
    NESTCHOL_OPTION_CHOICE
} nestchol_option_kind;

/* One row of the option table. The library owns it, and may add members at its end. */
typedef struct nestchol_option {
    const char *name; /* such as "drop-tol"; the setters also take '_' for '-' */
    nestchol_option_kind kind;
    const char *fallback; /* the default, as text that nestchol_set accepts */
    const char *choices;  /* such as "static|dynamic"; NULL for a number */
    double least, most;   /* a number's range */
    const char *help;
} nestchol_option;

/* Row `index` of the option table, or NULL past its end. */
NESTCHOL_API const nestchol_option *nestchol_option_at(int index);

/* Set an option from text or from a number. What is set wins over "preset", in any order. */
NESTCHOL_API nestchol_status nestchol_set(nestchol_solver *solver, const char *name,
                                          const char *value);
NESTCHOL_API nestchol_status nestchol_set_number(nestchol_solver *solver, const char *name,
                                                 double value);

/* Called on the solving thread after each iteration, with the largest relative residual among
 * the right-hand sides in hand. A nonzero result cancels the solve. */
typedef int (*nestchol_monitor)(void *context, int64_t iteration, double relative_residual);
NESTCHOL_API nestchol_status nestchol_set_monitor(nestchol_solver *solver, nestchol_monitor monitor,
                                                  void *context);

/* Make the call that is running on `solver` return NESTCHOL_CANCELLED soon. Safe in another
 * thread and in a signal handler; without effect between calls. */
NESTCHOL_API void nestchol_cancel(nestchol_solver *solver);

/* The caller's own partition, for later analyses: part[i] >= 0 is unknown i's part. Each part
 * becomes a subtree, and the separators are cut from the parts' borders. NULL removes it. */
NESTCHOL_API nestchol_status nestchol_set_partition(nestchol_solver *solver, int64_t n,
                                                    const int32_t *part);

/* Vectors that A nearly annihilates, n entries each and one after another, for a coarse
 * correction in later analyses. NULL removes them. */
NESTCHOL_API nestchol_status nestchol_set_near_null_space(nestchol_solver *solver, int64_t n,
                                                          int64_t count, const double *vectors);

/* The same with the rigid-body modes of a solid in 2 or 3 dimensions, whose unknowns are
 * interleaved by vertex. `coordinates` holds every vertex's x, then every y, then every z. */
NESTCHOL_API nestchol_status nestchol_set_coordinates(nestchol_solver *solver, int64_t vertices,
                                                      int64_t dimensions,
                                                      const double *coordinates);

/* ---- Solving ---- */

/* Check and copy A, choose the method, and build the tree. */
NESTCHOL_API nestchol_status nestchol_analyse(nestchol_solver *solver, const nestchol_matrix *a);

/* Build the preconditioner of the matrix that the solver holds. */
NESTCHOL_API nestchol_status nestchol_factor(nestchol_solver *solver);

typedef enum nestchol_reuse {
    NESTCHOL_REFACTOR = 0,          /* factor the new matrix on the old tree */
    NESTCHOL_KEEP_FACTOR = 1,       /* precondition the new matrix with the old factor */
    NESTCHOL_REFACTOR_WHEN_SLOW = 2 /* keep it until extra iterations have cost a factorization */
} nestchol_reuse;

/* Replace A by a matrix with the same pattern, without a new analysis. */
NESTCHOL_API nestchol_status nestchol_update(nestchol_solver *solver, const nestchol_matrix *a,
                                             nestchol_reuse reuse);

/* Solve A x = b for `count` right-hand sides, stored one after another with n entries each.
 * `guess` is NULL for a zero start, and may be x. A `tol` of 0 takes the option "tol".
 * If neither is given, an x that is right succeeds even where rounding keeps its residual high.
 * With several right-hand sides, the status is the worst of theirs. */
NESTCHOL_API nestchol_status nestchol_solve(nestchol_solver *solver, int64_t count, const double *b,
                                            const double *guess, double tol, double *x);

/* z = M^-1 r for `count` vectors. M is symmetric positive definite, and stays the same until the
 * next factorization. (nestchol_solve may factor again, under the method "auto", on a singular
 * matrix or from floats to doubles.) An exact factor that the solver chose to make in floats is
 * first made again in doubles. */
NESTCHOL_API nestchol_status nestchol_apply(nestchol_solver *solver, int64_t count, const double *r,
                                            double *z);

/* Analyse, factor and solve in one call. `solver` gives the options and takes the report; with
 * NULL the defaults hold. */
NESTCHOL_API nestchol_status nestchol_solve_system(nestchol_solver *solver,
                                                   const nestchol_matrix *a, const double *b,
                                                   double *x);

/* ---- Reports ---- */

/* What a solver has done. The solver owns it, and later versions may add members at its end. */
typedef struct nestchol_report {
    nestchol_status status;   /* of the last analyse, factor, update, solve or apply */
    int64_t n, nnz;           /* nnz counts both triangles */
    const char *method;       /* "diagonal", "sample", "drop" or "exact"; "" before an analysis */
    const char *reason;       /* why that method */
    int64_t iterations;       /* of the last solve; the most among its right-hand sides */
    double relative_residual; /* recomputed from x; the largest among the right-hand sides */
    int64_t levels;           /* the most on a path from a leaf to the root */
    int64_t leaves;
    int64_t block_size;
    double fill;            /* entries of L and D over entries of A's lower triangle */
    int64_t repairs;        /* factorizations redone after a breakdown */
    int64_t null_pivots;    /* pivots at rounding level: A is singular, or nearly so */
    int64_t factorizations; /* since the last analysis */
    int64_t workers;
    int64_t unused_cores; /* cores left idle by the limit that StarPU was built with */
    const char *scheduler;
    const char *mapping;
    int64_t peak_bytes; /* the most memory that the solver has held at once */
    double startup_seconds, analyse_seconds, factor_seconds, solve_seconds;
    double backward_error;      /* |b - A x| over the norm of |A| |x| + |b|; the largest */
    const char *converged_by;   /* "residual", "energy", "error", "backward_error", or "" */
    const char *workers_set_by; /* what chose the count of workers */
    const char *precision;      /* of an exact factor, "single" or "double"; otherwise "" */
} nestchol_report;

NESTCHOL_API const nestchol_report *nestchol_get_report(const nestchol_solver *solver);

/* The report as one JSON object, with its tables of levels, nodes, residuals and tasks when
 * `detailed` is nonzero. The text lasts until the next call on `solver`. */
NESTCHOL_API nestchol_status nestchol_report_json(nestchol_solver *solver, int detailed,
                                                  const char **json);

/* The properties of any square matrix, SPD or not, as one JSON object: n, nnz, symmetric,
 * diagonal_min, diagonal_max, components, block_size, method (null if A would be refused),
 * reason, and exact_factor (its entries, operations and bytes, or null). The text lasts until the
 * next call on `solver`, whose own matrix stays as it is. */
NESTCHOL_API nestchol_status nestchol_describe(nestchol_solver *solver, const nestchol_matrix *a,
                                               const char **json);

/* Write the tasks recorded under the option "record" as a Paje trace, for ViTE. */
NESTCHOL_API nestchol_status nestchol_write_trace(nestchol_solver *solver, const char *path);

/* One step of the elimination. */
typedef struct nestchol_pivot {
    int32_t row;   /* of A, from 0 */
    int32_t node;  /* that eliminated it, as in the detailed report's "nodes" */
    int32_t level; /* from 1; a node's levels follow the last of its descendants' */
} nestchol_pivot;

/* The factor's n pivots, in the order of their elimination. */
NESTCHOL_API nestchol_status nestchol_get_pivots(nestchol_solver *solver, nestchol_pivot *pivots);

/* The pattern of L and D in that order, on a grid of side x side cells, 1 <= side <= 32768.
 * Entry (i, j) counts in cells[side * (i * side / n) + j * side / n]; with side = n that is the
 * pattern itself. */
NESTCHOL_API nestchol_status nestchol_get_pattern(nestchol_solver *solver, int64_t side,
                                                  int64_t *cells);

/* ---- Files ---- */

/* `count` vectors of n entries, one after another. */
typedef struct nestchol_vectors {
    int64_t n, count;
    const double *values;
} nestchol_vectors;

/* A file's contents. The library owns them, and may add members at the end. */
typedef struct nestchol_file {
    const char *format;
    nestchol_matrix matrix;   /* from nestchol_read_matrix */
    nestchol_vectors vectors; /* with a matrix, its stored right-hand sides, if any */
} nestchol_file;

/* Read a file, recognised by its content; "-" is standard input. The workers of `solver` share
 * the parsing; with NULL the calling thread does it all. */
NESTCHOL_API nestchol_status nestchol_read_matrix(nestchol_solver *solver, const char *path,
                                                  nestchol_file **file);
NESTCHOL_API nestchol_status nestchol_read_vectors(nestchol_solver *solver, const char *path,
                                                   nestchol_file **file);
NESTCHOL_API void nestchol_free_file(nestchol_file *file);

typedef enum nestchol_format {
    NESTCHOL_MATRIX_MARKET = 0,
    NESTCHOL_PETSC_BINARY = 1
} nestchol_format;

/* Write a file that reads back to the same bits. `path` is replaced only once it is whole.
 * Either of `a` and `vectors` may be NULL; only PETSc's format holds both. */
NESTCHOL_API nestchol_status nestchol_write_file(const char *path, nestchol_format format,
                                                 const nestchol_matrix *a,
                                                 const nestchol_vectors *vectors);

#ifdef __cplusplus
}
#endif
#endif
