#include "tree/smooth.h"

#include <string.h>

#include "base/numbers.h"

/* In a round half of the rows may move, all at once, so the result does not depend on who works on
 * which.  */
enum { ROUNDS = 12, AHEAD = 8 };

typedef struct move {
    int32_t row, part;
} move;

typedef struct smoothing {
    const nc_csr *a;
    int32_t parts;
    int32_t *part;
    _Atomic uint8_t *border;
    _Atomic uint8_t *restless; /* something has changed near the row since it was looked at */
    int bands, round;
    move *moves; /* each band's begin at its first row */
    int32_t move_count[NC_MOST_BANDS];
} smoothing;

/* A tie moves the row too, which lets steps in the border travel until they cancel. */
static int32_t favourite_part(const smoothing *s, int32_t i, int32_t *votes)
{
    const int32_t *first = s->a->index + s->a->start[i], *end = s->a->index + s->a->start[i + 1];
    const int32_t *part = s->part, mine = part[i];
    int32_t staying = 0;
    for (const int32_t *j = first; j < end; j++)
        staying += part[*j] == mine;
    if (2 * (int64_t)staying > end - first + 1)
        return mine;
    int32_t best = mine, most = staying - 2; /* without its own vote, and less one for the tie */
    for (const int32_t *j = first; j < end; j++)
        if (part[*j] != mine && part[*j] >= 0 && ++votes[part[*j]] > most)
            most = votes[best = part[*j]];
    for (const int32_t *j = first; j < end; j++)
        votes[NC_MAX(part[*j], 0)] = 0;
    return best;
}

static nestchol_status propose_moves(void *context, int64_t band, nc_arena *scratch)
{
    smoothing *s = context;
    const nc_range rows = nc_band(s->a->n, band, s->bands);
    int32_t *votes = NC_ZEROS(scratch, int32_t, s->parts);
    NC_CHECK(scratch);
    move *list = s->moves + rows.first;
    uint8_t *restless = (uint8_t *)s->restless, *const end = restless + rows.end;
    int32_t listed = 0, count = 0;
    for (uint8_t *next = restless + rows.first; (next = memchr(next, 1, (size_t)(end - next)));
         next++) {
        const int32_t i = list[listed].row = (int32_t)(next - restless);
        const uint8_t turn = (nc_mix((uint64_t)i) + (uint64_t)s->round) & 1;
        *next = !turn;
        listed += turn;
    }
    for (int32_t k = 0; k < listed; k++) {
        if (k + 2 * AHEAD < listed) {
            __builtin_prefetch(&s->a->start[list[k + 2 * AHEAD].row]);
            __builtin_prefetch(&s->a->index[s->a->start[list[k + AHEAD].row]]);
        }
        const int32_t i = list[k].row;
        list[count] = (move){i, s->part[i] < 0 ? -1 : favourite_part(s, i, votes)};
        count += list[count].part != s->part[i];
    }
    s->move_count[band] = count;
    return NESTCHOL_OK;
}

static nestchol_status make_moves(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    const smoothing *s = context;
    const move *m = s->moves + nc_band(s->a->n, band, s->bands).first;
    for (const move *end = m + s->move_count[band]; m < end; m++) {
        s->part[m->row] = m->part;
        for (int64_t p = s->a->start[m->row]; p < s->a->start[m->row + 1]; p++) {
            atomic_store_explicit(&s->restless[s->a->index[p]], 1, memory_order_relaxed);
            atomic_store_explicit(&s->border[s->a->index[p]], 1, memory_order_relaxed);
        }
    }
    return NESTCHOL_OK;
}

nestchol_status nc_smooth_parts(const nc_parallel *parallel, const nc_csr *a, int32_t parts,
                                nc_arena *scratch, int32_t *part, uint8_t *border)
{
    smoothing s = {a,
                   parts,
                   part,
                   (_Atomic uint8_t *)border,
                   (_Atomic uint8_t *)NC_COPY(scratch, uint8_t, a->n, border, a->n),
                   1 + nc_csr_bands(a) / 2,
                   .moves = NC_NEW(scratch, move, a->n)};
    NC_CHECK(scratch);
    for (; s.round < ROUNDS; s.round++) {
        NC_TRY(nc_each(parallel, "smooth", s.bands, propose_moves, &s));
        NC_TRY(nc_each(parallel, "move", s.bands, make_moves, &s));
    }
    return NESTCHOL_OK;
}
