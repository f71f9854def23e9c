#include "solve/steps.h"

#include <string.h>

static void clear(double *vector, int64_t first, int64_t end, int width)
{
    memset(vector + first * width, 0, (size_t)((end - first) * width) * sizeof *vector);
}

void nc_fetch(const nc_vectors *v, const double *const from[NC_LANES],
              const nc_power scale[NC_LANES], int32_t n, double *to)
{
    const int32_t *original = v->summand->original;
    const int64_t width = v->width;
    for (int64_t first = 0; first < n; first += NC_CACHED_ROWS)
        for (int c = 0; c < width; c++) {
            const double *array = from[c];
            const nc_power power = scale[c];
            for (int64_t i = first; i < n && i < first + NC_CACHED_ROWS; i++)
                to[i * width + c] = array ? nc_times(array[original[i]], power) : 0;
        }
}

nestchol_status nc_load_step(const nc_cg *cg, nc_arena *arena, nc_vectors *v)
{
    const int32_t size = nc_summand_size(v->summand);
    const int64_t width = cg->width, room = (size + NC_LANES) * width;
    if (v->width != width) {
        v->x = NC_NEW(arena, double, room);
        v->p = NC_NEW(arena, double, room);
        v->q = NC_NEW(arena, double, room);
        v->r = NC_NEW(arena, double, v->summand->own *width);
        v->y = NC_NEW(arena, double, (v->factor->size + NC_LANES) * width);
        v->work = NC_NEW(arena, double, v->factor->tallest_panel *width);
        v->moments =
            v->part ? NC_NEW(arena, double, width * v->part->count * cg->coarse->modes) : NULL;
        NC_CHECK(arena);
        v->width = cg->width;
    }
    clear(v->p, 0, size + NC_LANES, v->width);
    clear(v->x, 0, size + NC_LANES, v->width);
    return NESTCHOL_OK;
}

NC_INLINE void add_rows(int32_t count, const int32_t *place, int64_t width,
                        const double *restrict from, double *restrict to)
{
    for (int64_t k = 0; k < count; k++)
        for (int64_t c = 0; c < width; c++)
            to[place[k] * width + c] += from[k * width + c];
}

/* Add the halo of a child's vector into its parent's. */
static void add_halo(const nc_vectors *child, const double *from, double *to)
{
    const nc_summand *s = child->summand;
    if (child->width == 1)
        add_rows(s->halo, s->in_parent, 1, from + s->own, to);
    else
        add_rows(s->halo, s->in_parent, NC_LANES, from + (int64_t)s->own * NC_LANES, to);
}

/* Where the pivots from child `side` begin in its parent's y. */
static double *inherited_part(const nc_vectors *parent, int side)
{
    const int64_t first =
        nc_summand_size(parent->summand) + (side ? parent->factor->inherited[0] : 0);
    return parent->y + first * parent->width;
}

NC_INLINE void pick_rows(int32_t count, const int32_t *place, int64_t width,
                         const double *restrict from, double *restrict to)
{
    for (int64_t k = 0; k < count; k++)
        for (int64_t c = 0; c < width; c++)
            to[k * width + c] = from[place[k] * width + c];
}

static void update_residual(const nc_cg *cg, const nc_vectors *const children[2], nc_vectors *v)
{
    const bool start = cg->stage == NC_START;
    if (start) {
        const double *r[NC_LANES];
        nc_power scale[NC_LANES];
        for (int c = 0; c < NC_LANES; c++) {
            r[c] = cg->lane[c].r;
            scale[c] = cg->lane[c].r_scale;
        }
        nc_fetch(v, r, scale, v->summand->own, v->r);
    }
    for (int c = 0; children && !start && c < 2; c++)
        add_halo(children[c], children[c]->q, v->q);
    v->sums = (nc_sums){0};
    /* At the start alpha is zero, and p stands in for q since it is finite. */
    cg->kernels->advance(v->summand->own, v->width, cg->alpha, start ? v->p : v->q,
                         v->factor->scale, v->factor->diagonal, v->r, v->y, &v->sums);
}

void nc_forward_step(const nc_cg *cg, const nc_vectors *const children[2], nc_vectors *v)
{
    update_residual(cg, children, v);
    for (int c = 0; children && c < 2; c++)
        nc_add_sums(&children[c]->sums, &v->sums);
    if ((cg->one_step && cg->stage == NC_ITERATE) || v->factor->diagonal)
        return;
    if (v->part)
        nc_restrict(cg->coarse, v->part, v->summand->own, v->width, v->r, v->moments);
    clear(v->y, v->summand->own, v->factor->size + NC_LANES, v->width);
    for (int c = 0; children && c < 2; c++) {
        const nc_vectors *child = children[c];
        add_halo(child, child->y, v->y);
        pick_rows(child->factor->passed_count, child->factor->passed, v->width, child->y,
                  inherited_part(v, c));
    }
    cg->kernels->forward(v->factor, v->width, v->y, v->work, v->sums.rz);
}

static void copy_down(const nc_vectors *parent, int side, const nc_vectors *v)
{
    const nc_summand *s = v->summand;
    const int64_t width = v->width;
    if (width == 1)
        pick_rows(s->halo, s->in_parent, 1, parent->y, v->y + s->own);
    else
        pick_rows(s->halo, s->in_parent, NC_LANES, parent->y, v->y + s->own * width);
    const double *inherited = inherited_part(parent, side);
    for (int64_t k = 0; k < v->factor->passed_count; k++)
        for (int64_t c = 0; c < width; c++)
            v->y[v->factor->passed[k] * width + c] = inherited[k * width + c];
}

/* Add to A p what the lane's pins hold. */
static void add_pins(const uint8_t *pinned, int c, nc_vectors *v)
{
    const nc_summand *s = v->summand;
    for (int64_t k = 0; pinned && k < s->own; k++)
        if (pinned[s->original[k]]) {
            const double p = v->p[k * v->width + c], force = p / s->inverse_diagonal[k];
            v->q[k * v->width + c] += force;
            v->curvature.pap[c] += p * force;
        }
}

void nc_backward_step(const nc_cg *cg, const nc_vectors *parent, int side, bool product,
                      nc_vectors *v)
{
    const nc_factor *factor = v->factor;
    const double *scale = factor->diagonal ? NULL : factor->scale;
    if (parent)
        copy_down(parent, side, v);
    v->curvature = (nc_curvature){0};
    cg->kernels->backward(factor, v->width, v->y, v->work);
    cg->kernels->redirect(nc_summand_size(v->summand), v->width, cg->alpha, cg->beta, v->y, scale,
                          product ? v->x : v->p, product ? v->p : v->x, v->curvature.xx);
    if (v->part)
        nc_prolong(cg->coarse, v->part, nc_summand_size(v->summand), v->width, v->moments,
                   product ? v->p : v->x);

    if (product)
        cg->kernels->multiply(&v->summand->matrix, v->width, v->p, v->q, &v->curvature);
    for (int c = 0; product && c < v->width; c++)
        add_pins(cg->lane[c].goal.pinned, c, v);
}

void nc_store_step(const nc_cg *cg, const nc_vectors *v)
{
    const int32_t *original = v->summand->original, n = v->summand->own;
    const int64_t width = v->width;
    for (int64_t first = 0; first < n; first += NC_CACHED_ROWS)
        for (int c = 0; c < width; c++) {
            double *const d = cg->lane[c].d;
            const nc_power scale = cg->lane[c].d_scale;
            const double alpha = cg->alpha[c];
            for (int64_t i = first; d && i < n && i < first + NC_CACHED_ROWS; i++)
                d[original[i]] = nc_times(v->x[i * width + c] + alpha * v->p[i * width + c], scale);
        }
}
