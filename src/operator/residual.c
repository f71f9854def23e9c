#include "operator/residual.h"

#include <math.h>
#include <string.h>

#include "operator/precise_product.h"

/* A x = high + low, and size = |A| |x|. A border holds the halo's rows of those three. */
enum { HIGH, LOW, SIZE, BORDER_PARTS, X = BORDER_PARTS };

typedef struct node {
    nc_summand summand;
    int width;
    double *vector[NC_RESIDUAL_VECTORS];
} node;

static void multiply(const nc_iterates *iterates, const node *n)
{
    static nc_precise_product *const builds[] = {NC_ADDRESSES_OF(nc_multiply_precisely)};
    const int32_t size = nc_summand_size(&n->summand);
    nc_arrays x = {0};
    for (int c = 0; c < iterates->count; c++) {
        x.at[c] = iterates->at[c].x;
        x.scale[c] = iterates->at[c].x_scale;
    }
    nc_gather_rows(&n->summand, &x, size, n->width, n->vector[X]);
    nc_clear_rows(n->vector[X], size, size + NC_LANES, n->width);
    builds[iterates->isa](&n->summand.matrix, n->width, iterates->count, n->vector[X],
                          n->vector[HIGH], n->vector[LOW], n->vector[SIZE]);
}

static void add_child(const node *n, int child, const nc_block *border, int count)
{
    const int64_t halo = n->summand.child_halo[child], width = n->width;
    const double *high = nc_border_rows(border, HIGH * halo, n->width),
                 *low = nc_border_rows(border, LOW * halo, n->width),
                 *size = nc_border_rows(border, SIZE * halo, n->width);
    for (int64_t h = 0; h < halo; h++)
        for (int64_t c = 0; c < count; c++) {
            const int64_t from = h * width + c, to = n->summand.child_place[child][h] * width + c;
            NC_ADD_EXACTLY(n->vector[HIGH][to], n->vector[LOW][to], high[from]);
            n->vector[LOW][to] += low[from];
            n->vector[SIZE][to] += size[from];
        }
}

static nestchol_status hand_up(const node *n, nc_block *border)
{
    const int64_t own = n->summand.own, halo = n->summand.halo;
    NC_TRY(nc_resize_border(border, BORDER_PARTS * halo, n->width));
    for (int k = 0; k < BORDER_PARTS; k++)
        memcpy(nc_border_rows(border, k * halo, n->width), n->vector[k] + own * n->width,
               (size_t)(halo * n->width) * sizeof(double));
    return NESTCHOL_OK;
}

/* Add the own unknowns first..end-1 of right-hand side c to its norms. */
static nc_norms measure(const node *n, const nc_iterate *at, int c, int64_t first, int64_t end,
                        nc_norms norms)
{
    const nc_iterate it = *at;
    const nc_summand *summand = &n->summand;
    const double *high = n->vector[HIGH], *low = n->vector[LOW], *size = n->vector[SIZE];
    for (int64_t k = first; k < end; k++) {
        const int64_t i = summand->original[k], j = k * n->width + c;
        const double inverse = summand->inverse_diagonal[k], diagonal = 1 / inverse;
        const double b = it.b ? nc_times(it.b[i], it.b_scale) : 0, x = n->vector[X][j];
        const double r = b - high[j] - low[j], s = size[j] + fabs(b);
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
        norms.energy += x * (high[j] + low[j]);
        if (it.previous) {
            const double d = x - nc_times(it.previous[i], it.x_scale);
            norms.d += d * d;
            norms.scaled_d += d * diagonal * d;
        }
    }
    return norms;
}

nestchol_status nc_find_node_residual(const nc_iterates *iterates, const nc_node_blocks *blocks,
                                      nc_norms *norms)
{
    const nc_vectors vectors = nc_open_vectors(blocks->vectors);
    node n = {nc_open_summand(blocks->summand), .width = (int)vectors.width};
    for (int k = 0; k < NC_RESIDUAL_VECTORS; k++)
        n.vector[k] = nc_vector_at(&vectors, k);
    multiply(iterates, &n);
    for (int child = 0; child < 2 && blocks->child_border[child]; child++)
        add_child(&n, child, blocks->child_border[child], iterates->count);
    const int64_t own = n.summand.own;
    memset(norms, 0, (size_t)iterates->count * sizeof *norms);
    for (int64_t first = 0; first < own; first += NC_CACHED_ROWS)
        for (int c = 0; c < iterates->count; c++)
            norms[c] = measure(&n, &iterates->at[c], c, first, NC_MIN(first + NC_CACHED_ROWS, own),
                               norms[c]);
    return blocks->border ? hand_up(&n, blocks->border) : NESTCHOL_OK;
}
