#include "coarse/correction.h"

static void arrange_basis(void *view, nc_layout *layout)
{
    nc_coarse_basis *z = view;
    z->local = NC_ARRAY(layout, int32_t, z->size);
    z->value = NC_ARRAY(layout, float, (int64_t)z->size * z->modes);
    z->position = NC_ARRAY(layout, int32_t, (int64_t)z->count * z->modes);
    z->scale = NC_ARRAY(layout, double, (int64_t)z->count * z->modes);
}

nestchol_status nc_create_coarse_basis(nc_block *block, nc_coarse_basis *basis)
{
    return nc_block_create(block, arrange_basis, basis, sizeof *basis);
}

static nc_coarse_basis open_basis(const nc_block *block)
{
    nc_coarse_basis basis;
    nc_block_open(block, arrange_basis, &basis, sizeof basis);
    return basis;
}

/* Some rows of a coarse vector. */
typedef struct coarse_term {
    int64_t count, width;
    int32_t *position;
    double *value;
} coarse_term;

static void arrange_term(void *view, nc_layout *layout)
{
    coarse_term *t = view;
    t->position = NC_ARRAY(layout, int32_t, t->count);
    t->value = NC_ARRAY(layout, double, t->count * t->width);
}

/* A node works on moments, which keep an aggregate's modes together for each right-hand side. This
 * is the place of the node's k-th coarse unknown among them. */
static int64_t moment_of(int64_t modes, int64_t width, int64_t k, int64_t c)
{
    return (k / modes * width + c) * modes + k % modes;
}

nestchol_status nc_restrict(const nc_block *basis, int32_t n, int width, const double *r,
                            nc_arena *scratch, nc_block *term)
{
    const nc_coarse_basis z = open_basis(basis);
    const int64_t modes = z.modes;
    coarse_term t = {z.count * modes, .width = width};
    double *moments = NC_ZEROS(scratch, double, t.count *width);
    NC_CHECK(scratch);
    NC_TRY(nc_block_create(term, arrange_term, &t, sizeof t));
    for (int64_t i = 0; i < n; i++)
        for (int64_t c = 0; c < width; c++) {
            double *restrict to = moments + (z.local[i] * (int64_t)width + c) * modes;
            for (int64_t m = 0; m < modes; m++)
                to[m] += z.value[i * modes + m] * r[i * width + c];
        }
    for (int64_t k = 0; k < t.count; k++) {
        t.position[k] = z.position[k];
        for (int64_t c = 0; c < width; c++)
            t.value[k * width + c] = z.scale[k] * moments[moment_of(modes, width, k, c)];
    }
    return NESTCHOL_OK;
}

void nc_add_coarse_term(const nc_block *term, int width, double *coarse)
{
    coarse_term t;
    nc_block_open(term, arrange_term, &t, sizeof t);
    for (int64_t k = 0; k < t.count; k++)
        for (int64_t c = 0; c < width; c++)
            coarse[t.position[k] * (int64_t)width + c] += t.value[k * width + c];
}

nestchol_status nc_prolong(const nc_block *basis, int width, const double *coarse,
                           nc_arena *scratch, double *z)
{
    const nc_coarse_basis b = open_basis(basis);
    const int64_t modes = b.modes;
    double *moments = NC_NEW(scratch, double, b.count *modes *width);
    NC_CHECK(scratch);
    for (int64_t k = 0; k < b.count * modes; k++)
        for (int64_t c = 0; c < width; c++)
            moments[moment_of(modes, width, k, c)] =
                b.scale[k] * coarse[b.position[k] * (int64_t)width + c];
    for (int64_t i = 0; i < b.size; i++)
        for (int64_t c = 0; c < width; c++) {
            const double *from = moments + (b.local[i] * (int64_t)width + c) * modes;
            double sum = 0;
            for (int64_t m = 0; m < modes; m++)
                sum += b.value[i * modes + m] * from[m];
            z[i * width + c] += sum;
        }
    return NESTCHOL_OK;
}
