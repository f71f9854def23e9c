/* Applying the coarse correction of coarse.h. */
#include "solve/coarse.h"

#include <string.h>

#include "base/numbers.h"

void nc_restrict(const nc_coarse *coarse, const nc_coarse_part *part, int32_t n, int width,
                 const double *r, double *moments)
{
    const int64_t modes = coarse->modes;
    memset(moments, 0, (size_t)(part->count * modes * width) * sizeof *moments);
    for (int64_t i = 0; i < n; i++)
        for (int64_t c = 0; c < width; c++) {
            double *restrict to = moments + (part->local[i] * (int64_t)width + c) * modes;
            for (int64_t m = 0; m < modes; m++)
                to[m] += part->basis[i * modes + m] * r[i * width + c];
        }
}

void nc_coarse_clear(const nc_coarse *coarse, int width)
{
    memset(coarse->solution, 0, (size_t)coarse->size * (size_t)width * sizeof(double));
}

/* The position in the coarse factor of a part's moment k. */
static int64_t position_of(const nc_coarse *coarse, const nc_coarse_part *part, int width,
                           int64_t k)
{
    const int64_t modes = coarse->modes;
    return coarse->position[part->aggregate[k / modes / width] * modes + k % modes];
}

void nc_coarse_add(const nc_coarse *coarse, const nc_coarse_part *part, int width,
                   const double *moments)
{
    for (int64_t k = 0; k < (int64_t)part->count * coarse->modes * width; k++) {
        const int64_t i = position_of(coarse, part, width, k);
        coarse->solution[i * width + k / coarse->modes % width] +=
            coarse->factor.scale[i] * moments[k];
    }
}

void nc_coarse_solve(const nc_coarse *coarse, const nc_kernels *kernels, int width, double *rz)
{
    memset(rz, 0, NC_LANES * sizeof *rz);
    kernels->forward(&coarse->factor, width, coarse->solution, coarse->work, rz);
    kernels->backward(&coarse->factor, width, coarse->solution, coarse->work);
}

void nc_prolong(const nc_coarse *coarse, const nc_coarse_part *part, int32_t n, int width,
                double *moments, double *z)
{
    const int64_t modes = coarse->modes;
    for (int64_t k = 0; k < part->count * modes * width; k++) {
        const int64_t i = position_of(coarse, part, width, k);
        moments[k] = coarse->factor.scale[i] * coarse->solution[i * width + k / modes % width];
    }
    for (int64_t i = 0; i < n; i++)
        for (int64_t c = 0; c < width; c++) {
            const double *from = moments + (part->local[i] * (int64_t)width + c) * modes;
            double sum = 0;
            for (int64_t m = 0; m < modes; m++)
                sum += part->basis[i * modes + m] * from[m];
            z[i * width + c] += sum;
        }
}
