#include "solve/steps.h"

#include <string.h>

static const double ZEROS[NC_LANES], ONES[NC_LANES] = {1, 1, 1, 1, 1, 1, 1, 1};

static void clear(double *vector, int64_t first, int64_t end, int width)
{
    memset(vector + first * width, 0, (size_t)((end - first) * width) * sizeof *vector);
}

/* Bring the first n unknowns of each lane's b, or of its guess, into `to`. */
static void fetch(const nc_cg *cg, const nc_vectors *v, bool guess, int32_t n, double *to)
{
    const int32_t *original = v->summand->original;
    const int64_t width = cg->width;
    for (int64_t first = 0; first < n; first += 512) /* blocks of `to` stay in the cache */
        for (int c = 0; c < width; c++) {
            const nc_lane *lane = &cg->lane[c];
            const double *from = guess ? lane->guess : lane->b;
            const double multiplier = lane->multiplier / (guess ? cg->matrix_multiplier : 1);
            for (int64_t i = first; i < n && i < first + 512; i++)
                to[i * width + c] = from ? from[original[i]] * multiplier : 0;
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
    clear(v->x, cg->guessed ? size : 0, size + NC_LANES, v->width);
    if (cg->guessed)
        fetch(cg, v, true, size, v->x);
    return NESTCHOL_OK;
}

void nc_product_step(const nc_cg *cg, nc_vectors *v)
{
    /* p = y + 0 p is a don't-care: the recurrence starts afresh after this. */
    if (cg->round == NC_VERIFY)
        cg->kernels->redirect(nc_summand_size(v->summand), v->width, cg->alpha, ZEROS, v->y, NULL,
                              v->x, v->p, v->curvature.xx);
    cg->kernels->multiply(&v->summand->matrix, v->width, v->x, v->q, &v->curvature);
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

static void advance(const nc_cg *cg, nc_vectors *v, const double *alpha, const double *q,
                    nc_sums *sums)
{
    *sums = (nc_sums){0};
    cg->kernels->advance(v->summand->own, v->width, alpha, q, v->summand->inverse_diagonal,
                         v->factor->scale, v->factor->diagonal, v->r, v->y, sums);
}

NC_INLINE void weigh_x(nc_vectors *v, int64_t width)
{
    double sum[NC_LANES] = {0};
    for (int64_t i = 0; i < v->summand->own; i++) {
        const double diagonal = 1 / v->summand->inverse_diagonal[i];
        for (int64_t c = 0; c < width; c++)
            sum[c] += (diagonal * v->x[i * width + c]) * (diagonal * v->x[i * width + c]);
    }
    memcpy(v->sums.dx, sum, sizeof sum);
}

static void update_residual(const nc_cg *cg, const nc_vectors *const children[2], nc_vectors *v)
{
    const bool product = cg->round == NC_START ? cg->guessed : cg->round != NC_RESUME;
    for (int c = 0; children && product && c < 2; c++)
        add_halo(children[c], children[c]->q, v->q);
    if (cg->round == NC_START || cg->round == NC_VERIFY)
        fetch(cg, v, false, v->summand->own, v->r);
    if (!product || cg->round == NC_START) /* p stands in for q, since it is finite */
        advance(cg, v, ZEROS, v->p, &v->sums);
    if (cg->round == NC_START)
        v->b_sums = v->sums;
    if (product)
        advance(cg, v, cg->round == NC_ITERATE ? cg->alpha : ONES, v->q, &v->sums);
    if (product && cg->round != NC_ITERATE && v->width == 1)
        weigh_x(v, 1);
    else if (product && cg->round != NC_ITERATE)
        weigh_x(v, NC_LANES);
}

void nc_forward_step(const nc_cg *cg, const nc_vectors *const children[2], nc_vectors *v)
{
    update_residual(cg, children, v);
    for (int c = 0; children && c < 2; c++) {
        nc_add_sums(&children[c]->sums, &v->sums);
        if (cg->round == NC_START)
            nc_add_sums(&children[c]->b_sums, &v->b_sums);
    }
    if (cg->round == NC_VERIFY || nc_cg_hurries(cg) || v->factor->diagonal)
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
}

void nc_store_step(const nc_cg *cg, const nc_vectors *v)
{
    const int32_t *original = v->summand->original, n = v->summand->own;
    const int64_t width = v->width;
    for (int64_t first = 0; first < n; first += 512)
        for (int c = 0; c < width; c++) {
            const nc_lane *lane = &cg->lane[c];
            const double multiplier = cg->matrix_multiplier / lane->multiplier;
            for (int64_t i = first; lane->improved && lane->x && i < n && i < first + 512; i++)
                lane->x[original[i]] = v->x[i * width + c] * multiplier;
        }
}
