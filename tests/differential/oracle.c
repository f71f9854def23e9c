#include "oracle.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *fault_name(fault kind)
{
    static const char *const names[FAULTS] = {
        [NO_FAULT] = "passed",
        [CRASH] = "crash",
        [HANG] = "hang",
        [NOT_FINITE] = "x is not finite",
        [FALSE_RESIDUAL] = "false success (residual)",
        [FALSE_ERROR] = "false success (error)",
        [FALSE_ENERGY] = "false success (energy)",
        [FALSE_CONSISTENT] = "false success (no solution exists)",
        [FALSE_REASON] = "converged_by does not hold",
        [REFUSED] = "refused",
        [FALSE_INCONSISTENT] = "falsely inconsistent",
        [UNSOLVED] = "not solved",
        [MISSED_INCONSISTENT] = "inconsistency not named",
        [NOT_LEAST_SQUARES] = "not a least-squares solution",
        [WRONG_RESIDUAL] = "wrong residual in the report",
        [WRONG_BACKWARD_ERROR] = "wrong backward error in the report",
        [WRONG_STATUS] = "report disagrees with the status",
        [BAD_APPLY] = "apply is not positive definite",
    };
    return names[kind];
}

const char *reason_name(reason by)
{
    static const char *const names[REASONS] = {"", "residual", "energy", "error", "backward_error"};
    return names[by];
}

reason reason_named(const char *name)
{
    for (reason by = BY_RESIDUAL; name && by < REASONS; by++)
        if (strcmp(name, reason_name(by)) == 0)
            return by;
    return BY_NOTHING;
}

fault judge_refusal(const reference *ref, nestchol_status status)
{
    /* Such a matrix may have more null vectors, to rounding, than a limit on memory has room for.
     */
    const bool honest =
        status == NESTCHOL_NOT_POSITIVE_DEFINITE || status == NESTCHOL_OUT_OF_MEMORY;
    return honest && !is_well_posed(ref) ? NO_FAULT : REFUSED;
}

/* ---- What is true of one returned x ---- */

typedef struct facts {
    const problem *p;
    const request *asked;
    const solution *truth;
    bool in_range;
    bool finite;
    double residual, backward_error;
    double cancellation;   /* | |A| |x| + |b| | over |b| */
    double guess_residual; /* relative to |b| */
    distance off, guess_off;
} facts;

static facts gather(const problem *p, const request *asked, const column *c)
{
    int n = p->a.n;
    facts f = {.p = p, .asked = asked, .truth = &c->truth};
    /* Where x is nearly a null vector, A x is mere rounding, and may point anywhere. */
    f.in_range = c->in_range && c->truth.outside <= c->truth.noise;
    f.finite = isfinite(norm(n, c->x));
    double *work = allocate(n, sizeof *work);
    long double size = norm(n, c->b);
    residual(&p->a, c->b, c->x, work);
    long double left = norm(n, work);
    magnitude(&p->a, c->b, c->x, work);
    f.residual = ratio(left, size);
    f.backward_error = ratio(left, norm(n, work));
    f.cancellation = ratio(norm(n, work), size);
    if (c->guess) {
        residual(&p->a, c->b, c->guess, work);
        f.guess_residual = ratio(norm(n, work), size);
    }
    free(work);
    f.off = distance_from(p, &c->truth, c->x);
    f.guess_off = distance_from(p, &c->truth, c->guess);
    return f;
}

/* The share of |A| |x| + |b| by which a solver's residual may differ from ours: it may sum in long
 * double, and may have made A symmetric in another way. */
static double residual_doubt(const problem *p)
{
    return 0x1p-62 * sqrt(longest_row(&p->a)) + 2 * p->asymmetry;
}

static bool residual_passes(const facts *f)
{
    return f->residual <= 1.01 * f->asked->tol + residual_doubt(f->p) * f->cancellation;
}

/* Errors mean something if the solution is known, and b did not have to be moved to get one. */
static bool has_solution(const facts *f)
{
    return f->truth->known && f->in_range;
}

/* An iteration can only estimate its error, so it gets a wide margin on the tolerance. */
static bool error_is_tolerable(const facts *f)
{
    return !has_solution(f) ||
           f->off.error <= fmax(1000 * f->asked->tol, 100 * f->truth->stable.error);
}

static bool energy_passes(const facts *f)
{
    return !has_solution(f) || f->off.energy <= 100 * fmaxl(f->asked->tol * f->guess_off.energy,
                                                            f->truth->stable.energy);
}

/* On a singular system, an x that has run off along a null vector has a tiny backward error too,
 * and its distance leaves that vector out. Its residual gives it away. */
static bool has_run_off(const facts *f)
{
    const solution *truth = f->truth;
    return f->p->null.modes && truth->known &&
           f->residual > 1000 * f->asked->tol + truth->outside + 1000 * truth->noise;
}

/* The solution of a singular or asymmetric matrix is itself uncertain, by the stable error. */
static bool error_passes(const facts *f)
{
    if (f->p->null.modes || f->p->asymmetry > 0)
        return error_is_tolerable(f);
    return !has_solution(f) || f->off.error <= 10 * f->asked->tol;
}

/* 30 roundings are LAPACK's usual threshold. A singular matrix may be solved as the one that its
 * rounded entries stand for, and for the part of b in its range. */
static bool backward_error_passes(const facts *f)
{
    double level = 30 * DBL_EPSILON + residual_doubt(f->p);
    if (f->p->null.modes)
        level += uncertainty_of(f->p) + ratio(f->asked->tol, f->cancellation);
    if (!(f->backward_error <= level))
        return false;
    return error_passes(f) || f->off.error <= fmax(10 * f->truth->stable.error, f->truth->bound);
}

/* The report names the weakest reason among the columns, so any stronger one will do as well. */
static bool reason_holds(const facts *f, reason by)
{
    if (residual_passes(f) || (by >= BY_ENERGY && f->asked->energy && energy_passes(f)))
        return true;
    if (by < BY_ERROR)
        return false;
    if (f->p->null.modes && f->p->rounding > 0 && f->backward_error <= 30 * DBL_EPSILON)
        return true; /* x solves the regular matrix that the cast has made of a singular one */
    if (has_run_off(f))
        return false;
    return error_passes(f) || (by == BY_BACKWARD && backward_error_passes(f));
}

/* ---- What the system allows ---- */

/* With under two digits from a direct solve, the matrix is as good as singular for this b. */
static bool is_consistent(const facts *f)
{
    return f->truth->known && f->truth->stable.error < 1e-2 &&
           (f->in_range || f->truth->outside <= f->asked->tol / 10);
}

/* Under stop=energy the margin is that of the energy, and relative to the guess, and a bad one can
 * hide much of b. */
static bool is_inconsistent(const facts *f)
{
    double start = f->asked->energy ? 10 * fmax(1, f->guess_residual) : 1;
    return f->truth->known && !f->in_range &&
           f->truth->outside > fmax(10 * f->asked->tol * start, 100 * f->truth->noise);
}

/* Rounding may have made a singular matrix regular, and then a huge x does solve it. */
static bool may_be_regular(const problem *p)
{
    return p->rounding > 0 || p->asymmetry > DBL_EPSILON;
}

static bool is_within_reach(const facts *f)
{
    if (!is_consistent(f))
        return false;
    /* Such a b has no solution. Its null part dwarfs the rows that it falls on, so that the last
     * digits of the null vectors, which only the reference is told, decide x. */
    if (!f->in_range && f->truth->scaled_outside > f->asked->tol / 10)
        return false;
    if (!f->asked->user_tol)
        return true;
    double target = f->asked->tol / 10;
    if (f->asked->energy)
        return f->in_range && f->truth->stable.energy <= target * f->guess_off.energy;
    /* An x that is exact by luck does not show what an iteration can reach. */
    return f->truth->residual <= target && f->truth->noise <= f->asked->tol;
}

/* ---- The verdict ---- */

static fault judge_success(const facts *f, reason by)
{
    const request *asked = f->asked;
    if (!residual_passes(f)) {
        if (is_inconsistent(f) && !may_be_regular(f->p))
            return FALSE_CONSISTENT;
        if (by == BY_RESIDUAL || (asked->user_tol && !asked->energy))
            return FALSE_RESIDUAL;
    }
    if (asked->energy && !energy_passes(f))
        return FALSE_ENERGY;
    if (!asked->energy && !f->p->null.modes && !error_is_tolerable(f))
        return FALSE_ERROR;
    return reason_holds(f, by) ? NO_FAULT : FALSE_REASON;
}

static fault judge_column(const facts *f, nestchol_status status, reason by)
{
    if (!f->finite)
        return NOT_FINITE;
    if (status == NESTCHOL_OK)
        return judge_success(f, by);
    if (f->asked->may_stall || !is_inconsistent(f))
        return NO_FAULT;
    if (may_be_regular(f->p) && f->residual < f->truth->outside / 10)
        return NO_FAULT;
    if (status != NESTCHOL_INCONSISTENT)
        return MISSED_INCONSISTENT;
    /* The reference is told the null vectors, while a solver finds them only to rounding. Where the
     * solution hardly bears the rounding of b, it does not bear that. */
    if (f->truth->stable.error > 1e-3)
        return NO_FAULT;
    double doubt = 10 * f->truth->noise + residual_doubt(f->p) * f->cancellation;
    return f->residual <= 1.05 * f->truth->outside + doubt ? NO_FAULT : NOT_LEAST_SQUARES;
}

/* The status is the worst among the columns, so one of them is enough to excuse it. */
static fault judge_shortfall(int count, const facts *all, nestchol_status status)
{
    bool consistent = true, within_reach = true;
    if (status == NESTCHOL_INCONSISTENT && all->truth->may_be_singular)
        return NO_FAULT;
    for (int k = 0; k < count; k++) {
        /* A b that was made as A x carries the rounding of that x, which may be far longer than
         * ours. */
        const bool off =
            all[k].truth->outside >
            fmax(all[k].asked->tol, 10 * uncertainty_of(all[k].p) * all[k].cancellation);
        const bool unbalanced = !all[k].in_range && all[k].truth->imbalance > 0.9e-3;
        if ((off || unbalanced) && status == NESTCHOL_INCONSISTENT)
            return NO_FAULT;
        consistent &= is_consistent(&all[k]);
        within_reach &= is_within_reach(&all[k]) && !all[k].asked->may_stall;
    }
    if (status == NESTCHOL_INCONSISTENT && consistent)
        return FALSE_INCONSISTENT;
    return status != NESTCHOL_OK && within_reach ? UNSOLVED : NO_FAULT;
}

/* Where the largest of some uncertain values can lie. */
typedef struct interval {
    double least, most;
} interval;

static void include(interval *largest, double value, double doubt)
{
    largest->least = fmax(largest->least, 0.95 * value - doubt);
    largest->most = fmax(largest->most, 1.05 * value + doubt);
}

static bool contains(interval range, double value)
{
    return range.least <= value && value <= range.most;
}

static fault judge_report(int count, const facts *all, nestchol_status status,
                          const nestchol_report *report)
{
    interval residuals = {0}, backward_errors = {0};
    for (const facts *f = all; f < all + count; f++) {
        /* Double precision is enough for a residual as long as its rounding is far below tol. */
        double doubt = residual_doubt(f->p) + fmin(DBL_EPSILON * sqrt(longest_row(&f->p->a)),
                                                   f->asked->tol / 10 / f->cancellation);
        include(&residuals, f->residual, doubt * f->cancellation);
        include(&backward_errors, f->backward_error, doubt);
    }
    if (!contains(residuals, report->relative_residual))
        return WRONG_RESIDUAL;
    if (!contains(backward_errors, report->backward_error))
        return WRONG_BACKWARD_ERROR;
    reason by = reason_named(report->converged_by);
    bool agrees = report->status == status && (status == NESTCHOL_OK) == (by != BY_NOTHING) &&
                  strcmp(report->converged_by, reason_name(by)) == 0;
    return agrees ? NO_FAULT : WRONG_STATUS;
}

static void tell(const facts *f, text *story)
{
    const solution *truth = f->truth;
    append(story, " residual %.2e, backward error %.1e", f->residual, f->backward_error);
    if (!truth->known) {
        append(story, ", no reference");
        return;
    }
    append(story, ", error %.1e", f->off.error);
    if (f->asked->energy)
        append(story, ", energy %.1Le from %.1Le (stable %.1Le)", f->off.energy,
               f->guess_off.energy, truth->stable.energy);
    append(story,
           "; reference: residual %.1e, noise %.1e, plain error %.1e, stable %.1e, bound %.1e",
           truth->residual, truth->noise, truth->plain, truth->stable.error, truth->bound);
    if (f->p->null.modes)
        append(story, ", outside the range %.1e", truth->outside);
}

static fault graver(fault one, fault other)
{
    return one && (!other || one < other) ? one : other;
}

fault judge_solve(const problem *p, const request *asked, int count, const column *columns,
                  nestchol_status status, const nestchol_report *report, text *story)
{
    assert(count >= 1 && count <= MOST_COLUMNS);
    facts all[MOST_COLUMNS];
    fault found = NO_FAULT;
    int shown = 0; /* the column at fault, or else the one with the largest residual */
    for (int k = 0; k < count; k++) {
        all[k] = gather(p, asked, &columns[k]);
        fault worst =
            graver(found, judge_column(&all[k], status, reason_named(report->converged_by)));
        if (worst != found || (!found && all[k].residual > all[shown].residual))
            shown = k;
        found = worst;
    }
    append(story, "; reported residual %.2e, backward error %.1e; column %d has",
           report->relative_residual, report->backward_error, shown);
    tell(&all[shown], story);
    found = graver(found, judge_shortfall(count, all, status));
    return graver(found, judge_report(count, all, status, report));
}
