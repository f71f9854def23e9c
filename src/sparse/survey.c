#include "sparse/survey.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "sparse/import.h"

/* |a_ij - a_ji| up to this much of sqrt(a_ii a_jj) counts as rounding. */
static const double SKEW_TOLERANCE = 1e-9;

typedef struct skew {
    double size;
    int32_t i, j;
} skew;

typedef struct pass {
    const nc_csr *a;
    nc_survey survey[NC_MOST_BANDS];
    skew worst[NC_MOST_BANDS];
} pass;

static const nc_survey NOTHING = {
    .least_diagonal = INFINITY, .most_diagonal = -INFINITY, .bad_row = INT32_MAX};

/* Symmetry is tested without a transpose: (i, j) flips bits of a hash that (j, i) flips back. */
static nestchol_status survey_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    pass *job = context;
    const nc_csr a = *job->a;
    const nc_range rows = nc_csr_band(&a, band);
    nc_survey s = NOTHING;
    for (int32_t i = rows.first; i < rows.end; i++) {
        const int64_t first = a.start[i], end = a.start[i + 1];
        int64_t lower = 0;
        uint64_t most = 0; /* moduli compare as their bits */
        for (int64_t p = first; p < end; p++) {
            const int32_t j = a.index[p];
            uint64_t bits;
            memcpy(&bits, &a.value[p], sizeof bits);
            bits &= -(uint64_t)(j != i);
            const uint64_t place = nc_pair_hash(i, j);
            s.pattern += place;
            s.pattern_skew ^= place;
            s.value_skew ^= nc_fold(place, bits);
            lower += j < i;
            most = NC_MAX(most, bits << 1);
        }
        const bool stored = first + lower < end && a.index[first + lower] == i;
        const double diagonal = stored ? a.value[first + lower] : 0;
        s.pattern_skew ^= stored ? nc_pair_hash(i, i) : 0;
        s.pattern -= stored ? nc_pair_hash(i, i) : 0;
        s.lower += lower;
        s.upper += end - first - lower - stored;
        double coupling;
        most >>= 1;
        memcpy(&coupling, &most, sizeof coupling);
        s.least_diagonal = NC_MIN(s.least_diagonal, diagonal);
        s.most_diagonal = NC_MAX(s.most_diagonal, diagonal);
        s.most_coupling = NC_MAX(s.most_coupling, coupling);
        if (diagonal < 0 || (diagonal == 0 && coupling > 0))
            s.bad_row = NC_MIN(s.bad_row, i);
    }
    job->survey[band] = s;
    return NESTCHOL_OK;
}

nestchol_status nc_survey_matrix(const nc_parallel *parallel, const nc_csr *a, nc_survey *survey)
{
    pass job = {.a = a};
    NC_TRY(nc_each(parallel, "survey", nc_csr_bands(a), survey_band, &job));
    *survey = NOTHING;
    for (int band = 0; band < nc_csr_bands(a); band++) {
        const nc_survey *s = &job.survey[band];
        survey->least_diagonal = fmin(survey->least_diagonal, s->least_diagonal);
        survey->most_diagonal = fmax(survey->most_diagonal, s->most_diagonal);
        survey->most_coupling = fmax(survey->most_coupling, s->most_coupling);
        survey->lower += s->lower;
        survey->upper += s->upper;
        survey->bad_row = NC_MIN(survey->bad_row, s->bad_row);
        survey->pattern += s->pattern;
        survey->pattern_skew ^= s->pattern_skew;
        survey->value_skew ^= s->value_skew;
    }
    return NESTCHOL_OK;
}

static int32_t name_of(nc_names names, int32_t i)
{
    return names.base + (names.global ? names.global[i] : i);
}

static nestchol_status compare_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    pass *job = context;
    const nc_csr *a = job->a;
    const nc_range rows = nc_csr_band(a, band);
    skew worst = {0};
    for (int32_t i = rows.first; i < rows.end; i++)
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
            const int32_t j = a->index[p];
            const double gap = fabs(a->value[p] - nc_csr_at(a, j, i));
            if (gap <= SKEW_TOLERANCE * fabs(a->value[p]))
                continue;
            const double scale = sqrt(fabs(nc_csr_at(a, i, i))) * sqrt(fabs(nc_csr_at(a, j, j)));
            const double size = gap / fmax(scale, fabs(a->value[p]));
            if (size > worst.size)
                worst = (skew){size, i, j};
        }
    job->worst[band] = worst;
    return NESTCHOL_OK;
}

nestchol_status nc_check_symmetry(const nc_parallel *parallel, const nc_csr *a,
                                  const nc_survey *survey, nc_names names)
{
    if (survey->value_skew == 0 && survey->pattern_skew == 0)
        return NESTCHOL_OK;
    pass job = {.a = a};
    NC_TRY(nc_each(parallel, "symmetry", nc_csr_bands(a), compare_band, &job));
    skew worst = {0};
    for (int band = 0; band < nc_csr_bands(a); band++)
        if (job.worst[band].size > worst.size)
            worst = job.worst[band];
    if (worst.size <= SKEW_TOLERANCE)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_NOT_SYMMETRIC,
                   "the matrix is not symmetric: entry (%d, %d) is %.12g, but (%d, %d) is %.12g%s",
                   name_of(names, worst.i), name_of(names, worst.j), nc_csr_at(a, worst.i, worst.j),
                   name_of(names, worst.j), name_of(names, worst.i), nc_csr_at(a, worst.j, worst.i),
                   survey->lower && survey->upper
                       ? ""
                       : "; only one triangle is stored, so declare it as symmetric storage");
}

nestchol_status nc_check_diagonal(const nc_csr *a, const nc_survey *survey, nc_names names)
{
    const int32_t i = survey->bad_row;
    if (i >= a->n)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_NOT_POSITIVE_DEFINITE,
                   "the matrix is not positive definite: diagonal entry (%d, %d) is %g%s",
                   name_of(names, i), name_of(names, i), nc_csr_at(a, i, i),
                   survey->most_diagonal < 0
                       ? "; the whole diagonal is negative, so flip the sign of A and b"
                       : "");
}

nestchol_status nc_accept_matrix(const nc_parallel *parallel, const nestchol_matrix *a,
                                 nc_names names, nc_arena *arena, nc_csr *out, nc_survey *survey)
{
    NC_TRY(nc_import(parallel, a, arena, out));
    NC_TRY(nc_survey_matrix(parallel, out, survey));
    NC_TRY(nc_check_symmetry(parallel, out, survey, names));
    if (survey->pattern_skew != 0) {
        const nc_csr lopsided = *out;
        NC_TRY(nc_symmetrize(parallel, &lopsided, arena, out));
        NC_TRY(nc_survey_matrix(parallel, out, survey));
    }
    return nc_check_diagonal(out, survey, names);
}
