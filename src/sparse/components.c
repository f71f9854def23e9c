#include "sparse/components.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"

static int32_t find_root(int32_t *parent, int32_t i)
{
    while (parent[i] != i)
        i = parent[i] = parent[parent[i]];
    return i;
}

static bool sums_to_zero(const nc_csr *a, int32_t i)
{
    double sum = 0, size = 0;
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
        sum += a->value[p];
        size += fabs(a->value[p]);
    }
    return fabs(sum) <= NC_ROUNDING * size;
}

nestchol_status nc_find_components(const nc_csr *a, nc_arena *arena, nc_components *components)
{
    int32_t *of = NC_NEW(arena, int32_t, a->n), *size = NC_ZEROS(arena, int32_t, a->n);
    NC_CHECK(arena);
    for (int32_t i = 0; i < a->n; i++)
        of[i] = i;
    for (int32_t i = 0; i < a->n; i++)
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
            if (a->value[p] != 0) {
                const int32_t mine = find_root(of, i), other = find_root(of, a->index[p]);
                of[NC_MAX(mine, other)] = NC_MIN(mine, other);
            }
    *components = (nc_components){.n = a->n, .of = of, .size = size};
    for (int32_t i = 0; i < a->n; i++) { /* a parent comes before its children */
        of[i] = of[i] == i ? components->count++ : of[of[i]];
        size[of[i]]++;
    }
    for (int32_t i = 0; i < a->n; i++)
        if (size[of[i]] && !sums_to_zero(a, i))
            size[of[i]] = 0;
    for (int32_t c = 0; c < components->count; c++)
        components->floating += size[c] > 0;
    return NESTCHOL_OK;
}

double nc_remove_means(const nc_components *components, double *mean, double *v)
{
    double most = DBL_MIN, taken = 0, whole = 0;
    memset(mean, 0, (size_t)components->count * sizeof *mean);
    for (int32_t i = 0; i < components->n; i++) {
        const int32_t c = components->of[i];
        mean[c] += components->size[c] ? v[i] / components->size[c] : 0;
        most = fmax(most, fabs(v[i]));
    }
    for (int32_t i = 0; i < components->n; i++) {
        const double part = mean[components->of[i]];
        whole += (v[i] / most) * (v[i] / most);
        taken += (part / most) * (part / most);
        v[i] -= part;
    }
    return whole > 0 ? sqrt(taken / whole) : 0;
}
