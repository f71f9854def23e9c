#include "sparse/survey.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "sparse/import.h"

/* |a_ij - a_ji| up to this much of sqrt(a_ii a_jj) counts as rounding: a unit in the sixth digit.
 */
static const double SKEW_TOLERANCE = NC_DATA_ROUNDING / 2;

/* A coupling between these shares of its diagonal entry is a weak link. */
static const double LEAST_LINK = 1e-13, WEAK_LINK = 1e-6;

typedef struct skew {
    double size;
    int32_t i, j;
} skew;

typedef struct pass {
    const nc_csr *a;
    nc_survey survey[NC_MOST_BANDS];
    skew worst[NC_MOST_BANDS];
} pass;

static const nc_survey NOTHING = {.least_diagonal = INFINITY,
                                  .least_positive = INFINITY,
                                  .least_coupled = INFINITY,
                                  .most_diagonal = -INFINITY,
                                  .bad_row = INT32_MAX};

static double from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* `sum` and `size` are those of the row's couplings, and of their moduli. */
static void note_row(nc_survey *s, int64_t length, double diagonal, double sum, double size)
{
    const double deficit = -(diagonal + sum);
    if (deficit > nc_sum_rounding(length) * (diagonal + size)) {
        s->unlike_laplacian = true;
        if (deficit <= NC_DATA_ROUNDING * diagonal)
            s->deficit = NC_MAX(s->deficit, deficit / diagonal);
    }
    s->unlike_laplacian |= sum + size > 0;
    s->longest_row = NC_MAX(s->longest_row, length);
    s->least_diagonal = NC_MIN(s->least_diagonal, diagonal);
    s->most_diagonal = NC_MAX(s->most_diagonal, diagonal);
    if (diagonal > 0)
        s->least_positive = NC_MIN(s->least_positive, diagonal);
    if (size > 0)
        s->least_coupled = NC_MIN(s->least_coupled, diagonal);
}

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
        uint64_t most = 0, least = UINT64_MAX; /* moduli compare as their bits; least is less one */
        double sum = 0, size = 0;
        for (int64_t p = first; p < end; p++) {
            const int32_t j = a.index[p];
            uint64_t bits;
            memcpy(&bits, &a.value[p], sizeof bits);
            bits &= -(uint64_t)(j != i);
            sum += from_bits(bits);
            size += fabs(from_bits(bits));
            const uint64_t place = nc_pair_hash(i, j);
            s.pattern += place;
            s.pattern_skew ^= place;
            s.value_skew ^= nc_fold(place, bits);
            lower += j < i;
            most = NC_MAX(most, bits << 1);
            least = NC_MIN(least, (bits << 1) - 1);
        }
        const bool stored = first + lower < end && a.index[first + lower] == i;
        const double diagonal = stored ? a.value[first + lower] : 0;
        s.pattern_skew ^= stored ? nc_pair_hash(i, i) : 0;
        s.pattern -= stored ? nc_pair_hash(i, i) : 0;
        s.lower += lower;
        s.upper += end - first - lower - stored;
        const double coupling = from_bits(most >> 1), link = from_bits((least + 1) >> 1);
        s.weakly_linked += link > LEAST_LINK * diagonal && link < WEAK_LINK * diagonal;
        note_row(&s, end - first, diagonal, sum, size);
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
        survey->least_positive = fmin(survey->least_positive, s->least_positive);
        survey->least_coupled = fmin(survey->least_coupled, s->least_coupled);
        survey->unlike_laplacian |= s->unlike_laplacian;
        survey->deficit = fmax(survey->deficit, s->deficit);
        survey->longest_row = NC_MAX(survey->longest_row, s->longest_row);
        survey->weakly_linked += s->weakly_linked / NC_MAX(a->n, 1);
        survey->lower += s->lower;
        survey->upper += s->upper;
        survey->bad_row = NC_MIN(survey->bad_row, s->bad_row);
        survey->pattern += s->pattern;
        survey->pattern_skew ^= s->pattern_skew;
        survey->value_skew ^= s->value_skew;
    }
    return NESTCHOL_OK;
}

nestchol_status nc_share_survey(nc_reducer *reducer, nc_survey *s)
{
    double most[] = {-s->least_diagonal,
                     -s->least_positive,
                     -s->least_coupled,
                     s->most_diagonal,
                     s->most_coupling,
                     s->deficit,
                     s->skew,
                     s->weakly_linked,
                     s->unlike_laplacian,
                     (double)s->longest_row};
    NC_TRY(nc_reduce(reducer, NC_MOST, most, sizeof most / sizeof *most));
    const double *next = most;
    s->least_diagonal = -*next++;
    s->least_positive = -*next++;
    s->least_coupled = -*next++;
    s->most_diagonal = *next++;
    s->most_coupling = *next++;
    s->deficit = *next++;
    s->skew = *next++;
    s->weakly_linked = *next++;
    s->unlike_laplacian = *next++ != 0;
    s->longest_row = (int64_t)*next;
    return NESTCHOL_OK;
}

static int32_t name_of(nc_names names, int32_t i)
{
    return names.base + (names.global ? names.global[i] : i);
}

/* An entry for a message, in which a zero has no sign. */
static double shown(const nc_csr *a, int32_t i, int32_t j)
{
    return nc_csr_at(a, i, j) + 0.0;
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
            if (gap <= nc_sum_rounding(1) * fabs(a->value[p]))
                continue;
            const double scale = sqrt(fabs(nc_csr_at(a, i, i))) * sqrt(fabs(nc_csr_at(a, j, j)));
            const double size = gap / fmax(scale, fabs(a->value[p]));
            if (size > worst.size)
                worst = (skew){size, i, j};
        }
    job->worst[band] = worst;
    return NESTCHOL_OK;
}

nestchol_status nc_check_symmetry(const nc_parallel *parallel, const nc_csr *a, nc_survey *survey,
                                  nc_names names)
{
    if (survey->value_skew == 0 && survey->pattern_skew == 0)
        return NESTCHOL_OK;
    pass job = {.a = a};
    NC_TRY(nc_each(parallel, "symmetry", nc_csr_bands(a), compare_band, &job));
    skew worst = {0};
    for (int band = 0; band < nc_csr_bands(a); band++)
        if (job.worst[band].size > worst.size)
            worst = job.worst[band];
    survey->skew = worst.size;
    if (worst.size <= SKEW_TOLERANCE)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_NOT_SYMMETRIC,
                   "the matrix is not symmetric: entry (%d, %d) is %.12g, but (%d, %d) is %.12g%s",
                   name_of(names, worst.i), name_of(names, worst.j), shown(a, worst.i, worst.j),
                   name_of(names, worst.j), name_of(names, worst.i), shown(a, worst.j, worst.i),
                   survey->lower && survey->upper ? ""
                                                  : "; only one triangle is stored, so set the "
                                                    "matrix's storage to NESTCHOL_ONE_TRIANGLE");
}

nestchol_status nc_check_diagonal(const nc_csr *a, const nc_survey *survey, nc_names names)
{
    const int32_t i = survey->bad_row;
    if (i >= a->n)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_NOT_POSITIVE_DEFINITE,
                   "the matrix is not positive definite: diagonal entry (%d, %d) is %g%s",
                   name_of(names, i), name_of(names, i), shown(a, i, i),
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
        const double most_skew = survey->skew;
        NC_TRY(nc_mirror_pattern(parallel, &lopsided, arena, out));
        NC_TRY(nc_survey_matrix(parallel, out, survey));
        survey->skew = most_skew;
    }
    return nc_check_diagonal(out, survey, names);
}
