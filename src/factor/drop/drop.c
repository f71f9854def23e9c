/* Crout LDL^T with inverse-based pivoting and dropping by size.
 *
 * Each level works on its own matrix, with the candidates first. All tests are made on the matrix
 * scaled to a unit diagonal: there l_ik is dropped if |l_ik| <= tau / kappa, and an entry of the
 * Schur complement if it is under tau / 10. A halo unknown is scaled by A's diagonal less this
 * subtree's updates, since the node's part of the diagonal alone need not be positive. */
#include "factor/drop/drop.h"

#include <math.h>

#include "base/numbers.h"
#include "factor/pivot.h"

static const double LEAST_PIVOT_SHARE = 1e-2;
enum { TINY_LEVEL = 24, SHORT_COLUMN = 16, USES_AT_ONCE = 1024 };

typedef struct drop {
    nc_rows matrix;   /* the level's, with the running diagonal */
    int32_t *unknown; /* the node's number for each of its rows */
    bool ordered;
} drop;

/* Entry l_ik in the list of row i. */
typedef struct use {
    const struct use *next;
    int32_t column;
    double product; /* -l_ik d_k */
} use;

typedef struct level {
    nc_elimination *e;
    nc_rows a;
    int32_t first_column;
    double *root;     /* of the diagonal at the level's start */
    double *estimate; /* v */
    nc_arena arena;   /* of what ends with the level */
    const use **last_use;
    use *free_use, *past_uses;
    uint8_t *closed; /* the row is eliminated, or it is in `met` */
    double *sum;     /* a row that is being formed, in full */
    int32_t *met;    /* its pattern */
} level;

static bool is_crowded(const nc_elimination *e, const nc_rows *a)
{
    if (e->halo == 0 && e->candidates <= TINY_LEVEL)
        return true;
    return 3 * (double)a->start[a->n] > (double)a->n * a->n && (e->halo == 0 || e->columns.n > 0);
}

/* Take `matrix`, with row k as `unknown[order[k]]`, as the next level's. */
static nestchol_status reorder(drop *d, const int32_t *order, nc_arena *scratch)
{
    const drop old = *d;
    d->unknown = NC_NEW(scratch, int32_t, old.matrix.n);
    NC_TRY(nc_rows_permute(&old.matrix, order, scratch, &d->matrix));
    for (int32_t k = 0; k < old.matrix.n; k++)
        d->unknown[k] = old.unknown ? old.unknown[order[k]] : order[k];
    return NESTCHOL_OK;
}

static nestchol_status start(nc_elimination *e)
{
    drop *d = e->state = NC_ZEROS(e->scratch, drop, 1);
    int32_t *order = NC_COPY(e->scratch, int32_t, e->front.n, e->candidate, e->candidates);
    NC_CHECK(e->scratch);
    for (int32_t h = 0; h < e->halo; h++) {
        order[e->candidates + h] = e->own + h;
        e->front.diagonal[e->own + h] += 1;
    }
    *d = (drop){e->front, e->ordered ? order : NULL, e->ordered};
    e->precision = e->recipe->precise ? NC_DOUBLE : NC_FLOAT;
    e->crowded = is_crowded(e, &d->matrix);
    return e->ordered ? NESTCHOL_OK : reorder(d, order, e->scratch);
}

/* Row k of A - L D L^T, over the rows that are not closed. Closes k, and returns the count. */
static int32_t form_row(const level *l, int32_t k)
{
    const nc_rows a = l->a, columns = l->e->columns;
    uint8_t *restrict closed = l->closed;
    double *restrict sum = l->sum;
    int32_t *restrict met = l->met, count = 0;
    closed[k] = 1;
    for (int64_t p = a.start[k]; p < a.start[k + 1]; p++) {
        const int32_t i = met[count] = a.index[p];
        count += !closed[i];
        closed[i] = 1;
        sum[i] = a.value[p];
    }
    for (const use *u = l->last_use[k]; u; u = u->next) {
        const double product = u->product;
        const int64_t end = columns.start[u->column + 1];
        for (int64_t p = columns.start[u->column]; p < end; p++) {
            const int32_t i = met[count] = columns.index[p];
            count += !closed[i];
            closed[i] = 1;
            sum[i] -= product * columns.value[p];
        }
    }
    return count;
}

/* Keep the entries of the formed row k whose scaled modulus is over `bound`, in met[0..result).
 * For a dropped s_ik, Ajiz and Jennings's terms on the diagonal keep the error semidefinite. */
static int32_t sift_row(const level *l, int32_t k, int32_t count, double bound)
{
    const double compensation = l->e->recipe->compensation;
    int32_t kept = 0;
    for (int32_t t = 0; t < count; t++) {
        const int32_t i = l->met[kept] = l->met[t];
        const double size = fabs(l->sum[i]);
        const bool keep = size > bound * l->root[i];
        if (compensation > 0 && !keep) {
            l->a.diagonal[i] += compensation * size * l->root[i] / l->root[k];
            l->a.diagonal[k] += compensation * size * l->root[k] / l->root[i];
        }
        l->sum[i] *= keep;
        l->closed[i] = 0;
        kept += keep;
    }
    return kept;
}

/* The order was made for an elimination that rejects nothing. A rejected row stays in every column
 * that comes after it in the elimination tree, so where little is dropped such rows pile up. This
 * says whether they would make up most of the formed row k. */
static bool is_swollen(const level *l, int32_t k, int32_t count, double bound)
{
    int32_t surplus = 0;
    for (int32_t t = 0; count > SHORT_COLUMN && t < count; t++) {
        const int32_t i = l->met[t];
        if (fabs(l->sum[i]) > bound * l->root[i])
            surplus += i < k ? 1 : -1;
    }
    return surplus > SHORT_COLUMN;
}

static void discard_row(const level *l, int32_t k, int32_t count)
{
    for (int32_t t = 0; t < count; t++) {
        l->sum[l->met[t]] = 0;
        l->closed[l->met[t]] = 0;
    }
    l->closed[k] = 0;
    l->sum[k] = 0;
}

/* Make the formed row k, of `count` entries, a column of L. */
static nestchol_status eliminate(level *l, int32_t k, int32_t count)
{
    nc_elimination *e = l->e;
    nc_rows *columns = &e->columns;
    int64_t q = columns->start[columns->n];
    NC_TRY(nc_rows_reserve(columns, q, count, &e->capacity, e->scratch));
    if (count > l->past_uses - l->free_use) {
        const int64_t more = USES_AT_ONCE + 4 * (int64_t)count;
        l->free_use = NC_NEW(&l->arena, use, more);
        NC_CHECK(&l->arena);
        l->past_uses = l->free_use + more;
    }
    const double inverse = 1 / l->a.diagonal[k];
    const double x = -copysign(1 + fabs(l->estimate[k]), l->estimate[k]) * l->root[k];
    for (int32_t t = 0; t < count; t++, q++) {
        const int32_t i = columns->index[q] = l->met[t];
        const double s = l->sum[i], entry = s * inverse;
        l->sum[i] = 0;
        columns->value[q] = -entry;
        l->a.diagonal[i] -= entry * s;
        l->estimate[i] += entry * x / l->root[i];
        *l->free_use = (use){l->last_use[i], columns->n, -s};
        l->last_use[i] = l->free_use++;
    }
    e->pivot[columns->n] = k;
    columns->diagonal[columns->n] = inverse;
    columns->start[++columns->n] = q;
    return NESTCHOL_OK;
}

/* Take the square roots of the diagonal, which must be positive. */
static nestchol_status take_roots(const level *l, int32_t candidates)
{
    for (int32_t i = 0; i < l->a.n; i++) {
        if (l->closed[i])
            continue;
        double pivot = l->a.diagonal[i];
        int64_t null_pivots = 0;
        NC_TRY(nc_vet_pivot(&pivot, i < candidates ? &l->e->null_pivots : &null_pivots));
        if (i < candidates)
            l->a.diagonal[i] = pivot;
        l->root[i] = sqrt(i < candidates ? pivot : fmax(l->a.diagonal[i], 1e-30));
    }
    return NESTCHOL_OK;
}

/* Make the approximate Schur complement of the open rows the next level's matrix. */
static nestchol_status descend(level *l, drop *d)
{
    nc_elimination *e = l->e;
    const int32_t n = e->candidates + e->halo;
    int32_t *place = NC_NEW(&l->arena, int32_t, l->a.n), *unknown = NC_NEW(e->scratch, int32_t, n);
    int64_t capacity = l->a.start[l->a.n], q = 0;
    nc_rows half;
    NC_TRY(nc_rows_create(n, capacity, &l->arena, &half));
    NC_CHECK(e->scratch);
    NC_TRY(take_roots(l, 0));
    for (int32_t i = 0, k = 0; i < l->a.n; i++)
        place[i] = l->closed[i] ? -1 : k++;
    for (int32_t i = 0; i < l->a.n; i++) {
        if (place[i] < 0)
            continue;
        NC_TRY(nc_check_cancellation());
        const int32_t count = sift_row(l, i, form_row(l, i), e->recipe->drop_tol / 10 * l->root[i]);
        NC_TRY(nc_rows_reserve(&half, q, count, &capacity, &l->arena));
        for (int32_t t = 0; t < count; t++, q++) {
            half.index[q] = place[l->met[t]];
            half.value[q] = l->sum[l->met[t]];
            l->sum[l->met[t]] = 0;
        }
        half.start[place[i] + 1] = q;
        half.diagonal[place[i]] = l->a.diagonal[i];
        unknown[place[i]] = d->unknown[i];
    }
    for (int32_t c = l->first_column; c < e->columns.n; c++)
        e->pivot[c] = d->unknown[e->pivot[c]];
    for (int64_t p = e->columns.start[l->first_column]; p < e->columns.start[e->columns.n]; p++)
        e->columns.index[p] = d->unknown[e->columns.index[p]];
    d->unknown = unknown;
    const nc_term term = {&half, NULL, true};
    NC_TRY(nc_rows_create(n, nc_room_for_sum(&term, 1), e->scratch, &d->matrix));
    return nc_rows_sum(&term, 1, &l->arena, &d->matrix);
}

static nestchol_status open_level(nc_elimination *e, drop *d, level *l)
{
    nc_arena *scratch = e->scratch;
    const int32_t n = d->matrix.n;
    if (!d->ordered) {
        int32_t *order = NC_NEW(scratch, int32_t, n);
        NC_CHECK(scratch);
        NC_TRY(nc_order(&d->matrix, e->candidates, e->recipe->ordering, scratch, order));
        NC_TRY(reorder(d, order, scratch));
    }
    d->ordered = false;
    l->a = d->matrix;
    l->root = NC_NEW(&l->arena, double, n);
    l->estimate = NC_ZEROS(&l->arena, double, n);
    l->last_use = NC_ZEROS(&l->arena, const use *, n);
    l->closed = NC_ZEROS(&l->arena, uint8_t, n);
    l->sum = NC_ZEROS(&l->arena, double, n);
    l->met = NC_NEW(&l->arena, int32_t, n + 1);
    NC_CHECK(&l->arena);
    return take_roots(l, e->candidates);
}

static nestchol_status offer(level *l, int32_t k, double kappa, int64_t hub)
{
    if (1 + fabs(l->estimate[k]) > kappa || nc_row_length(&l->a, k) > hub ||
        !(l->a.diagonal[k] >= LEAST_PIVOT_SHARE * l->root[k] * l->root[k]))
        return NESTCHOL_OK;
    const double bound = l->e->recipe->drop_tol / kappa * l->a.diagonal[k] / l->root[k];
    const int32_t count = form_row(l, k);
    if (!is_swollen(l, k, count, bound))
        return eliminate(l, k, sift_row(l, k, count, bound));
    discard_row(l, k, count);
    return NESTCHOL_OK;
}

static nestchol_status sweep_level(level *l, double kappa)
{
    nc_elimination *e = l->e;
    drop *d = e->state;
    NC_TRY(open_level(e, d, l));
    const int32_t offered = e->candidates;
    const int64_t hub = nc_hub_length(offered, l->a.start[offered]);
    e->candidates = 0;
    for (int32_t k = 0; k < offered; k++) {
        if (k % NC_PIVOTS_UNCHECKED == 0)
            NC_TRY(nc_check_cancellation());
        NC_TRY(offer(l, k, kappa, hub));
        if (!l->closed[k])
            e->candidate[e->candidates++] = d->unknown[k];
    }
    NC_TRY(descend(l, d));
    e->crowded = is_crowded(e, &d->matrix);
    return NESTCHOL_OK;
}

static nestchol_status run_level(nc_elimination *e, double kappa)
{
    level l = {e, .first_column = e->columns.n,
               .arena = {.ledger = e->scratch->ledger, .worker = e->scratch->worker}};
    const nestchol_status status = sweep_level(&l, kappa);
    nc_arena_free(&l.arena);
    return status;
}

static nestchol_status export_schur(nc_elimination *e, const int32_t *rest, const int32_t *place,
                                    nc_block *block)
{
    (void)rest;
    const drop *d = e->state;
    const nc_rows *a = &d->matrix;
    nc_rows schur;
    NC_TRY(nc_create_schur(a->n, a->start[a->n] / 2 + 1, block, &schur));
    int64_t q = 0;
    for (int32_t k = 0; k < a->n; schur.start[++k] = q) {
        const int32_t i = k < e->halo ? e->candidates + k : k - e->halo;
        schur.diagonal[k] = a->diagonal[i] - (k < e->halo);
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
            schur.index[q] = place[d->unknown[a->index[p]]];
            schur.value[q] = a->value[p];
            q += a->index[p] > i;
        }
    }
    return NESTCHOL_OK;
}

const nc_eliminator nc_crout = {start, run_level, export_schur};
