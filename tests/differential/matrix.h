/* A square sparse matrix: its assembly, and residuals in twice the working precision. */
#ifndef DIFFERENTIAL_MATRIX_H
#define DIFFERENTIAL_MATRIX_H

#include <float.h>

#define UNIT_ROUNDOFF (DBL_EPSILON / 2)

/* CSR with both triangles, sorted rows and no duplicates. */
typedef struct matrix {
    int n;
    int *offsets, *indices;
    double *values;
} matrix;

typedef struct triplet {
    int row, column;
    double value;
} triplet;

typedef struct triplets {
    int count, capacity;
    triplet *entries;
} triplets;

void add_entry(triplets *list, int row, int column, double value);

/* Add weight g g^T, where g holds `count` coefficients at the given unknowns. */
void add_square(triplets *list, double weight, int count, const int *unknowns, const double *g);

/* Add weight (e_i - e_j) (e_i - e_j)^T. */
void add_spring(triplets *list, double weight, int i, int j);

/* Sum the list in double precision, as a user's code would, and free it. */
matrix assemble(int n, triplets *list);
void free_matrix(matrix *a);

double *diagonal_entry(const matrix *a, int i);
int longest_row(const matrix *a);

/* r = b - A x, as if computed with 106 bits and then rounded. A NULL b is zero. */
void residual(const matrix *a, const double *b, const double *x, double *r);

/* m = |A| |x| + |b|, the size of the terms that cancel in the residual. */
void magnitude(const matrix *a, const double *b, const double *x, double *m);

/* Long double has the range for the square of any double. */
long double dot(int n, const double *x, const double *y);
long double norm(int n, const double *x);
long double energy_norm(const matrix *a, const double *x);

/* part / whole, where 0 / 0 is 0. */
double ratio(long double part, long double whole);

#endif
