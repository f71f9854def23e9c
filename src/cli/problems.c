#include "cli/problems.h"

#include <math.h>
#include <stdlib.h>

#include "cli/command.h"

static uint64_t scramble(uint64_t x)
{
    for (int round = 0; round < 3; round++)
        x = (x ^ (x >> 31)) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return x;
}

/* The k-th number of the stream `seed`, uniform in [0, 1). The solver has streams of its own: a
 * problem must stay the same when those change. */
static double uniform(uint64_t seed, int64_t k)
{
    return (double)(scramble(scramble(seed) + (uint64_t)k) >> 11) * 0x1p-53;
}

static nc_problem new_problem(int64_t n, int64_t per_row)
{
    return (nc_problem){n, nc_new_array(n + 1, sizeof(int64_t)),
                        nc_new_array(n * per_row, sizeof(int32_t)),
                        nc_new_array(n * per_row, sizeof(double))};
}

/* Append to row i, whose end must have been set to its start. */
static void append(const nc_problem *a, int64_t i, int64_t j, double value)
{
    const int64_t p = a->start[i + 1]++;
    a->index[p] = (int32_t)j;
    a->value[p] = value;
}

static double *coefficients(const nc_grid *grid, int64_t n)
{
    double *k = nc_new_array(n, sizeof *k);
    for (int64_t i = 0; i < n; i++) {
        int64_t patch = 0;
        for (int64_t stride = 1; stride < n; stride *= grid->side)
            patch += i / stride % grid->side / grid->patch * stride;
        k[i] = pow(10, grid->decades * uniform(grid->seed, patch));
    }
    return k;
}

static double harmonic_mean(double a, double b)
{
    return 2 * a * b / (a + b);
}

/* A wall couples like a neighbour with the cell's own coefficient. */
nc_problem nc_grid_problem(const nc_grid *grid)
{
    const int64_t side = grid->side, n = side * side * (grid->dimensions == 3 ? side : 1);
    const nc_problem a = new_problem(n, grid->dimensions + 1);
    double *k = coefficients(grid, n);
    for (int64_t i = 0; i < n; i++) {
        a.start[i + 1] = a.start[i];
        double diagonal = 0;
        for (int64_t d = 0, stride = n / side; d < grid->dimensions; d++) {
            const int64_t place = i / stride % side;
            const double strength = d == 0 ? grid->anisotropy : 1;
            const double back = place > 0 ? harmonic_mean(k[i - stride], k[i]) : k[i];
            const double ahead = place + 1 < side ? harmonic_mean(k[i], k[i + stride]) : k[i];
            diagonal += strength * back + strength * ahead;
            if (place > 0)
                append(&a, i, i - stride, -strength * back);
            stride = stride > 1 ? stride / side : 1;
        }
        append(&a, i, i, diagonal);
    }
    free(k);
    return a;
}

static bool is_joined(const nc_problem *a, int64_t i, int64_t j)
{
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
        if (a->index[p] == j)
            return true;
    return false;
}

/* The first vertices form a clique. Each later one joins the owners of random ends of the edges so
 * far, which picks vertices in proportion to their degrees. */
nc_problem nc_network_problem(const nc_network *network)
{
    const int64_t n = network->vertices, edges = network->edges;
    const nc_problem a = new_problem(n, edges + 1);
    int32_t *owner = nc_new_array(2 * n * edges, sizeof *owner);
    int64_t ends = 0, draws = 0;
    for (int64_t i = 0; i < n; i++) {
        a.start[i + 1] = a.start[i];
        const double old_ends = (double)ends;
        for (int64_t e = 0; e < edges && e < i; e++) {
            int64_t j = e;
            if (i > edges) {
                do
                    j = owner[(int64_t)(old_ends * uniform(network->seed, draws++))];
                while (is_joined(&a, i, j));
            }
            append(&a, i, j, -1);
            a.value[a.start[j + 1] - 1] += 1; /* the diagonal ends each row */
            owner[ends++] = (int32_t)i;
            owner[ends++] = (int32_t)j;
        }
        append(&a, i, i, (double)(a.start[i + 1] - a.start[i]));
    }
    for (int64_t i = 0; i < n; i++)
        a.value[a.start[i + 1] - 1] += network->shift;
    free(owner);
    return a;
}
