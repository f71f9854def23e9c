#include "matrix.h"

#include "support.h"

#include <math.h>
#include <stdlib.h>

void add_entry(triplets *list, int row, int column, double value)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        list->entries = reallocate(list->entries, list->capacity, sizeof *list->entries);
    }
    list->entries[list->count++] = (triplet){row, column, value};
}

void add_square(triplets *list, double weight, int count, const int *unknowns, const double *g)
{
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            add_entry(list, unknowns[i], unknowns[j], weight * (g[i] * g[j]));
}

void add_spring(triplets *list, double weight, int i, int j)
{
    if (i != j)
        add_square(list, weight, 2, (int[]){i, j}, (double[]){1, -1});
}

/* Transpose, and sort by the new rows. The sort is stable, so a_ij and a_ji are summed in the same
 * order and come out equal. */
static void transpose(int n, triplets *list)
{
    int *next = allocate(n + 1, sizeof *next);
    triplet *sorted = allocate(list->count, sizeof *sorted);
    for (int k = 0; k < list->count; k++)
        next[list->entries[k].column + 1]++;
    for (int i = 0; i < n; i++)
        next[i + 1] += next[i];
    for (int k = 0; k < list->count; k++) {
        triplet entry = list->entries[k];
        sorted[next[entry.column]++] = (triplet){entry.column, entry.row, entry.value};
    }
    free(next);
    free(list->entries);
    list->entries = sorted;
}

matrix assemble(int n, triplets *list)
{
    transpose(n, list);
    transpose(n, list);
    matrix a = {n, allocate(n + 1, sizeof(int)), allocate(list->count, sizeof(int)),
                allocate(list->count, sizeof(double))};
    for (int i = 0, k = 0, stored = 0; i < n; i++) {
        for (; k < list->count && list->entries[k].row == i; k++) {
            if (stored == a.offsets[i] || a.indices[stored - 1] != list->entries[k].column)
                a.indices[stored++] = list->entries[k].column;
            a.values[stored - 1] += list->entries[k].value;
        }
        a.offsets[i + 1] = stored;
    }
    free(list->entries);
    *list = (triplets){0};
    return a;
}

void free_matrix(matrix *a)
{
    free(a->offsets);
    free(a->indices);
    free(a->values);
}

double *diagonal_entry(const matrix *a, int i)
{
    int k = a->offsets[i];
    while (a->indices[k] != i)
        k++;
    return &a->values[k];
}

int longest_row(const matrix *a)
{
    int longest = 0;
    for (int i = 0; i < a->n; i++)
        if (a->offsets[i + 1] - a->offsets[i] > longest)
            longest = a->offsets[i + 1] - a->offsets[i];
    return longest;
}

/* The rounding error of each product and each sum is itself a double, and is summed apart. */
void residual(const matrix *a, const double *b, const double *x, double *r)
{
    for (int i = 0; i < a->n; i++) {
        double sum = b ? b[i] : 0, lost = 0;
        for (int k = a->offsets[i]; k < a->offsets[i + 1]; k++) {
            double term = -a->values[k] * x[a->indices[k]];
            double next = sum + term;
            double taken = next - sum;
            lost += fma(-a->values[k], x[a->indices[k]], -term);
            lost += (sum - (next - taken)) + (term - taken);
            sum = next;
        }
        r[i] = sum + lost;
    }
}

void magnitude(const matrix *a, const double *b, const double *x, double *m)
{
    for (int i = 0; i < a->n; i++) {
        m[i] = fabs(b[i]);
        for (int k = a->offsets[i]; k < a->offsets[i + 1]; k++)
            m[i] += fabs(a->values[k] * x[a->indices[k]]);
    }
}

long double dot(int n, const double *x, const double *y)
{
    long double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (long double)x[i] * y[i];
    return sum;
}

long double norm(int n, const double *x)
{
    return sqrtl(dot(n, x, x));
}

long double energy_norm(const matrix *a, const double *x)
{
    double *product = allocate(a->n, sizeof *product);
    residual(a, NULL, x, product);
    long double energy = fabsl(dot(a->n, x, product));
    free(product);
    return sqrtl(energy);
}

double ratio(long double part, long double whole)
{
    return part == 0 ? 0 : (double)(part / whole);
}
