#include "solve/residual.h"

#include <math.h>

void nc_product_step(const nc_iterates *iterates, nc_vectors *v)
{
    static nc_precise_product *const builds[] = {NC_ADDRESSES_OF(nc_multiply_precisely)};
    const double *x[NC_LANES] = {NULL};
    nc_power scale[NC_LANES] = {{0}};
    for (int c = 0; c < iterates->count; c++) {
        x[c] = iterates->at[c].x;
        scale[c] = iterates->at[c].x_scale;
    }
    nc_fetch(v, x, scale, nc_summand_size(v->summand), v->x);
    builds[iterates->isa](&v->summand->matrix, v->width, iterates->count, v->x, v->q, v->y, v->p);
}

static void add_child(const nc_vectors *child, int count, nc_vectors *v)
{
    const nc_summand *s = child->summand;
    const int64_t width = v->width;
    for (int64_t h = 0; h < s->halo; h++)
        for (int64_t c = 0; c < count; c++) {
            const int64_t from = (s->own + h) * width + c, to = s->in_parent[h] * width + c;
            NC_ADD_EXACTLY(v->q[to], v->y[to], child->q[from]);
            v->y[to] += child->y[from];
            v->p[to] += child->p[from];
        }
}

/* Add the own unknowns first..end-1 of lane c to its norms. */
static void measure(const nc_iterate *at, int c, int64_t first, int64_t end, nc_vectors *v)
{
    const nc_iterate it = *at;
    const nc_summand *summand = v->summand;
    nc_norms norms = v->norms[c];
    for (int64_t k = first; k < end; k++) {
        const int64_t i = summand->original[k], j = k * v->width + c;
        const double inverse = summand->inverse_diagonal[k], diagonal = 1 / inverse;
        const double b = it.b ? nc_times(it.b[i], it.b_scale) : 0, x = v->x[j];
        const double r = b - v->q[j] - v->y[j], s = v->p[j] + fabs(b);
        if (it.r)
            it.r[i] = r;
        norms.r += nc_square(r * it.unit);
        norms.b += nc_square(b * it.unit);
        norms.s += nc_square(s * it.unit);
        norms.row_r += nc_square(r * inverse);
        norms.row_s += nc_square(s * inverse);
        norms.scaled_r += r * inverse * r;
        norms.scaled_s += s * inverse * s;
        norms.x += x * x;
        norms.scaled_x += x * diagonal * x;
        norms.energy += x * (v->q[j] + v->y[j]);
        if (it.previous) {
            const double d = x - nc_times(it.previous[i], it.x_scale);
            norms.d += d * d;
            norms.scaled_d += d * diagonal * d;
        }
    }
    v->norms[c] = norms;
}

static void add_norms(const nc_norms *from, nc_norms *to)
{
    for (int k = 0; k < NC_NORM_COUNT; k++)
        to->all[k] += from->all[k];
}

void nc_residual_step(const nc_iterates *iterates, const nc_vectors *const children[2],
                      nc_vectors *v)
{
    const int64_t own = v->summand->own;
    for (int c = 0; c < iterates->count; c++)
        v->norms[c] = (nc_norms){0};
    for (int side = 0; children && side < 2; side++) {
        add_child(children[side], iterates->count, v);
        for (int c = 0; c < iterates->count; c++)
            add_norms(&children[side]->norms[c], &v->norms[c]);
    }
    for (int64_t first = 0; first < own; first += NC_CACHED_ROWS)
        for (int c = 0; c < iterates->count; c++)
            measure(&iterates->at[c], c, first, NC_MIN(first + NC_CACHED_ROWS, own), v);
}
