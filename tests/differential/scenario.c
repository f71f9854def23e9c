#include "scenario.h"

#include "vectors.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TOL 1e-8

typedef struct scenario {
    long number;
    bool dump;
    generator random;
    outcome *result;
    text *story;
    problem p;
    reference *ref;
    double *values; /* as the solver gets them */
    nestchol_solver *solver;
    request options;
    bool stale; /* the factor is that of an earlier matrix, and has to stay */
    int most_columns, solves;
} scenario;

bool is_large_case(long number)
{
    return number % 50 == 49;
}

/* ---- The matrix ---- */

static void take_values(scenario *s)
{
    free_reference(s->ref);
    free(s->values);
    s->ref = factor_reference(&s->p);
    s->values = given_values(&s->p);
}

static void draw_problem(scenario *s, bool large)
{
    free_problem(&s->p);
    s->p = draw_family(&s->random, large, s->story);
    draw_variations(&s->p, &s->random, s->story);
    take_values(s);
}

static nestchol_matrix view(const scenario *s)
{
    return (nestchol_matrix){
        .n = s->p.a.n, .offsets = s->p.a.offsets, .indices = s->p.a.indices, .values = s->values};
}

/* ---- Options ---- */

static void set(scenario *s, const char *name, const char *value)
{
    append(s->story, " %s=%s", name, value);
    if (nestchol_set(s->solver, name, value) != NESTCHOL_OK)
        abort();
}

static const char *maybe_set(scenario *s, double probability, const char *name,
                             const char *const *values)
{
    if (!chance(&s->random, probability))
        return NULL;
    int count = 1;
    while (values[count])
        count++;
    const char *value = values[below(&s->random, count)];
    set(s, name, value);
    return value;
}

/* Set the option to one of the values with this probability, and give the value or NULL. */
#define MAYBE_SET(s, probability, name, ...)                                                       \
    maybe_set(s, probability, name, (const char *const[]){__VA_ARGS__, NULL})

/* Room for the matrix, the vectors of one solve and a lean factor, but often not for the first
 * plan. */
static void limit_memory(scenario *s)
{
    const matrix *a = &s->p.a;
    char bytes[32];
    snprintf(bytes, sizeof bytes, "%.2e",
             2e6 + 200.0 * a->n + uniform(&s->random, 35, 100) * a->offsets[a->n]);
    set(s, "memory-limit", bytes);
    MAYBE_SET(s, 0.5, "drop-tol", "1e-4");
    s->options.may_stall = true;
    s->most_columns = 1;
}

static void draw_options(scenario *s)
{
    append(s->story, "; create");
    MAYBE_SET(s, 0.15, "workers", "1", "1", "2");
    s->options.tol = DEFAULT_TOL;
    if (chance(&s->random, 0.45))
        return;
    const char *preset = MAYBE_SET(s, 0.08, "preset", "thesis");
    const char *method = MAYBE_SET(s, 0.6, "method", "drop", "sample", "exact", "diagonal");
    const char *stop = MAYBE_SET(s, 0.25, "stop", "energy", "energy", "energy", "residual");
    const char *tol = MAYBE_SET(s, 0.3, "tol", "1e-4", "1e-6", "1e-8", "1e-10", "1e-12", "1e-15");
    MAYBE_SET(s, 0.3, "leaves", "1", "2", "3", "4", "8", "17");
    MAYBE_SET(s, 0.15, "dissection", "clustered", "top", "full", "refined");
    MAYBE_SET(s, 0.1, "ordering", "amd", "nd");
    MAYBE_SET(s, 0.12, "drop-tol", "1e-4", "1e-3", "0.03", "0.3");
    MAYBE_SET(s, 0.3, "precision", "single", "single", "single", "double");
    MAYBE_SET(s, 0.1, "seed", "1", "2", "3");
    s->options.energy = stop ? strcmp(stop, "energy") == 0 : preset != NULL;
    s->options.may_stall = method ? strcmp(method, "exact") != 0 : preset != NULL;
    s->options.user_tol = tol != NULL;
    if (tol)
        s->options.tol = strtod(tol, NULL);
    if (!method && !preset && s->p.a.n > 3000 && chance(&s->random, 0.4))
        limit_memory(s);
}

/* ---- Calls. Each says whether the case goes on. ---- */

static void tell_status(scenario *s, nestchol_status status)
{
    append(s->story, " -> %s", nestchol_status_name(status));
    if (status != NESTCHOL_OK)
        append(s->story, " \"%s\"", nestchol_message());
}

static bool accepted(scenario *s, nestchol_status status)
{
    if (status == NESTCHOL_OK)
        return true;
    tell_status(s, status);
    s->result->endings[status][BY_NOTHING]++;
    s->result->found = judge_refusal(s->ref, status);
    return false;
}

static void dump_file(const scenario *s, const char *name, const nestchol_matrix *a,
                      const nestchol_vectors *vectors)
{
    char path[80];
    snprintf(path, sizeof path, "case-%ld-%d-%s.mtx", s->number, s->solves, name);
    if (nestchol_write_file(path, NESTCHOL_MATRIX_MARKET, a, vectors) != NESTCHOL_OK)
        fprintf(stderr, "differential: %s\n", nestchol_message());
}

static void dump_system(const scenario *s, int count, const double *b, const double *guess)
{
    nestchol_matrix a = view(s);
    dump_file(s, "A", &a, NULL);
    dump_file(s, "b", NULL, &(nestchol_vectors){a.n, count, b});
    if (guess)
        dump_file(s, "guess", NULL, &(nestchol_vectors){a.n, count, guess});
}

/* Call nestchol_solve, with an x that starts as NaN or as one of the inputs. */
static nestchol_status call_solve(scenario *s, int count, const double *b, const double *guess,
                                  double tol, double *x)
{
    size_t length = (size_t)count * s->p.a.n;
    for (size_t i = 0; i < length; i++)
        x[i] = NAN;
    if (guess && chance(&s->random, 0.4)) {
        guess = memcpy(x, guess, length * sizeof *x);
        append(s->story, ", x is the guess");
    } else if (chance(&s->random, 0.1)) {
        b = memcpy(x, b, length * sizeof *x);
        append(s->story, ", x is b");
    }
    return nestchol_solve(s->solver, count, b, guess, tol, x);
}

static bool judge(scenario *s, const request *asked, int count, const column *columns,
                  nestchol_status status)
{
    if (status > NESTCHOL_INCONSISTENT)
        return accepted(s, status);
    const nestchol_report *report = nestchol_get_report(s->solver);
    tell_status(s, status);
    append(s->story, " by \"%s\", %s, %ld leaves, %ld iterations", report->converged_by,
           report->method, (long)report->leaves, (long)report->iterations);
    s->result->endings[status][reason_named(report->converged_by)]++;
    s->result->unreferenced += !is_well_posed(s->ref);
    s->result->found = judge_solve(&s->p, asked, count, columns, status, report, s->story);
    return !s->result->found;
}

static bool solve(scenario *s)
{
    generator *random = &s->random;
    int n = s->p.a.n;
    int count = chance(random, 0.83) ? 1 : 1 + below(random, s->most_columns);
    append(s->story, "; solve");
    request asked = s->options;
    asked.may_stall |= s->stale;
    if (asked.may_stall)
        set(s, "max-iterations", is_large_case(s->number) ? "100" : "400");
    double tol = chance(random, 0.05) ? pow(10, -4 - below(random, 10)) : 0;
    if (tol > 0) {
        asked.tol = tol;
        asked.user_tol = true;
        append(s->story, " to %.0e", tol);
    }

    double *b = allocate((size_t)count * n, sizeof *b), *x = allocate((size_t)count * n, sizeof *x);
    double *guess = chance(random, 0.3) ? allocate((size_t)count * n, sizeof *guess) : NULL;
    column columns[MOST_COLUMNS];
    for (int k = 0; k < count; k++) {
        column *c = &columns[k];
        *c = (column){.b = b + k * n, .guess = guess ? guess + k * n : NULL, .x = x + k * n};
        append(s->story, k ? " | " : " [");
        c->in_range = draw_right_side(&s->p, asked.tol, random, s->story, b + k * n);
        c->truth = solve_reference(s->ref, c->b);
        if (guess)
            draw_guess(n, c->truth.x, random, s->story, guess + k * n);
    }
    append(s->story, "]");
    s->solves++;
    if (s->dump)
        dump_system(s, count, b, guess);

    bool goes_on = judge(s, &asked, count, columns, call_solve(s, count, b, guess, tol, x));
    if (s->stale)
        set(s, "max-iterations", "100000");
    for (int k = 0; k < count; k++)
        free(columns[k].truth.x);
    free(guess);
    free(x);
    free(b);
    return goes_on;
}

static bool analyse(scenario *s)
{
    nestchol_matrix a = view(s);
    append(s->story, "; analyse");
    return accepted(s, nestchol_analyse(s->solver, &a));
}

static bool factor(scenario *s)
{
    append(s->story, "; factor");
    s->stale = false;
    return accepted(s, nestchol_factor(s->solver));
}

/* A limit on memory was meant for the last matrix, and goes with it. */
static bool new_matrix(scenario *s)
{
    append(s->story, "; new matrix: ");
    draw_problem(s, false);
    set(s, "memory-limit", "auto");
    return true;
}

static bool update(scenario *s, nestchol_reuse reuse, const char *name)
{
    append(s->story, "; update (%s)", name);
    draw_new_values(&s->p, &s->random, s->story);
    take_values(s);
    s->stale = reuse == NESTCHOL_KEEP_FACTOR;
    nestchol_matrix a = view(s);
    return accepted(s, nestchol_update(s->solver, &a, reuse));
}

static bool refactor(scenario *s)
{
    return update(s, NESTCHOL_REFACTOR, "refactor");
}

static bool keep(scenario *s)
{
    return update(s, NESTCHOL_KEEP_FACTOR, "keep factor");
}

static bool keep_while_fast(scenario *s)
{
    return update(s, NESTCHOL_REFACTOR_WHEN_SLOW, "refactor when slow");
}

static bool apply(scenario *s)
{
    int n = s->p.a.n;
    double *r = allocate(n, sizeof *r), *z = allocate(n, sizeof *z);
    for (int i = 0; i < n; i++)
        r[i] = sqrt(*diagonal_entry(&s->p.a, i)) * uniform(&s->random, -1, 1);
    append(s->story, "; apply");
    bool goes_on = accepted(s, nestchol_apply(s->solver, 1, r, z));
    long double product = dot(n, r, z);
    if (goes_on && !(isfinite(product) && product > 0))
        s->result->found = BAD_APPLY;
    free(z);
    free(r);
    return goes_on && !s->result->found;
}

typedef bool call(scenario *s);

/* What may follow the first analysis and factorization, in place of one solve. */
static call *const sequences[][6] = {
    {solve, solve},
    {apply, solve, apply, solve},
    {solve, refactor, solve},
    {solve, keep, solve},
    {solve, keep_while_fast, solve, solve},
    {keep, factor, solve},
    {solve, keep, apply, factor, solve},
    {solve, analyse, factor, solve},
    {solve, new_matrix, analyse, factor, solve},
};

void run_case(long number, bool dump, outcome *result)
{
    scenario s = {.number = number,
                  .dump = dump,
                  .random = {hash(number)},
                  .most_columns = is_large_case(number) ? 4 : MOST_COLUMNS,
                  .result = result,
                  .story = &result->story};
    if (nestchol_create(&s.solver) != NESTCHOL_OK)
        abort();
    draw_problem(&s, is_large_case(number));
    draw_options(&s);
    static call *const one_solve[] = {solve, NULL};
    call *const *next = chance(&s.random, 0.3) ? PICK(&s.random, sequences) : one_solve;
    if (analyse(&s) && factor(&s))
        while (*next && (*next)(&s))
            next++;
    nestchol_destroy(s.solver);
    free_reference(s.ref);
    free(s.values);
    free_problem(&s.p);
}
