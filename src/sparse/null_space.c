#include "sparse/null_space.h"

#include <string.h>

#include "base/numbers.h"

nestchol_status nc_open_null_space(const nc_csr *a, nc_arena *scratch, nc_null_space *space)
{
    nc_components *components = &space->components;
    if (a) {
        NC_TRY(nc_find_components(a, &space->arena, components));
        NC_TRY(nc_classify_components(a, &space->arena, scratch, components));
    } else {
        *components = (nc_components){1, NC_ZEROS(&space->arena, int32_t, space->n),
                                      NC_ZEROS(&space->arena, nc_support, 1), 0};
    }
    space->sums = NC_NEW(&space->arena, double, components->count);
    double *constant = NC_NEW(scratch, double, space->n);
    NC_CHECK(&space->arena);
    NC_CHECK(scratch);
    space->rounding = components->rounding;
    bool any = false;
    for (int32_t i = 0; i < space->n; i++) {
        constant[i] = components->support[components->of[i]].floating;
        any |= constant[i] != 0;
    }
    return any ? nc_add_null_vector(space, constant) : NESTCHOL_OK;
}

void nc_forget_null_space(nc_null_space *space)
{
    nc_arena_free(&space->arena);
    *space = (nc_null_space){.arena = space->arena};
}

nestchol_status nc_dot_by_component(const nc_null_space *space, const double *u,
                                    const double *weight, const double *v, double *sums)
{
    const int32_t *of = space->components.of;
    memset(sums, 0, (size_t)space->components.count * sizeof *sums);
    for (int32_t i = 0; i < space->n;) { /* a run of one component is summed in a register */
        const int32_t c = of[i];
        long double sum = 0;
        for (; i < space->n && of[i] == c; i++)
            sum += u[i] * (weight ? weight[i] : 1) * v[i];
        sums[c] += (double)sum;
    }
    return nc_reduce(space->reducer, NC_SUM, sums, space->components.count);
}

static nestchol_status normalise(const nc_null_space *space, const double *weight, double *v)
{
    NC_TRY(nc_dot_by_component(space, v, weight, v, space->sums));
    for (int32_t c = 0; c < space->components.count; c++)
        space->sums[c] = space->sums[c] > 0 ? 1 / sqrt(space->sums[c]) : 0;
    for (int32_t i = 0; i < space->n; i++)
        v[i] *= space->sums[space->components.of[i]];
    return NESTCHOL_OK;
}

nestchol_status nc_add_null_vector(nc_null_space *space, const double *v)
{
    double *plain = NC_COPY(&space->arena, double, space->n, v, space->n);
    double *weighted = NC_COPY(&space->arena, double, space->n, v, space->n);
    NC_CHECK(&space->arena);
    for (int pass = 0; pass < 2; pass++) /* the second takes what rounding left of the first */
        NC_TRY(nc_remove_null_part(space, NC_ORTHOGONALLY, plain));
    NC_TRY(normalise(space, NULL, plain));
    NC_TRY(normalise(space, space->diagonal, weighted));
    space->singular = true;
    space->plain[space->count] = plain;
    space->weighted[space->count++] = weighted;
    return NESTCHOL_OK;
}

static const double *basis_vector(const nc_null_space *space, nc_projection how, int k)
{
    return how == NC_ORTHOGONALLY ? space->plain[k] : space->weighted[k];
}

/* Put v's coefficients along the k-th vector of each component into the space's sums. */
static nestchol_status find_coefficients(const nc_null_space *space, nc_projection how, int k,
                                         const double *v)
{
    const double *weight = how == NC_AS_SOLUTION ? space->diagonal : NULL;
    return nc_dot_by_component(space, basis_vector(space, how, k), weight, v, space->sums);
}

nestchol_status nc_remove_null_part(const nc_null_space *space, nc_projection how, double *v)
{
    const double *weight = how == NC_AS_RESIDUAL ? space->diagonal : NULL;
    for (int k = 0; k < space->count; k++) {
        const double *null = basis_vector(space, how, k);
        NC_TRY(find_coefficients(space, how, k, v));
        for (int32_t i = 0; i < space->n; i++)
            v[i] -= space->sums[space->components.of[i]] * (null[i] * (weight ? weight[i] : 1));
    }
    return NESTCHOL_OK;
}

/* Gaussian elimination with partial pivoting on D^1/2 W, in each component. */
nestchol_status nc_choose_pins(const nc_null_space *space, nc_arena *scratch, uint8_t *pinned)
{
    const int64_t n = space->n;
    const int32_t *of = space->components.of;
    double *columns = NC_NEW(scratch, double, n * space->count), *multiple = space->sums;
    int32_t *pin = NC_NEW(scratch, int32_t, space->components.count);
    NC_CHECK(scratch);
    for (int k = 0; k < space->count; k++)
        for (int32_t i = 0; i < n; i++)
            columns[k * n + i] = sqrt(space->diagonal[i]) * space->weighted[k][i];
    memset(pinned, 0, (size_t)n);
    for (double *v = columns, *past = columns + n * space->count; v < past; v += n) {
        memset(pin, -1, (size_t)space->components.count * sizeof *pin);
        for (int32_t i = 0; i < n; i++)
            if (fabs(v[i]) > (pin[of[i]] < 0 ? 0 : fabs(v[pin[of[i]]])))
                pin[of[i]] = i;
        for (int32_t c = 0; c < space->components.count; c++)
            if (pin[c] >= 0)
                pinned[pin[c]] = 1;
        for (double *later = v + n; later < past; later += n) {
            for (int32_t c = 0; c < space->components.count; c++)
                multiple[c] = pin[c] < 0 ? 0 : later[pin[c]] / v[pin[c]];
            for (int32_t i = 0; i < n; i++)
                later[i] -= multiple[of[i]] * v[i];
        }
    }
    return NESTCHOL_OK;
}

nestchol_status nc_null_norm(const nc_null_space *space, nc_projection how, const double *v,
                             double unit, double *norm)
{
    double sum = 0;
    for (int k = 0; k < space->count; k++) {
        NC_TRY(find_coefficients(space, how, k, v));
        for (int32_t c = 0; c < space->components.count; c++)
            sum += nc_square(space->sums[c] * unit);
    }
    *norm = sqrt(sum);
    return NESTCHOL_OK;
}

nestchol_status nc_whole_norm(const nc_null_space *space, const double *v, double unit,
                              double *norm)
{
    double sum = 0;
    for (int32_t i = 0; i < space->n; i++)
        sum += nc_square(v[i] * unit);
    NC_TRY(nc_reduce(space->reducer, NC_SUM, &sum, 1));
    *norm = sqrt(sum);
    return NESTCHOL_OK;
}

nestchol_status nc_find_unbalanced(const nc_null_space *space, const nc_balance *balance,
                                   nc_arena *scratch, bool *found)
{
    typedef struct squares {
        long double b, size, null, weighted_null, diagonal, count;
    } squares;
    const int32_t count = space->components.count;
    const nc_mark mark = nc_arena_mark(scratch);
    squares *of = NC_ZEROS(scratch, squares, count);
    NC_CHECK(scratch);
    for (int32_t i = 0; i < space->n; i++) {
        const long double b = nc_times(balance->b[i], balance->b_scale), d = space->diagonal[i];
        const long double x = nc_times(balance->x[i], balance->x_scale);
        squares *own = &of[space->components.of[i]];
        own->b += b * b;
        own->size += b * b / d + x * x * d;
        own->diagonal += d;
        own->count++;
    }
    for (int k = 0; k < space->count; k++) {
        NC_TRY(find_coefficients(space, NC_ORTHOGONALLY, k, balance->r));
        for (int32_t c = 0; c < count; c++)
            of[c].null += (long double)space->sums[c] * space->sums[c];
        NC_TRY(find_coefficients(space, NC_AS_RESIDUAL, k, balance->r));
        for (int32_t c = 0; c < count; c++)
            of[c].weighted_null += (long double)space->sums[c] * space->sums[c];
    }
    *found = false;
    for (const squares *c = of; c < of + count; c++)
        *found |= sqrtl(c->null) > balance->share * sqrtl(c->b) &&
                  sqrtl(c->weighted_null) > balance->rounding * sqrtl(c->size) &&
                  sqrtl(c->weighted_null * c->count / c->diagonal) > balance->motion;
    nc_arena_rewind(scratch, mark);
    return NESTCHOL_OK;
}
