#include "reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <suitesparse/cholmod.h>

struct reference {
    const problem *p;
    matrix held; /* A's pattern, with values of its own */
    cholmod_common common;
    cholmod_factor *factor;
    double uncertainty; /* relative, of each entry of A */
    bool well_posed;
    bool cast_decides;
};

/* v = held^-1 v */
static void solve_in_place(reference *ref, double *v)
{
    size_t n = ref->held.n;
    cholmod_dense column = {
        .nrow = n, .ncol = 1, .nzmax = n, .d = n, .x = v, .xtype = CHOLMOD_REAL};
    cholmod_dense *result = cholmod_solve(CHOLMOD_A, ref->factor, &column, &ref->common);
    memcpy(v, result->x, n * sizeof *v);
    cholmod_free_dense(&result, &ref->common);
}

/* The norm of the inverse of the matrix scaled to a unit diagonal, by the power method. */
static double scaled_condition(reference *ref)
{
    int n = ref->held.n;
    generator random = {0};
    double *v = allocate(n, sizeof *v), *root = allocate(n, sizeof *root);
    for (int i = 0; i < n; i++) {
        v[i] = uniform(&random, -1, 1);
        root[i] = sqrt(*diagonal_entry(&ref->held, i));
    }
    for (int step = 0; step < 3; step++) {
        double size = (double)norm(n, v);
        for (int i = 0; i < n; i++)
            v[i] *= root[i] / size;
        solve_in_place(ref, v);
        for (int i = 0; i < n; i++)
            v[i] *= root[i];
    }
    double condition = (double)norm(n, v);
    free(root);
    free(v);
    return condition;
}

/* A definite matrix is taken as given, whatever was rounded before. A singular one stands for the
 * matrix that has the null space exactly, and differs from it by its casts and its sums. Of an
 * asymmetric one, a solver may take either triangle or their mean. */
double uncertainty_of(const problem *p)
{
    double uncertainty = UNIT_ROUNDOFF + p->asymmetry;
    if (p->null.modes)
        uncertainty += p->rounding + UNIT_ROUNDOFF * sqrt(longest_row(&p->a));
    return uncertainty;
}

reference *factor_reference(const problem *p)
{
    int n = p->a.n, nnz = p->a.offsets[n];
    reference *ref = allocate(1, sizeof *ref);
    ref->p = p;
    ref->uncertainty = uncertainty_of(p);
    ref->held = p->a;
    ref->held.values = memcpy(allocate(nnz, sizeof(double)), p->a.values, nnz * sizeof(double));
    bool *pinned = choose_pins(&p->null, &p->a);
    for (int i = 0; i < n; i++)
        if (pinned[i])
            *diagonal_entry(&ref->held, i) *= 2;
    free(pinned);

    cholmod_start(&ref->common);
    ref->common.print = 0;
    ref->common.final_ll = true; /* L D L^T would pass over negative pivots */
    cholmod_sparse upper = {.nrow = n,
                            .ncol = n,
                            .nzmax = nnz,
                            .p = ref->held.offsets,
                            .i = ref->held.indices,
                            .x = ref->held.values,
                            .stype = 1,
                            .xtype = CHOLMOD_REAL,
                            .sorted = true,
                            .packed = true};
    ref->factor = cholmod_analyze(&upper, &ref->common);
    cholmod_factorize(&upper, ref->factor, &ref->common);
    if (ref->common.status < CHOLMOD_OK)
        abort();
    /* Past this, a change of the entries within their uncertainty can make the matrix singular. */
    const double condition = ref->common.status == CHOLMOD_OK ? scaled_condition(ref) : INFINITY;
    ref->well_posed = ref->uncertainty * condition < 0.25;
    /* A cast moves an eigenvalue by about the mean of n roundings. */
    ref->cast_decides = !p->null.modes && 8 * p->rounding * condition > sqrt(n);
    return ref;
}

void free_reference(reference *ref)
{
    if (!ref)
        return;
    cholmod_free_factor(&ref->factor, &ref->common);
    cholmod_finish(&ref->common);
    free(ref->held.values);
    free(ref);
}

bool is_well_posed(const reference *ref)
{
    return ref->well_posed;
}

/* The size of an error e, which loses its null vectors on the way. */
static distance measure(const problem *p, const solution *truth, double *e)
{
    project(&p->null, e);
    return (distance){ratio(norm(p->a.n, e), norm(p->a.n, truth->x)), energy_norm(&p->a, e)};
}

distance distance_from(const problem *p, const solution *truth, const double *x)
{
    double *e = allocate(p->a.n, sizeof *e);
    for (int i = 0; i < p->a.n; i++)
        e[i] = (x ? x[i] : 0) - truth->x[i];
    distance result = measure(p, truth, e);
    free(e);
    return result;
}

/* Whether the corrections fell to the rounding of x. */
static bool refine(reference *ref, const double *b, double *x, double *work)
{
    int n = ref->held.n;
    for (int step = 0; step < 20; step++) {
        residual(&ref->held, b, x, work);
        solve_in_place(ref, work);
        for (int i = 0; i < n; i++)
            x[i] += work[i];
        if (norm(n, work) <= 10 * DBL_EPSILON * norm(n, x))
            return true;
    }
    return false;
}

/* Changes of A and b by a share u of each entry move x by A^-1 f, with |f| <= u (|A| |x| + |b|).
 * Random signs in f give the typical effect. That effect leans towards the weakest eigenvector, so
 * its own signs then give nearly the worst. */
static void estimate_sensitivity(reference *ref, const double *b, solution *truth, double *f)
{
    int n = ref->held.n;
    generator random = {0};
    double *m = allocate(n, sizeof *m);
    magnitude(&ref->p->a, b, truth->x, m);
    truth->noise = ref->uncertainty * ratio(norm(n, m), norm(n, b));
    for (int draw = 0; draw < 4; draw++) {
        for (int i = 0; i < n; i++)
            f[i] = ref->uncertainty * m[i] * uniform(&random, -2, 2);
        if (draw % 2) /* a null part may go to the pins, or by least squares to all rows alike */
            project(&ref->p->null, f);
        solve_in_place(ref, f);
        distance effect = measure(ref->p, truth, f);
        truth->stable.error = fmax(truth->stable.error, effect.error);
        truth->stable.energy = fmaxl(truth->stable.energy, effect.energy);
    }
    for (int i = 0; i < n; i++)
        f[i] = copysign(ref->uncertainty * m[i], f[i]);
    solve_in_place(ref, f);
    truth->bound = measure(ref->p, truth, f).error;

    /* Merely storing x costs energy, where a stiff spring joins unknowns that round apart. */
    for (int i = 0; i < n; i++)
        f[i] = UNIT_ROUNDOFF * truth->x[i] * uniform(&random, -2, 2);
    truth->stable.energy = fmaxl(truth->stable.energy, energy_norm(&ref->p->a, f));
    free(m);
}

static double largest_share(const null_space *null, const double *part, const double *whole)
{
    long double *above = allocate(null->components, sizeof *above);
    long double *below = allocate(null->components, sizeof *below);
    double largest = 0;
    for (int i = 0; i < null->n; i++) {
        above[null->component[i]] += (long double)part[i] * part[i];
        below[null->component[i]] += (long double)whole[i] * whole[i];
    }
    for (int c = 0; c < null->components; c++)
        largest = fmax(largest, ratio(sqrtl(above[c]), sqrtl(below[c])));
    free(above);
    free(below);
    return largest;
}

static double scaled_norm(const matrix *a, const double *v)
{
    long double sum = 0;
    for (int i = 0; i < a->n; i++)
        if (*diagonal_entry(a, i) > 0)
            sum += (long double)v[i] * v[i] / *diagonal_entry(a, i);
    return (double)sqrtl(sum);
}

solution solve_reference(reference *ref, const double *b)
{
    const problem *p = ref->p;
    int n = p->a.n;
    solution truth = {.x = allocate(n, sizeof(double)), .may_be_singular = ref->cast_decides};
    if (!ref->well_posed)
        return truth;
    size_t bytes = n * sizeof(double);
    double *inside = memcpy(allocate(1, bytes), b, bytes), *work = allocate(1, bytes);
    project(&p->null, inside);
    for (int i = 0; i < n; i++)
        work[i] = b[i] - inside[i];
    truth.outside = ratio(norm(n, work), norm(n, b));
    truth.imbalance = p->null.modes ? largest_share(&p->null, work, b) : 0;
    const double scaled_outside = scaled_norm(&p->a, work);

    double *plain = memcpy(allocate(1, bytes), inside, bytes);
    solve_in_place(ref, plain);
    memcpy(truth.x, plain, bytes);
    truth.known = refine(ref, inside, truth.x, work);
    truth.stable = distance_from(p, &truth, plain);
    truth.plain = truth.stable.error;
    residual(&p->a, b, truth.x, work);
    truth.residual = ratio(norm(n, work), norm(n, b));
    magnitude(&p->a, b, truth.x, work);
    truth.scaled_outside = ratio(scaled_outside, scaled_norm(&p->a, work));
    estimate_sensitivity(ref, b, &truth, work);
    free(plain);
    free(work);
    free(inside);
    return truth;
}
