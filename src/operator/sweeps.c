#include "operator/sweeps.h"

#include <string.h>

#include "coarse/correction.h"
#include "factor/factor.h"
#include "operator/kernels.h"

/* A node, with its blocks open. */
typedef struct node {
    const nc_pass *pass;
    const nc_node_blocks *blocks;
    const nc_kernels *kernels;
    int width;
    nc_summand summand;
    nc_vectors vectors;
    nc_factor factor; /* only if the pass sweeps */
    nc_sums *sums;
} node;

static node open_node(const nc_pass *pass, const nc_node_blocks *blocks, nc_sums *sums)
{
    *sums = (nc_sums){0};
    return (node){pass,
                  blocks,
                  nc_kernels_for(pass->isa),
                  pass->width,
                  nc_open_summand(blocks->summand),
                  nc_open_vectors(blocks->vectors),
                  blocks->factor ? nc_open_factor(blocks->factor) : (nc_factor){0},
                  sums};
}

/* Row `first` of a vector. */
static double *rows_of(const node *n, int vector, int64_t first)
{
    return nc_vector_at(&n->vectors, vector) + first * n->width;
}

/* ---- Updates and the product ---- */

static void update(const node *n, const nc_update *u, double *yy)
{
    const int32_t own = n->summand.own, halo = u->with_halo ? n->summand.halo : 0;
    const double *x = rows_of(n, u->x, 0);
    double *y = rows_of(n, u->y, 0);
    switch (u->kind) {
    case NC_ZERO:
        nc_clear_rows(y, 0, own + halo, n->width);
        break;
    case NC_LOAD:
        nc_gather_rows(&n->summand, u->arrays, own, n->width, y);
        n->kernels->square(own, n->width, y, yy);
        break;
    case NC_UNLOAD:
        nc_scatter_rows(&n->summand, y, n->width, u->arrays);
        break;
    case NC_AXPY:
        n->kernels->axpy(own, n->width, u->a, x, y, yy);
        n->kernels->axpy(halo, n->width, u->a, rows_of(n, u->x, own), rows_of(n, u->y, own),
                         (nc_scalars){0});
        break;
    case NC_XPAY:
        n->kernels->xpay(own + halo, n->width, x, u->a, y);
        break;
    }
}

static void update_all(const node *n)
{
    for (int k = 0; k < n->pass->update_count; k++)
        update(n, &n->pass->update[k], n->sums->yy[k]);
}

/* Add to A p what the pins of right-hand side c hold. */
static void add_pins(const node *n, int c, const double *p, double *q)
{
    const nc_summand *s = &n->summand;
    for (int64_t k = 0; k < s->own; k++)
        if (n->pass->pinned[c][s->original[k]]) {
            const double force = p[k * n->width + c] / s->inverse_diagonal[k];
            q[k * n->width + c] += force;
            n->sums->forms.pap[c] += p[k * n->width + c] * force;
        }
}

static void multiply(const node *n)
{
    if (n->pass->p == NC_NO_VECTOR)
        return;
    const int32_t size = nc_summand_size(&n->summand);
    double *p = rows_of(n, n->pass->p, 0), *q = rows_of(n, n->pass->q, 0);
    nc_clear_rows(p, size, size + NC_LANES, n->width);
    n->kernels->multiply(&n->summand.matrix, n->width, p, q, &n->sums->forms);
    for (int c = 0; c < n->width; c++)
        if (n->pass->pinned[c])
            add_pins(n, c, p, q);
}

void nc_pass_locally(const nc_pass *pass, const nc_node_blocks *blocks, nc_sums *sums)
{
    const node n = open_node(pass, blocks, sums);
    update_all(&n);
    multiply(&n);
}

/* ---- Rows that go to another node ---- */

typedef enum motion { ADD_TO_PLACES, PUT_AT_PLACES, TAKE_FROM_PLACES } motion;

/* Between a run of rows and the rows of a vector at some places. */
NC_INLINE void move_at(motion how, int32_t count, const int32_t *place, int64_t width,
                       double *restrict run, double *restrict vector)
{
    for (int64_t k = 0; k < count; k++)
        for (int64_t c = 0; c < width; c++)
            if (how == ADD_TO_PLACES)
                vector[place[k] * width + c] += run[k * width + c];
            else if (how == PUT_AT_PLACES)
                vector[place[k] * width + c] = run[k * width + c];
            else
                run[k * width + c] = vector[place[k] * width + c];
}

NC_INLINE void move_rows(motion how, int32_t count, const int32_t *place, int width, double *run,
                         double *vector)
{
    if (width == 1)
        move_at(how, count, place, 1, run, vector);
    else
        move_at(how, count, place, NC_BATCH, run, vector);
}

static void copy_rows(int64_t count, int width, const double *from, double *to)
{
    memcpy(to, from, (size_t)(count * width) * sizeof *to);
}

/* The row of z at which the pivots from child c begin. */
static int32_t first_inherited(const node *n, int c)
{
    return nc_summand_size(&n->summand) + (c == 1 ? n->factor.inherited[0] : 0);
}

/* ---- The way up ---- */

/* The rows that the product takes in a border with this halo. */
static int32_t product_rows(const node *n, int32_t halo)
{
    return n->pass->summed == NC_NO_VECTOR ? 0 : halo;
}

static bool sweeps_up(const node *n)
{
    return n->pass->z != NC_NO_VECTOR && !n->factor.diagonal;
}

static void sum_product(const node *n)
{
    for (int c = 0; c < 2 && n->blocks->child_border[c]; c++)
        move_rows(ADD_TO_PLACES, n->summand.child_halo[c], n->summand.child_place[c], n->width,
                  nc_border_rows(n->blocks->child_border[c], 0, n->width),
                  rows_of(n, n->pass->summed, 0));
}

static void take_from_child(const node *n, int c, double *z)
{
    const nc_block *border = n->blocks->child_border[c];
    const int32_t halo = n->summand.child_halo[c], first = product_rows(n, halo);
    move_rows(ADD_TO_PLACES, halo, n->summand.child_place[c], n->width,
              nc_border_rows(border, first, n->width), z);
    copy_rows(n->factor.inherited[c], n->width, nc_border_rows(border, first + halo, n->width),
              z + (int64_t)first_inherited(n, c) * n->width);
}

/* Room for the rows of the factor's tallest panel, which among strips is the first. */
static nestchol_status make_room(const nc_factor *factor, const nc_node_blocks *blocks, int width,
                                 double **work)
{
    const int64_t rows = blocks->strips.count > 0 ? factor->size : factor->dense.tallest;
    *work = rows > 0 ? NC_NEW(blocks->scratch, double, rows *width) : NULL;
    NC_CHECK(blocks->scratch);
    return NESTCHOL_OK;
}

/* z = D^-1 L^-1 S r */
static nestchol_status sweep_forward(const node *n)
{
    const nc_node_blocks *blocks = n->blocks;
    const int32_t own = n->summand.own;
    const double *r = rows_of(n, n->pass->r, 0);
    double *z = rows_of(n, n->pass->z, 0), *work;
    if (n->factor.scale)
        n->kernels->scale(own, n->width, n->factor.scale, r, z,
                          n->factor.diagonal ? n->sums->rz : (nc_scalars){0});
    else
        copy_rows(own, n->width, r, z);
    if (n->factor.diagonal)
        return NESTCHOL_OK;
    if (blocks->coarse)
        NC_TRY(
            nc_restrict(blocks->coarse_basis, own, n->width, r, blocks->scratch, blocks->coarse));
    NC_TRY(make_room(&n->factor, blocks, n->width, &work));
    nc_clear_rows(z, own, n->factor.size + NC_LANES, n->width);
    for (int c = 0; c < 2 && blocks->child_border[c]; c++)
        take_from_child(n, c, z);
    n->kernels->forward_sparse(&n->factor.columns, n->width, z, n->sums->rz);
    n->kernels->forward_dense(&n->factor.dense, n->width, z, work, n->sums->rz);
    for (int k = 0; k < blocks->strips.count; k++) {
        const nc_panels strip = nc_open_panels(blocks->strips.block[k]);
        n->kernels->forward_dense(&strip, n->width, z, work, n->sums->rz);
    }
    return NESTCHOL_OK;
}

static nestchol_status hand_up(const node *n, nc_block *border)
{
    const int32_t own = n->summand.own, halo = n->summand.halo, first = product_rows(n, halo);
    const int32_t swept = sweeps_up(n) ? halo + n->factor.passed_count : 0;
    NC_TRY(nc_resize_border(border, (int64_t)first + swept, n->width));
    if (first > 0)
        copy_rows(halo, n->width, rows_of(n, n->pass->summed, own),
                  nc_border_rows(border, 0, n->width));
    if (swept == 0)
        return NESTCHOL_OK;
    copy_rows(halo, n->width, rows_of(n, n->pass->z, own), nc_border_rows(border, first, n->width));
    move_rows(TAKE_FROM_PLACES, n->factor.passed_count, n->factor.passed, n->width,
              nc_border_rows(border, first + halo, n->width), rows_of(n, n->pass->z, 0));
    return NESTCHOL_OK;
}

nestchol_status nc_pass_up(const nc_pass *pass, const nc_node_blocks *blocks, nc_sums *sums)
{
    const node n = open_node(pass, blocks, sums);
    if (pass->summed != NC_NO_VECTOR)
        sum_product(&n);
    update_all(&n);
    if (pass->z != NC_NO_VECTOR)
        NC_TRY(sweep_forward(&n));
    return blocks->border ? hand_up(&n, blocks->border) : NESTCHOL_OK;
}

/* ---- The way down ---- */

static void take_from_parent(const node *n, double *z)
{
    const nc_block *border = n->blocks->border;
    copy_rows(n->summand.halo, n->width, nc_border_rows(border, 0, n->width),
              z + (int64_t)n->summand.own * n->width);
    move_rows(PUT_AT_PLACES, n->factor.passed_count, n->factor.passed, n->width,
              nc_border_rows(border, n->summand.halo, n->width), z);
}

static nestchol_status hand_down(const node *n, int c, double *z)
{
    nc_block *border = n->blocks->child_border[c];
    const int32_t halo = n->summand.child_halo[c], inherited = n->factor.inherited[c];
    NC_TRY(nc_resize_border(border, (int64_t)halo + inherited, n->width));
    move_rows(TAKE_FROM_PLACES, halo, n->summand.child_place[c], n->width,
              nc_border_rows(border, 0, n->width), z);
    copy_rows(inherited, n->width, z + (int64_t)first_inherited(n, c) * n->width,
              nc_border_rows(border, halo, n->width));
    return NESTCHOL_OK;
}

/* z = S L^-T z */
static nestchol_status sweep_backward(const node *n)
{
    const nc_node_blocks *blocks = n->blocks;
    double *z = rows_of(n, n->pass->z, 0), *work;
    NC_TRY(make_room(&n->factor, blocks, n->width, &work));
    if (blocks->border)
        take_from_parent(n, z);
    for (int k = blocks->strips.count - 1; k >= 0; k--) {
        const nc_panels strip = nc_open_panels(blocks->strips.block[k]);
        n->kernels->backward_dense(&strip, n->width, z, work);
    }
    n->kernels->backward_dense(&n->factor.dense, n->width, z, work);
    n->kernels->backward_sparse(&n->factor.columns, n->factor.size, n->width, z);
    for (int c = 0; c < 2 && blocks->child_border[c]; c++)
        NC_TRY(hand_down(n, c, z));
    if (n->factor.scale && !n->factor.diagonal)
        n->kernels->scale(nc_summand_size(&n->summand), n->width, n->factor.scale, z, z,
                          (nc_scalars){0});
    if (!blocks->coarse)
        return NESTCHOL_OK;
    const nc_vectors coarse = nc_open_vectors(blocks->coarse);
    return nc_prolong(blocks->coarse_basis, n->width, coarse.value, blocks->scratch, z);
}

nestchol_status nc_pass_down(const nc_pass *pass, const nc_node_blocks *blocks, nc_sums *sums)
{
    const node n = open_node(pass, blocks, sums);
    NC_TRY(sweep_backward(&n));
    update_all(&n);
    multiply(&n);
    return NESTCHOL_OK;
}

/* ---- The coarse level ---- */

nestchol_status nc_solve_coarse(const nc_pass *pass, const nc_block *factor, nc_block_list terms,
                                nc_arena *scratch, nc_block *solution, nc_sums *sums)
{
    const nc_kernels *kernels = nc_kernels_for(pass->isa);
    const nc_factor l = nc_open_factor(factor);
    double *work = NC_NEW(scratch, double, (int64_t)l.dense.tallest * pass->width);
    NC_CHECK(scratch);
    NC_TRY(nc_create_vectors(l.size, pass->width, 1, solution));
    double *y = nc_open_vectors(solution).value;
    nc_clear_rows(y, 0, l.size, pass->width);
    for (int k = 0; k < terms.count; k++)
        nc_add_coarse_term(terms.block[k], pass->width, y);
    *sums = (nc_sums){0};
    kernels->forward_dense(&l.dense, pass->width, y, work, sums->rz);
    kernels->backward_dense(&l.dense, pass->width, y, work);
    return NESTCHOL_OK;
}
