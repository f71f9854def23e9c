#include "null_space.h"

#include "support.h"

#include <math.h>
#include <stdlib.h>

void free_null_space(null_space *null)
{
    free(null->component);
    for (int k = 0; k < MOST_MODES; k++)
        free(null->mode[k]);
}

/* The modes one after another, with room for one more vector behind them. */
static long double *copy_modes(const null_space *null)
{
    long double *copy = allocate((size_t)(null->modes + 1) * null->n, sizeof *copy);
    for (int k = 0; k < null->modes; k++)
        for (int i = 0; i < null->n; i++)
            copy[k * null->n + i] = null->mode[k][i];
    return copy;
}

/* v -= q (q^T v) / (q^T q), in each component. */
static void orthogonalise(const null_space *null, const long double *q, long double *v)
{
    long double *qv = allocate(null->components, sizeof *qv);
    long double *qq = allocate(null->components, sizeof *qq);
    for (int i = 0; i < null->n; i++) {
        qv[null->component[i]] += q[i] * v[i];
        qq[null->component[i]] += q[i] * q[i];
    }
    for (int i = 0; i < null->n; i++)
        if (q[i] != 0)
            v[i] -= q[i] * qv[null->component[i]] / qq[null->component[i]];
    free(qv);
    free(qq);
}

/* Gram-Schmidt, twice over, on the modes and then v. */
void project(const null_space *null, double *v)
{
    if (!null->modes)
        return;
    int n = null->n;
    long double *q = copy_modes(null), *last = q + null->modes * n;
    for (int i = 0; i < n; i++)
        last[i] = v[i];
    for (int k = 1; k <= null->modes; k++)
        for (int step = 0; step < 2 * k; step++)
            orthogonalise(null, q + step % k * n, q + k * n);
    for (int i = 0; i < n; i++)
        v[i] = (double)last[i];
    free(q);
}

/* The pivots of Gaussian elimination on the modes, in the scaling that gives A a unit diagonal. */
bool *choose_pins(const null_space *null, const matrix *a)
{
    int n = null->n;
    bool *pinned = allocate(n, sizeof *pinned);
    int *pivot = allocate(null->components, sizeof *pivot);
    long double *modes = copy_modes(null);
    for (int k = 0; k < null->modes; k++) {
        long double *v = modes + k * n, *largest = allocate(null->components, sizeof *largest);
        for (int i = 0; i < n; i++) {
            long double size = fabsl(v[i]) * sqrt(*diagonal_entry(a, i));
            if (size > largest[null->component[i]]) {
                largest[null->component[i]] = size;
                pivot[null->component[i]] = i;
            }
        }
        for (int c = 0; c < null->components; c++)
            pinned[pivot[c]] |= largest[c] > 0;
        free(largest);
        for (long double *w = v + n; w < modes + null->modes * n; w += n) {
            for (int i = 0; i < n; i++) {
                int p = pivot[null->component[i]];
                if (v[i] != 0 && i != p)
                    w[i] -= v[i] * w[p] / v[p];
            }
            for (int i = 0; i < n; i++)
                if (pinned[i])
                    w[i] = 0;
        }
    }
    free(modes);
    free(pivot);
    return pinned;
}
