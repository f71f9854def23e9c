/* What one pass over a matrix shows, and the tests of symmetry and definiteness built on it. */
#ifndef NC_SPARSE_SURVEY_H
#define NC_SPARSE_SURVEY_H

#include "base/parallel.h"
#include "base/reduction.h"
#include "sparse/csr.h"

typedef struct nc_survey {
    double least_diagonal, most_diagonal;
    double least_positive, least_coupled; /* on the diagonal; the latter beside other entries */
    double most_coupling;                 /* the largest modulus off the diagonal */
    bool unlike_laplacian; /* some coupling is positive, or some row's sum is negative */
    double
        deficit; /* the largest such sum, relative to the diagonal, that rounded entries explain */
    double skew; /* the largest |a_ij - a_ji| / sqrt(a_ii a_jj), from nc_check_symmetry */
    double weakly_linked; /* the share of rows with a coupling that is tiny, but over rounding */
    int64_t longest_row;
    int64_t lower, upper; /* entries below and above the diagonal */
    int32_t bad_row;      /* the first whose diagonal is negative, or zero beside other entries */
    uint64_t pattern;     /* a hash of the pattern */
    uint64_t pattern_skew, value_skew; /* hashes that are zero if A equals its transpose */
} nc_survey;

nestchol_status nc_survey_matrix(const nc_parallel *parallel, const nc_csr *a, nc_survey *survey);

/* Make the extremes those over all parts. */
nestchol_status nc_share_survey(nc_reducer *reducer, nc_survey *survey);

/* How messages call the rows: by `global` if there is one, and counted from `base`. */
typedef struct nc_names {
    int base;
    const int32_t *global;
} nc_names;

/* Refuse asymmetry beyond rounding. */
nestchol_status nc_check_symmetry(const nc_parallel *parallel, const nc_csr *a, nc_survey *survey,
                                  nc_names names);

/* Refuse a diagonal that no positive semidefinite matrix has. */
nestchol_status nc_check_diagonal(const nc_csr *a, const nc_survey *survey, nc_names names);

/* Import, survey and check the caller's matrix. `out` has a symmetric pattern. */
nestchol_status nc_accept_matrix(const nc_parallel *parallel, const nestchol_matrix *a,
                                 nc_names names, nc_arena *arena, nc_csr *out, nc_survey *survey);

#endif
