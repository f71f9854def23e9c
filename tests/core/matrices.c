/* The matrices and vectors of support.h. */
#include <stdlib.h>

#include "support.h"

/* ---- Matrices ---- */

void add_entry(entries *list, int32_t i, int32_t j, double value)
{
    if (list->count == list->capacity) {
        list->capacity = 4 * list->capacity + 64;
        list->at = NC_COPY(&test_arena, struct entry, list->capacity, list->at, list->count);
    }
    list->at[list->count++] = (struct entry){i, j, value};
}

void add_edge(entries *list, int32_t i, int32_t j, double weight)
{
    add_entry(list, i, i, weight);
    add_entry(list, j, j, weight);
    add_entry(list, i, j, -weight);
    add_entry(list, j, i, -weight);
}

void add_matrix(entries *list, matrix a, int32_t offset)
{
    for (int32_t i = 0; i < a.n; i++)
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
            add_entry(list, offset + i, offset + a.index[p], a.value[p]);
}

matrix unassembled(const entries *list, int32_t n)
{
    const matrix a = {n, NEW(int64_t, n + 2), NEW(int32_t, list->count), NEW(double, list->count)};
    int64_t *next = a.start + 1;
    for (int64_t k = 0; k < list->count; k++)
        next[list->at[k].i + 1]++;
    nc_accumulate(next, n);
    for (int64_t k = 0; k < list->count; k++) {
        const int64_t p = next[list->at[k].i]++;
        a.index[p] = list->at[k].j;
        a.value[p] = list->at[k].value;
    }
    return a;
}

matrix assembled(const entries *list, int32_t n)
{
    const matrix a = unassembled(list, n);
    double *sum = NEW(double, n);
    for (int64_t i = 0, from = 0, q = 0; i < n; a.start[++i] = q) {
        const int64_t end = a.start[i + 1];
        for (int64_t p = from; p < end; p++)
            sum[a.index[p]] += a.value[p];
        qsort(a.index + from, (size_t)(end - from), sizeof *a.index, nc_compare_int32);
        for (; from < end; from++) {
            const int32_t j = a.index[from];
            if (q > a.start[i] && a.index[q - 1] == j)
                continue;
            a.index[q] = j;
            a.value[q++] = sum[j];
            sum[j] = 0;
        }
    }
    return a;
}

nestchol_matrix view(matrix a)
{
    return (nestchol_matrix){a.n, a.start, a.index, a.value, .offset_bits = 64};
}

double *entry_of(matrix a, int32_t i, int32_t j)
{
    int64_t p = a.start[i];
    while (p < a.start[i + 1] && a.index[p] != j)
        p++;
    assert_true(p < a.start[i + 1]);
    return &a.value[p];
}

matrix identity(int32_t n)
{
    entries list = {0};
    for (int32_t i = 0; i < n; i++)
        add_entry(&list, i, i, 1);
    return unassembled(&list, n);
}

matrix tridiagonal(int32_t n)
{
    entries list = {0};
    for (int32_t i = 1; i < n; i++)
        add_edge(&list, i - 1, i, 1);
    add_entry(&list, 0, 0, 1);
    add_entry(&list, n - 1, n - 1, 1);
    return assembled(&list, n);
}

matrix from_dense(int32_t n, const double *values)
{
    entries list = {0};
    for (int32_t k = 0; k < n * n; k++)
        if (values[k] != 0)
            add_entry(&list, k / n, k % n, values[k]);
    return unassembled(&list, n);
}

matrix grid(int m, double wall, double decades)
{
    entries list = {0};
    for (int32_t i = 0; i < m * m; i++) {
        const int x = i % m, y = i / m;
        if (x > 0)
            add_edge(&list, i - 1, i, pow(10, decades * nc_uniform(1, i)));
        if (y > 0)
            add_edge(&list, i - m, i, pow(10, decades * nc_uniform(2, i)));
        add_entry(&list, i, i, wall * ((x == 0) + (x == m - 1) + (y == 0) + (y == m - 1)));
    }
    return assembled(&list, m * m);
}

matrix poisson(int m)
{
    return grid(m, 1, 0);
}

static void add_outer_product(entries *list, int count, const int32_t *index, const double *v)
{
    for (int p = 0; p < count; p++)
        for (int q = 0; q < count; q++)
            add_entry(list, index[p], index[q], v[p] * v[q]);
}

matrix random_spd(int32_t n, double shift, uint64_t seed)
{
    entries list = {0};
    const double *v = random_vector(3 * (int64_t)n, seed);
    for (int32_t i = 0; i < n; i++, v += 3) {
        const int32_t index[] = {i, (i + 1) % n, (int32_t)(n * nc_uniform(seed + 1, i))};
        add_outer_product(&list, 3, index, v);
        add_entry(&list, i, i, shift);
    }
    return assembled(&list, n);
}

/* How many lattice steps apart two vertices are along the axis where they differ most. */
static int steps_between(int side, int32_t u, int32_t v)
{
    int most = 0;
    for (; u || v; u /= side, v /= side)
        most = NC_MAX(most, abs(u % side - v % side));
    return most;
}

static matrix truss_held_by(double clamp, int side, int dimensions, double **coordinates)
{
    const int32_t vertices = (int32_t)pow(side, dimensions), n = vertices * dimensions;
    double *at = random_vector(n, 3);
    for (int32_t k = 0; k < n; k++)
        at[k] = at[k] / 5 + k % vertices / (int)pow(side, (int)(k / vertices)) % side;
    entries list = {0};
    for (int32_t u = 0; u < vertices; u++) {
        for (int32_t v = NC_MAX(0, u - 2 * vertices / side); v < u; v++) {
            if (steps_between(side, u, v) > 1)
                continue;
            int32_t index[6] = {0};
            double along[6] = {0};
            for (int c = 0; c < dimensions; c++) {
                index[c] = u * dimensions + c;
                index[dimensions + c] = v * dimensions + c;
                along[c] = at[c * vertices + u] - at[c * vertices + v];
                along[dimensions + c] = -along[c];
            }
            add_outer_product(&list, 2 * dimensions, index, along);
        }
        for (int c = 0; u % side == 0 && c < dimensions; c++)
            add_entry(&list, u * dimensions + c, u * dimensions + c, clamp);
    }
    if (coordinates)
        *coordinates = at;
    return assembled(&list, n);
}

matrix truss(int side, int dimensions, double **coordinates)
{
    return truss_held_by(1, side, dimensions, coordinates);
}

matrix free_truss(int side, int dimensions, double **coordinates)
{
    return truss_held_by(0, side, dimensions, coordinates);
}

matrix cube(int m)
{
    entries list = {0};
    for (int32_t i = 0; i < m * m * m; i++) {
        add_entry(&list, i, i, 6);
        for (int32_t step = 1; step <= m * m; step *= m)
            if (i / step % m > 0) {
                add_entry(&list, i, i - step, -1);
                add_entry(&list, i - step, i, -1);
            }
    }
    return assembled(&list, m * m * m);
}

matrix beside(matrix a, matrix b)
{
    entries list = {0};
    add_matrix(&list, a, 0);
    add_matrix(&list, b, a.n);
    return unassembled(&list, a.n + b.n);
}

matrix scaled(matrix a, double factor, const double *d)
{
    matrix b = a;
    b.value = NEW(double, a.start[a.n]);
    for (int32_t i = 0; i < a.n; i++)
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
            b.value[p] = factor * a.value[p] * (d ? d[i] * d[a.index[p]] : 1);
    return b;
}

matrix renumbered(matrix a, int32_t n, const int32_t *place)
{
    entries list = {0};
    for (int32_t i = 0; i < a.n; i++)
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
            if (place[i] >= 0 && place[a.index[p]] >= 0)
                add_entry(&list, place[i], place[a.index[p]], a.value[p]);
    return assembled(&list, n);
}

/* ---- Vectors ---- */

double *constant(int64_t n, double value)
{
    double *x = NEW(double, n);
    for (int64_t i = 0; i < n; i++)
        x[i] = value;
    return x;
}

double *random_vector(int64_t n, uint64_t seed)
{
    double *x = NEW(double, n);
    for (int64_t i = 0; i < n; i++)
        x[i] = 2 * nc_uniform(seed, i) - 1;
    return x;
}

double *log_uniform_vector(int64_t n, double decades, uint64_t seed)
{
    double *x = random_vector(n, seed);
    for (int64_t i = 0; i < n; i++)
        x[i] = pow(10, decades * x[i] / 2);
    return x;
}

double *random_signs(int64_t n, uint64_t seed)
{
    double *x = random_vector(n, seed);
    for (int64_t i = 0; i < n; i++)
        x[i] = copysign(1, x[i]);
    return x;
}

/* Quadruple precision holds the product of two doubles exactly. */
#ifdef __x86_64__
typedef __float128 quadruple;
#else
typedef long double quadruple;
#endif

static quadruple row_times(matrix a, int32_t i, const double *x)
{
    quadruple sum = 0;
    for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
        sum += (quadruple)a.value[p] * x[a.index[p]];
    return sum;
}

double *product_of(matrix a, const double *x)
{
    double *y = NEW(double, a.n);
    for (int32_t i = 0; i < a.n; i++)
        y[i] = (double)row_times(a, i, x);
    return y;
}

double *dense(matrix a)
{
    double *values = NEW(double, (int64_t)a.n *a.n);
    for (int64_t i = 0; i < a.n; i++)
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
            values[i * a.n + a.index[p]] += a.value[p];
    return values;
}

double dot(int64_t n, const double *x, const double *y)
{
    long double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += (long double)x[i] * y[i];
    return (double)sum;
}

double residual_of(matrix a, const double *b, const double *x)
{
    double r_norm = 0, b_norm = 0;
    for (int32_t i = 0; i < a.n; i++) {
        r_norm = hypot(r_norm, (double)(b[i] - row_times(a, i, x)));
        b_norm = hypot(b_norm, b[i]);
    }
    return r_norm == 0 ? 0 : r_norm / b_norm;
}

double *banded_solution(matrix a, const double *b)
{
    int64_t width = 0;
    for (int32_t i = 0; i < a.n; i++)
        width = NC_MAX(width, a.index[a.start[i + 1] - 1] - i);
    quadruple *u = NEW(quadruple, (a.n + width) * (width + 1)), *y = NEW(quadruple, a.n + width);
    double *x = NEW(double, a.n);
    for (int32_t i = 0; i < a.n; i++)
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
            if (a.index[p] >= i)
                u[i * width + a.index[p]] = a.value[p];
    for (int64_t k = 0; k < a.n; k++) {
        y[k] += b[k];
        for (int64_t i = k + 1; i <= k + width; i++) {
            const quadruple multiple = u[k * width + i] / u[k * width + k];
            y[i] -= multiple * y[k];
            for (int64_t j = i; j <= k + width; j++)
                u[i * width + j] -= multiple * u[k * width + j];
        }
    }
    for (int64_t k = a.n - 1; k >= 0; k--) {
        for (int64_t j = k + 1; j <= k + width; j++)
            y[k] -= u[k * width + j] * y[j];
        x[k] = (double)(y[k] /= u[k * width + k]);
    }
    return x;
}

double error_of(int64_t n, const double *x, const double *truth)
{
    double error = 0, size = 0;
    for (int64_t i = 0; i < n; i++) {
        error = isnan(x[i]) ? INFINITY : fmax(error, fabs(x[i] - truth[i]));
        size = fmax(size, fabs(truth[i]));
    }
    return error == 0 ? 0 : error / size;
}

double energy_distance(matrix a, const double *x, const double *y)
{
    double *e = NEW(double, a.n);
    for (int32_t i = 0; i < a.n; i++)
        e[i] = x[i] - y[i];
    return sqrt(dot(a.n, e, product_of(a, e)));
}

matrix rescaled_neumann(int side, const double **null_vector)
{
    const matrix a = grid(side, 0, 0);
    double *d = NEW(double, a.n), *v = NEW(double, a.n);
    for (int32_t i = 0; i < a.n; i++) {
        d[i] = 1 + nc_uniform(1, i);
        v[i] = 1 / d[i];
    }
    *null_vector = v;
    return scaled(a, 1, d);
}

matrix deceptive(int m)
{
    const int32_t n = m * m / 16;
    double *sign = NEW(double, n);
    for (int32_t i = 0; i < n; i++)
        sign[i] = i % 2 ? -1 : 1;
    return beside(poisson(m), scaled(tridiagonal(n), 1, sign));
}
