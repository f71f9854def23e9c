#include "solve/parcel.h"

#include <string.h>

nestchol_status nc_parcel_reserve(nc_parcel *parcel, size_t size)
{
    parcel->size = 0;
    NC_TRY(nc_check_message_size(size));
    if (size <= parcel->capacity)
        return NESTCHOL_OK;
    nc_arena_free(&parcel->arena);
    parcel->bytes = NC_NEW(&parcel->arena, char, (int64_t)size);
    parcel->capacity = parcel->bytes ? size : 0;
    NC_CHECK(&parcel->arena);
    return NESTCHOL_OK;
}

/* One walk over the data serves to measure a parcel, to fill it and to empty it. */
typedef struct walk {
    enum { MEASURE, FILL, EMPTY } purpose;
    char *bytes;
    size_t at;
    nc_arena *arena; /* for the arrays that come out */
} walk;

static void move(walk *w, void *data, int64_t count, size_t size)
{
    const size_t bytes = (size_t)count * size;
    if (w->purpose == FILL && bytes > 0)
        memcpy(w->bytes + w->at, data, bytes);
    if (w->purpose == EMPTY && data)
        memcpy(data, w->bytes + w->at, bytes);
    w->at += bytes;
}

static void *move_array(walk *w, void *data, int64_t count, size_t size)
{
    if (w->purpose == EMPTY)
        data = nc_allocate(w->arena, count, size);
    move(w, data, count, size);
    return data;
}

static void move_rows(walk *w, nc_rows *rows)
{
    int64_t entries = w->purpose != EMPTY && rows->start ? rows->start[rows->n] : -1;
    move(w, &entries, 1, sizeof entries);
    if (entries < 0)
        return;
    move(w, &rows->n, 1, sizeof rows->n);
    rows->start = move_array(w, rows->start, rows->n + 1, sizeof *rows->start);
    rows->diagonal = move_array(w, rows->diagonal, rows->n, sizeof *rows->diagonal);
    rows->index = move_array(w, rows->index, entries, sizeof *rows->index);
    rows->value = move_array(w, rows->value, entries, sizeof *rows->value);
}

/* An element's indices count the sender's `own` unknowns, which the receiver does not have. */
static void move_element(walk *w, int32_t own, nc_element *element)
{
    move(w, &element->n, 1, sizeof element->n);
    const int64_t n = element->n;
    int32_t *index = move_array(w, (void *)element->index, n, sizeof *index);
    if (w->purpose == EMPTY) {
        for (int64_t k = 0; index && k < n; k++)
            index[k] -= own;
        element->index = index;
        element->value = NC_NEW(w->arena, double, n *n);
    }
    for (int64_t j = 0; j < n; j++)
        move(w, element->value ? element->value + j * n + j : NULL, n - j, sizeof(double));
}

static void move_schur(walk *w, int32_t own, nc_block *schur)
{
    move(w, &own, 1, sizeof own);
    move_rows(w, &schur->rows);
    move(w, &schur->element_count, 1, sizeof schur->element_count);
    if (w->purpose == EMPTY)
        schur->elements = NC_ZEROS(w->arena, nc_element, schur->element_count);
    for (int32_t e = 0; schur->elements && e < schur->element_count; e++)
        move_element(w, own, &schur->elements[e]);
}

nestchol_status nc_pack_schur(const nc_summand *summand, const nc_block *schur, nc_parcel *parcel)
{
    nc_block copy = *schur;
    walk w = {.purpose = MEASURE};
    move_schur(&w, summand->own, &copy);
    NC_TRY(nc_parcel_reserve(parcel, w.at));
    w = (walk){FILL, .bytes = parcel->bytes};
    move_schur(&w, summand->own, &copy);
    parcel->size = w.at;
    return NESTCHOL_OK;
}

nestchol_status nc_unpack_schur(const nc_parcel *parcel, const nc_summand *summand, nc_arena *arena,
                                nc_factor *factor, nc_block *schur)
{
    if (parcel->arena.failed)
        return NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory for another rank's Schur complement");
    if (parcel->size == 0) /* the least grave status, so that the sender's own is reported */
        return NC_FAIL(NESTCHOL_CANCELLED, "another rank failed");
    move_schur(&(walk){EMPTY, parcel->bytes, 0, &schur->arena}, 0, schur);
    NC_CHECK(&schur->arena);
    const int32_t passed = schur->rows.start ? schur->rows.n - summand->halo : 0;
    *factor = (nc_factor){.size = summand->halo + passed, .passed_count = passed};
    factor->passed = NC_NEW(arena, int32_t, passed);
    NC_CHECK(arena);
    for (int32_t k = 0; k < passed; k++)
        factor->passed[k] = summand->halo + k;
    return NESTCHOL_OK;
}

static size_t move_sweep(walk w, nc_sweep sweep, const nc_vectors *v)
{
    const int64_t own = v->summand->own, halo = v->summand->halo, width = v->width;
    const size_t row = (size_t)width * sizeof(double);
    move(&w, v->y + own * width, halo, row);
    for (int32_t k = 0; k < v->factor->passed_count; k++)
        move(&w, v->y + v->factor->passed[k] * width, 1, row);
    move(&w, v->q + own * width, sweep != NC_BACKWARD_SWEEP ? halo : 0, row);
    move(&w, v->p + own * width, sweep == NC_PRODUCT_SWEEP ? halo : 0, row);
    return w.at;
}

size_t nc_sweep_bytes(const nc_vectors *v)
{
    return move_sweep((walk){.purpose = MEASURE}, NC_PRODUCT_SWEEP, v) + 1;
}

void nc_pack_sweep(const nc_vectors *v, nc_sweep sweep, nc_parcel *parcel)
{
    parcel->size = move_sweep((walk){FILL, .bytes = parcel->bytes}, sweep, v);
}

void nc_unpack_sweep(const nc_parcel *parcel, nc_sweep sweep, nc_vectors *v)
{
    move_sweep((walk){EMPTY, .bytes = parcel->bytes}, sweep, v);
}
