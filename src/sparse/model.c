#include "sparse/model.h"

nc_row_sum nc_model_row_sum(const nc_csr *a, const nc_model *model, double multiplier, int32_t i)
{
    double sum = 0, size = 0;
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
        const int32_t j = a->index[p];
        double v = multiplier * a->value[p] * nc_model_scale(a, model, multiplier, j);
        if (model->fields.of)
            v *= model->fields.of[j] == model->fields.of[i];
        sum += v;
        size += fabs(v);
    }
    const double scale = nc_model_scale(a, model, multiplier, i);
    return (nc_row_sum){scale * sum, scale * size * nc_sum_rounding(a->start[i + 1] - a->start[i])};
}
