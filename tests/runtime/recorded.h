/* A solve of a grid's Laplacian with every task recorded, for tests to inspect. */
#ifndef TESTS_RUNTIME_RECORDED_H
#define TESTS_RUNTIME_RECORDED_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "nestchol.h"

typedef struct run {
    nestchol_solver *solver;
    nestchol_matrix a; /* both triangles, with 32-bit integers */
    double *x;
    json_t *report, *tasks, *nodes;
} run;

/* Solve on a side x side grid, and check x. `options` are names and values in turn, then NULL. */
run solve_recorded(int side, const char *const *options);
#define SOLVE(side, ...) solve_recorded(side, (const char *const[]){__VA_ARGS__, NULL})

/* This stops StarPU, so the next run reads the environment afresh. */
void free_run(run *r);

/* Members that must exist. */
int integer_of(const json_t *object, const char *key);
double real_of(const json_t *object, const char *key);
bool has_text(const json_t *object, const char *key, const char *text);

/* Whether a task belongs to a leaf of the tree. */
bool on_leaf(const run *r, const json_t *task);

#endif
