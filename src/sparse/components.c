#include "sparse/components.h"

#include "base/numbers.h"

static int32_t find_root(int32_t *parent, int32_t i)
{
    while (parent[i] != i)
        i = parent[i] = parent[parent[i]];
    return i;
}

nestchol_status nc_find_components(const nc_csr *a, nc_arena *arena, nc_components *components)
{
    int32_t *of = NC_NEW(arena, int32_t, a->n);
    NC_CHECK(arena);
    for (int32_t i = 0; i < a->n; i++)
        of[i] = i;
    for (int32_t i = 0; i < a->n; i++)
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
            if (a->value[p] != 0) {
                const int32_t mine = find_root(of, i), other = find_root(of, a->index[p]);
                of[NC_MAX(mine, other)] = NC_MIN(mine, other);
            }
    *components = (nc_components){.of = of};
    for (int32_t i = 0; i < a->n; i++) /* a parent comes before its children */
        of[i] = of[i] == i ? components->count++ : of[of[i]];
    return NESTCHOL_OK;
}

/* The row sums of one component, where those at the rounding level of a double count as zero. */
typedef struct row_sums {
    long double total, squares;
    double excess, deficit; /* the most and minus the least, over the sum of the row's moduli */
    bool weak, strict;      /* some row is not diagonally dominant; some row strictly is */
    bool positive;          /* some coupling is */
    bool full_digits;       /* some row with a sum has a diagonal entry that was not rounded */
} row_sums;

/* Whether a number is a float, or has at most eight digits. */
static bool looks_rounded(double value)
{
    const double digits = value * pow(10, 7 - floor(log10(value)));
    return (float)value == value || fabs(digits - round(digits)) <= 8 * DBL_EPSILON * digits;
}

static void add_row(const nc_csr *a, int32_t i, row_sums *sums)
{
    long double sum = 0, size = 0, diagonal = 0;
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
        sum += a->value[p];
        size += fabs(a->value[p]);
        diagonal = a->index[p] == i ? a->value[p] : diagonal;
        sums->positive |= a->index[p] != i && a->value[p] > 0;
    }
    const long double noise = nc_sum_rounding(a->start[i + 1] - a->start[i]) * size;
    sums->weak |= 2 * diagonal - size < -noise;
    sums->strict |= 2 * diagonal - size > noise;
    if (fabsl(sum) <= noise)
        return;
    sums->full_digits = sums->full_digits || !looks_rounded((double)diagonal);
    sums->total += sum;
    sums->squares += sum * sum;
    sums->excess = fmax(sums->excess, (double)(sum / size));
    sums->deficit = fmax(sums->deficit, (double)(-sum / size));
}

/* Rounded entries leave row sums of either sign. If their total is positive the matrix may well be
 * definite, and they count as noise only if the entries show their rounding, no sum stands out, and
 * the total is within four standard deviations. */
static bool sums_are_noise(const row_sums *sums)
{
    if (fmax(sums->deficit, sums->excess) > NC_DATA_ROUNDING / 2)
        return false;
    return sums->total <= 0 || (!sums->full_digits && sums->excess <= 16 * sums->deficit &&
                                sums->total <= 4 * sqrtl(sums->squares));
}

nestchol_status nc_classify_components(const nc_csr *a, nc_arena *arena, nc_arena *scratch,
                                       nc_components *components)
{
    row_sums *sums = NC_ZEROS(scratch, row_sums, components->count);
    components->support = NC_ZEROS(arena, nc_support, components->count);
    NC_CHECK(scratch);
    NC_CHECK(arena);
    for (int32_t i = 0; i < a->n; i++)
        add_row(a, i, &sums[components->of[i]]);
    for (int32_t c = 0; c < components->count; c++) {
        const row_sums *s = &sums[c];
        const bool floating = sums_are_noise(s);
        components->support[c] =
            (nc_support){floating, floating ? !s->positive : s->strict && !s->weak};
        if (floating)
            components->rounding = fmax(components->rounding, fmax(s->excess, s->deficit));
    }
    return NESTCHOL_OK;
}
