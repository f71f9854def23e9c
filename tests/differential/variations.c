/* What is done to a family's member. Each variation keeps the record of its null space true. */
#include "problem.h"

#include <math.h>
#include <stdlib.h>

/* Tie the pins, and a share of the other unknowns, to a value by springs of this stiffness. */
static void hold(problem *p, generator *random, double stiffness, double share, bool to_zero)
{
    bool *pinned = choose_pins(&p->null, &p->a);
    for (int i = 0; i < p->a.n; i++)
        if (pinned[i] || chance(random, share)) {
            *diagonal_entry(&p->a, i) += stiffness;
            p->load[i] += to_zero ? 0 : stiffness * below(random, 2);
        }
    free(pinned);
    p->null.modes = 0;
}

static void ground(problem *p, generator *random, text *story)
{
    double share = chance(random, 0.5) ? 0 : 0.03;
    hold(p, random, 1, share, true);
    append(story, ", grounded at %s", share > 0 ? "many points" : "the fewest points");
}

static void penalise(problem *p, generator *random, text *story)
{
    double penalty = log_uniform(random, 1e4, 1e30);
    hold(p, random, penalty, 0.02, chance(random, 0.3));
    append(story, ", diagonal penalty %.0e", penalty);
}

static void shift(problem *p, generator *random, text *story)
{
    double size = log_uniform(random, 1e-10, 1);
    for (int i = 0; i < p->a.n; i++)
        *diagonal_entry(&p->a, i) += size * p->unit * p->d[i] * p->d[i];
    p->null.modes = 0;
    append(story, ", shift %.0e", size);
}

static bool tie_keeps_null_space(const null_space *null, int i, int j)
{
    for (int k = 0; k < null->modes; k++)
        if (null->component[i] != null->component[j] || null->mode[k][i] != null->mode[k][j])
            return false;
    return true;
}

/* Penalties for x_i - x_j = gap. */
static void tie(problem *p, generator *random, text *story)
{
    int n = p->a.n, ties = 0;
    double penalty = log_uniform(random, 1e3, 1e11);
    double gap = below(random, 2);
    triplets terms = {0};
    for (int i = 0; i < n; i++)
        for (int k = p->a.offsets[i]; k < p->a.offsets[i + 1]; k++)
            add_entry(&terms, i, p->a.indices[k], p->a.values[k]);
    for (int tries = (int)log_uniform(random, 1, 2 + fmin(n / 4.0, 200)); tries > 0; tries--) {
        int i = below(random, n);
        int j = below(random, n);
        if (i == j || !tie_keeps_null_space(&p->null, i, j))
            continue;
        add_spring(&terms, penalty, i, j);
        p->load[i] += penalty * gap;
        p->load[j] -= penalty * gap;
        ties++;
    }
    free_matrix(&p->a);
    p->a = assemble(n, &terms);
    append(story, ", %d ties of %.0e with gap %g", ties, penalty, gap);
}

/* A = D A D, for a D that spans so many decades and has this share of negative entries. */
static void scale_unknowns(problem *p, generator *random, double decades, double negative)
{
    double *d = allocate(p->a.n, sizeof *d);
    for (int i = 0; i < p->a.n; i++) {
        d[i] = pow(10, uniform(random, -decades / 2, decades / 2));
        d[i] *= chance(random, negative) ? -1 : 1;
        p->d[i] *= d[i];
        for (int k = 0; k < p->null.modes; k++)
            p->null.mode[k][i] /= d[i];
    }
    for (int i = 0; i < p->a.n; i++)
        for (int k = p->a.offsets[i]; k < p->a.offsets[i + 1]; k++)
            p->a.values[k] *= d[i] * d[p->a.indices[k]];
    free(d);
}

static void flip_signs(problem *p, generator *random, text *story)
{
    scale_unknowns(p, random, 0, 0.5);
    append(story, ", random signs");
}

static void rescale(problem *p, generator *random, text *story)
{
    static const double spans[] = {0.3, 0.3, 2, 6, 12, 20};
    double decades = PICK(random, spans);
    scale_unknowns(p, random, decades, 0);
    append(story, ", D A D over %g decades", decades);
}

static void perturb(problem *p, generator *random, text *story)
{
    double decades = log_uniform(random, 1e-4, 0.3);
    scale_unknowns(p, random, decades, 0);
    append(story, ", D A D over %.0e decades", decades);
}

static void change_unit(problem *p, generator *random, text *story)
{
    double decades = chance(random, 0.5) ? 150 : 15;
    double unit = pow(10, uniform(random, -decades, decades)), factor = unit / p->unit;
    for (int k = 0; k < p->a.offsets[p->a.n]; k++)
        p->a.values[k] *= factor;
    p->unit = unit;
    append(story, ", times %.0e", factor);
}

static double to_float32(double value)
{
    int exponent;
    float fraction = (float)frexp(value, &exponent);
    return ldexp(fraction, exponent);
}

static double to_six_digits(double value)
{
    if (value == 0)
        return 0;
    double scale = pow(10, 5 - floor(log10(fabs(value))));
    return round(value * scale) / scale;
}

static void round_entries(problem *p, generator *random, text *story)
{
    bool binary = chance(random, 0.5);
    for (int k = 0; k < p->a.offsets[p->a.n]; k++)
        p->a.values[k] = (binary ? to_float32 : to_six_digits)(p->a.values[k]);
    p->rounding = binary ? FLT_EPSILON / 2 : 5e-6;
    append(story, ", rounded to %s", binary ? "float32" : "six digits");
}

static void skew(problem *p, generator *random, text *story)
{
    p->asymmetry = chance(random, 0.5) ? DBL_EPSILON : FLT_EPSILON / 2;
    append(story, ", asymmetry %.0e", p->asymmetry);
}

double *given_values(const problem *p)
{
    double *values = allocate(p->a.offsets[p->a.n], sizeof *values);
    for (int i = 0; i < p->a.n; i++)
        for (int k = p->a.offsets[i]; k < p->a.offsets[i + 1]; k++) {
            int j = p->a.indices[k], side = (i > j) - (i < j);
            int step = (int)((hash(i) ^ hash(j)) % 3) - 1;
            values[k] = p->a.values[k] * (1 + side * step * p->asymmetry);
        }
    return values;
}

typedef void variation(problem *p, generator *random, text *story);

/* Applied in this order, so that springs and penalties are in the family's units. A matrix that
 * escapes the first three stays singular, as three in ten do. */
static const struct {
    variation *apply;
    double probability;
} variations[] = {
    {ground, 0.5},   {penalise, 0.2},     {shift, 0.25},        {tie, 0.12},  {flip_signs, 0.2},
    {rescale, 0.25}, {change_unit, 0.15}, {round_entries, 0.1}, {skew, 0.05},
};

void draw_variations(problem *p, generator *random, text *story)
{
    for (int k = 0; k < LENGTH(variations); k++)
        if (chance(random, variations[k].probability))
            variations[k].apply(p, random, story);
    if (p->null.modes)
        append(story, ", singular");
}

void draw_new_values(problem *p, generator *random, text *story)
{
    static variation *const changes[] = {change_unit, change_unit, perturb,
                                         perturb,     shift,       flip_signs};
    PICK(random, changes)(p, random, story);
}
