/* The linear system that a solver is given, and its files. */
#ifndef BENCH_SYSTEM_H
#define BENCH_SYSTEM_H

/* Rows first, ..., first + count - 1 of a symmetric matrix of order n, with both triangles.
 * Row first + i has the entries offsets[i], ..., offsets[i + 1] - 1, in any order. */
typedef struct matrix_rows {
    int n, first, count;
    int block; /* unknowns per vertex, interleaved; it divides first and count */
    int *offsets, *indices;
    double *values;
    double *coordinates; /* NULL, or of all n / 3 vertices: every x, then every y, then every z */
} matrix_rows;

/* All rows of the matrix in a PETSc binary file. */
matrix_rows read_matrix(const char *path, int block);

/* The coordinates of a's vertices, from a Matrix Market array. */
double *read_coordinates(const char *path, const matrix_rows *a);

/* Share `part` of `parts` of the rows of a whole matrix, as a view of its arrays. */
matrix_rows share_rows(const matrix_rows *a, int part, int parts);

/* How many entries of each row lie inside the square of a's own rows, and how many outside. */
void count_entries(const matrix_rows *a, int *inside, int *outside);

/* A copy of the entries from the diagonal on, with offsets from 0. */
matrix_rows upper_triangle(const matrix_rows *a);

/* y = A x, over a's rows. */
void multiply(const matrix_rows *a, const double *x, double *y);

void free_rows(matrix_rows *a);

#endif
