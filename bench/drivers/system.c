#include "system.h"

#include "support.h"

#include <endian.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PETSC_MATRIX_CLASS = 1211216 };

static void read_integers(FILE *file, int *items, size_t count)
{
    if (fread(items, sizeof *items, count, file) != count)
        die("the matrix file ends among its integers");
    for (size_t i = 0; i < count; i++)
        items[i] = (int)be32toh((uint32_t)items[i]);
}

static void read_reals(FILE *file, double *items, size_t count)
{
    if (fread(items, sizeof *items, count, file) != count)
        die("the matrix file ends among its values");
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &items[i], sizeof bits);
        bits = be64toh(bits);
        memcpy(&items[i], &bits, sizeof bits);
    }
}

matrix_rows read_matrix(const char *path, int block)
{
    FILE *file = open_file(path);
    int header[4];
    read_integers(file, header, 4);
    int n = header[1], nnz = header[3];
    if (header[0] != PETSC_MATRIX_CLASS || n != header[2] || n < 1 || nnz < 0)
        die("%s is not a square PETSc matrix with 32-bit indices", path);
    if (block < 1 || n % block)
        die("the block size %d does not divide the order %d", block, n);

    matrix_rows a = {.n = n, .count = n, .block = block};
    a.offsets = allocate((size_t)n + 1, sizeof *a.offsets);
    a.indices = allocate(nnz, sizeof *a.indices);
    a.values = allocate(nnz, sizeof *a.values);
    read_integers(file, a.offsets + 1, n);
    for (int i = 0; i < n; i++)
        a.offsets[i + 1] += a.offsets[i];
    read_integers(file, a.indices, nnz);
    read_reals(file, a.values, nnz);
    fclose(file);
    return a;
}

/* The next word outside a comment, as a number. */
static double read_number(FILE *file)
{
    char word[64];
    while (fscanf(file, "%63s", word) == 1) {
        if (word[0] != '%')
            return to_number(word);
        if (fscanf(file, "%*[^\n]") == EOF)
            break;
    }
    die("the coordinates end early");
}

double *read_coordinates(const char *path, const matrix_rows *a)
{
    FILE *file = open_file(path);
    double vertices = read_number(file), dimensions = read_number(file);
    if (a->block != 3 || dimensions != 3 || 3 * vertices != a->n)
        die("%s does not hold three coordinates for each block of three unknowns", path);
    double *coordinates = allocate(a->n, sizeof *coordinates);
    for (int i = 0; i < a->n; i++)
        coordinates[i] = read_number(file);
    fclose(file);
    return coordinates;
}

matrix_rows share_rows(const matrix_rows *a, int part, int parts)
{
    int64_t vertices = a->n / a->block;
    matrix_rows share = *a;
    share.first = a->block * (int)(vertices * part / parts);
    share.count = a->block * (int)(vertices * (part + 1) / parts) - share.first;
    share.offsets += share.first;
    return share;
}

void count_entries(const matrix_rows *a, int *inside, int *outside)
{
    for (int i = 0; i < a->count; i++) {
        int count = 0;
        for (int p = a->offsets[i]; p < a->offsets[i + 1]; p++)
            count += (unsigned)(a->indices[p] - a->first) < (unsigned)a->count;
        inside[i] = count;
        outside[i] = a->offsets[i + 1] - a->offsets[i] - count;
    }
}

matrix_rows upper_triangle(const matrix_rows *a)
{
    matrix_rows upper = {a->n, a->first, a->count, a->block,
                         .offsets = allocate(a->count + 1, sizeof *a->offsets)};
    /* Only the pages that are filled become resident. */
    upper.indices = allocate(a->offsets[a->count] - a->offsets[0], sizeof *a->indices);
    upper.values = allocate(a->offsets[a->count] - a->offsets[0], sizeof *a->values);
    for (int i = 0, q = 0; i < a->count; upper.offsets[++i] = q)
        for (int p = a->offsets[i]; p < a->offsets[i + 1]; p++)
            if (a->indices[p] >= a->first + i) {
                upper.indices[q] = a->indices[p];
                upper.values[q++] = a->values[p];
            }
    return upper;
}

void multiply(const matrix_rows *a, const double *x, double *y)
{
    for (int i = 0; i < a->count; i++) {
        long double sum = 0; /* so that the check adds little rounding of its own */
        for (int p = a->offsets[i]; p < a->offsets[i + 1]; p++)
            sum += (long double)a->values[p] * x[a->indices[p]];
        y[i] = (double)sum;
    }
}

void free_rows(matrix_rows *a)
{
    free(a->offsets);
    free(a->indices);
    free(a->values);
    free(a->coordinates);
}
