#include "vectors.h"

#include <math.h>
#include <stdlib.h>

/* A few random entries, all of them, or a wave about a constant. */
static void draw_shape(int n, generator *random, text *story, double *v)
{
    enum { RANDOM, SMOOTH, LOCALIZED };
    static const int shapes[] = {RANDOM, RANDOM, SMOOTH, SMOOTH, LOCALIZED};
    static const char *const names[] = {"random", "smooth", "localized"};
    int shape = PICK(random, shapes);
    int waves = below(random, 4);
    for (int i = 0; i < n; i++)
        v[i] = shape == RANDOM   ? uniform(random, -1, 1)
               : shape == SMOOTH ? 1 + sin(waves * M_PI * i / n)
                                 : 0;
    for (int k = 0; shape == LOCALIZED && k <= waves; k++)
        v[below(random, n)] = 1;
    append(story, "%s", names[shape]);
}

static void draw_product(const problem *p, generator *random, text *story, double *b)
{
    double *x = allocate(p->a.n, sizeof *x);
    append(story, "A times ");
    draw_shape(p->a.n, random, story, x);
    for (int i = 0; i < p->a.n; i++)
        x[i] /= -p->d[i];
    residual(&p->a, NULL, x, b);
    free(x);
}

/* A load in the problem's units, with the penalties' share, or one that ignores both. */
static void draw_load(const problem *p, generator *random, text *story, double *b)
{
    draw_shape(p->a.n, random, story, b);
    if (chance(random, 0.25)) {
        append(story, " unscaled");
        return;
    }
    double size = chance(random, 0.3) ? 1e-3 : 1;
    for (int i = 0; i < p->a.n; i++)
        b[i] = p->unit * p->d[i] * (size * b[i] + p->load[i]);
}

/* Take the null vectors out of b. If little else was there, what is left is rounding: drop it. */
static void move_into_range(const problem *p, double *b)
{
    long double before = norm(p->a.n, b);
    project(&p->null, b);
    if (norm(p->a.n, b) < 1e-6 * before)
        for (int i = 0; i < p->a.n; i++)
            b[i] = 0;
}

/* Add a null vector of `share` times the size of b. */
static void move_off_range(const problem *p, double share, generator *random, double *b)
{
    int n = p->a.n;
    const double *mode = p->null.mode[below(random, p->null.modes)];
    long double size = norm(n, mode);
    long double factor = size > 0 ? share * norm(n, b) / size : 0;
    for (int i = 0; i < n; i++)
        b[i] += (double)(factor * mode[i]);
}

bool draw_right_side(const problem *p, double tol, generator *random, text *story, double *b)
{
    double kind = uniform(random, 0, 1);
    if (kind < 0.03) {
        for (int i = 0; i < p->a.n; i++)
            b[i] = 0;
        append(story, "zero");
        return true;
    }
    if (kind < 0.3) {
        draw_product(p, random, story, b);
    } else {
        draw_load(p, random, story, b);
        move_into_range(p, b);
    }
    if (!p->null.modes || chance(random, 0.65))
        return true;
    double share = chance(random, 0.4) ? log_uniform(random, 1e-4 * tol, 0.1 * tol)
                                       : log_uniform(random, 10 * tol, 1);
    move_off_range(p, share, random, b);
    append(story, " off the range by %.0e", share);
    return false;
}

void draw_guess(int n, const double *exact, generator *random, text *story, double *guess)
{
    double kind = uniform(random, 0, 1);
    if (kind < 0.5) {
        double offset = kind < 0.2 ? 0 : log_uniform(random, 1e-10, 1e-1);
        for (int i = 0; i < n; i++)
            guess[i] = exact[i] * (1 + offset * uniform(random, -1, 1));
        append(story, " from a guess off by %.0e", offset);
        return;
    }
    double size = kind < 0.65 ? 1 : log_uniform(random, 1e-20, 1e20);
    append(story, " from a guess %.0e ", size);
    draw_shape(n, random, story, guess);
    for (int i = 0; i < n; i++)
        guess[i] *= size;
}
