#include "mpi/slab.h"

#include "base/numbers.h"
#include "mpi/numbering.h"
#include "sparse/buckets.h"
#include "sparse/import.h"

typedef struct entry_list {
    const nc_entry *entries;
    int64_t count;
    int32_t first; /* row */
} entry_list;

static nestchol_status list_entries(void *context, nc_range all, nc_arena *scratch,
                                    nc_buckets buckets)
{
    (void)all;
    (void)scratch;
    const entry_list list = *(const entry_list *)context;
    for (const nc_entry *e = list.entries; e < list.entries + list.count; e++)
        nc_put_entry(buckets, e->row - list.first, e->column, e->value);
    return NESTCHOL_OK;
}

nestchol_status nc_entries_to_rows(const nc_entry *entries, int64_t count, int32_t first, int32_t n,
                                   nc_arena *arena, nestchol_matrix *rows)
{
    const nc_entry_source source = {n, 1, list_entries, &(entry_list){entries, count, first}};
    nc_raw_csr raw = {.start = NC_NEW(arena, int64_t, (int64_t)n + 1)};
    NC_CHECK(arena);
    NC_TRY(nc_bucket_entries(&nc_serial, &source, arena, &raw));
    NC_TRY(nc_sort_rows(&nc_serial, n, &raw)); /* which spares the importer a copy */
    *rows = (nestchol_matrix){n, raw.start, raw.index, raw.value, .offset_bits = 64};
    return NESTCHOL_OK;
}

static int holder_of(const nc_comm *comm, const nc_slab *slab, int32_t row)
{
    int low = 0;
    for (int span = comm->ranks; span > 1; span -= span / 2)
        low += slab->bounds[low + span / 2] <= row ? span / 2 : 0;
    return low;
}

static nestchol_status find_bounds(nc_comm *comm, int64_t rows, nc_arena *arena, nc_slab *slab)
{
    void *gathered;
    int64_t ranks, n = 0;
    slab->bounds = NC_NEW(arena, int32_t, comm->ranks + 1);
    NC_TRY(nc_gather_all(comm, &rows, 1, sizeof rows, arena, &gathered, &ranks));
    for (int r = 0; r < ranks; r++) {
        slab->bounds[r] = (int32_t)n;
        n += ((const int64_t *)gathered)[r];
        if (n > NC_MOST_UNKNOWNS)
            return NC_FAIL(NESTCHOL_TOO_LARGE, "the ranks' rows pass the limit of %d",
                           NC_MOST_UNKNOWNS);
    }
    slab->n = slab->bounds[ranks] = (int32_t)n;
    slab->first = slab->bounds[comm->rank];
    return NESTCHOL_OK;
}

/* Add each entry's mirror image times `weight`. With a weight of zero that evens the pattern. */
static nestchol_status add_mirror(nc_comm *comm, const nc_parallel *parallel, double weight,
                                  nc_arena *arena, nc_arena *scratch, nc_slab *slab)
{
    const nc_csr a = slab->rows;
    nc_route route;
    NC_TRY(nc_route_create(comm, scratch, &route));
    for (int64_t p = 0; p < a.start[a.n]; p++)
        route.send_count[holder_of(comm, slab, a.index[p])]++;
    NC_TRY(nc_route_open(comm, &route));
    nc_entry *out = NC_NEW(scratch, nc_entry, route.sent);
    nc_entry *all = NC_NEW(scratch, nc_entry, route.sent + route.received);
    NC_TRY(nc_comm_check(comm, scratch));
    for (int32_t k = 0, i = slab->first; k < a.n; k++, i++)
        for (int64_t p = a.start[k]; p < a.start[k + 1]; p++) {
            const int32_t j = a.index[p];
            all[p] = (nc_entry){i, j, a.value[p]};
            out[route.next[holder_of(comm, slab, j)]++] =
                (nc_entry){j, i, i == j ? 0 : weight * a.value[p]};
        }
    nc_route_move(comm, &route, false, sizeof *out, out, all + route.sent);
    nestchol_matrix rows;
    NC_TRY(nc_entries_to_rows(all, route.sent + route.received, slab->first, a.n, arena, &rows));
    return nc_import_rows(parallel, &rows, slab->first, slab->n, arena, &slab->rows);
}

static nestchol_status even_pattern(nc_comm *comm, const nc_parallel *parallel, bool one_triangle,
                                    nc_arena *arena, nc_slab *slab)
{
    enum { SKEW, LOWER, UPPER, TRIANGLES, SUMS };
    uint64_t sums[SUMS] = {[TRIANGLES] = one_triangle};
    const nc_csr a = slab->rows;
    for (int32_t k = 0, i = slab->first; k < a.n; k++, i++)
        for (int64_t p = a.start[k]; p < a.start[k + 1]; p++) {
            const int32_t j = a.index[p];
            sums[SKEW] += (uint64_t)((j > i) - (j < i)) * nc_pair_hash(i, j);
            sums[LOWER] += j < i;
            sums[UPPER] += j > i;
        }
    NC_TRY(nc_agree(&comm->reducer, NESTCHOL_OK));
    MPI_Allreduce(MPI_IN_PLACE, sums, SUMS, MPI_UINT64_T, MPI_SUM, comm->communicator);
    if (sums[TRIANGLES])
        NC_TRY(nc_check_triangle(sums[LOWER], sums[UPPER]));
    if (sums[SKEW] == 0)
        return NESTCHOL_OK;
    nc_arena scratch = {.ledger = arena->ledger};
    const nestchol_status status =
        add_mirror(comm, parallel, sums[TRIANGLES] ? 1 : 0, arena, &scratch, slab);
    nc_arena_free(&scratch);
    return status;
}

static bool is_ghost(const nc_slab *slab, int32_t j)
{
    return j < slab->first || j >= slab->first + slab->rows.n;
}

/* Ghosts are numbered as they stand in the route, so a fetch lands in place. */
static nestchol_status find_ghosts(nc_comm *comm, nc_arena *arena, nc_arena *scratch, nc_slab *slab)
{
    const nc_csr a = slab->rows;
    nc_route *route = &slab->ghost_route;
    int64_t outward = 0;
    for (int64_t p = 0; p < a.start[a.n]; p++)
        outward += is_ghost(slab, a.index[p]);
    nc_numbering table;
    NC_TRY(nc_route_create(comm, arena, route));
    NC_TRY(nc_numbering_create(NC_MIN(outward, slab->n - a.n), scratch, &table));
    for (int64_t p = 0; p < a.start[a.n]; p++) {
        nc_binding *ghost =
            is_ghost(slab, a.index[p]) ? nc_numbering_find(&table, a.index[p]) : NULL;
        if (ghost && ghost->row < 0)
            route->send_count[holder_of(comm, slab, ghost->row = a.index[p])]++;
    }
    NC_TRY(nc_route_open(comm, route));
    slab->ghosts = (int32_t)route->sent;
    int32_t *index = NC_NEW(arena, int32_t, a.start[a.n]),
            *rows = NC_NEW(arena, int32_t, route->sent);
    slab->wanted = NC_NEW(arena, int32_t, route->received);
    slab->buffer = NC_NEW(arena, int32_t, route->received);
    NC_TRY(nc_comm_check(comm, arena));
    for (int64_t p = 0; p < a.start[a.n]; p++) {
        nc_binding *ghost =
            is_ghost(slab, a.index[p]) ? nc_numbering_find(&table, a.index[p]) : NULL;
        if (ghost && ghost->number < 0) {
            ghost->number = (int32_t)route->next[holder_of(comm, slab, ghost->row)]++;
            rows[ghost->number] = ghost->row;
        }
        index[p] = ghost ? a.n + ghost->number : a.index[p] - slab->first;
    }
    nc_route_move(comm, route, false, sizeof *rows, rows, slab->wanted);
    for (int64_t k = 0; k < route->received; k++)
        slab->wanted[k] -= slab->first;
    slab->local = (nc_csr){a.n, a.start, index, a.value};
    return NESTCHOL_OK;
}

nestchol_status nc_take_slab(nc_comm *comm, const nc_parallel *parallel, const nestchol_matrix *a,
                             nc_arena *arena, nc_slab *slab)
{
    int64_t entries;
    NC_TRY(nc_check_description(a, &entries));
    NC_TRY(find_bounds(comm, a->n, arena, slab));
    NC_TRY(nc_import_rows(parallel, a, slab->first, slab->n, arena, &slab->rows));
    NC_TRY(even_pattern(comm, parallel, a->storage == NESTCHOL_ONE_TRIANGLE, arena, slab));
    nc_arena scratch = {.ledger = arena->ledger};
    const nestchol_status status = find_ghosts(comm, arena, &scratch, slab);
    nc_arena_free(&scratch);
    return status;
}

void nc_fetch_ghosts(nc_comm *comm, const nc_slab *slab, int32_t *values)
{
    for (int64_t k = 0; k < slab->ghost_route.received; k++)
        slab->buffer[k] = values[slab->wanted[k]];
    nc_route_move(comm, &slab->ghost_route, true, sizeof *values, slab->buffer,
                  values + slab->rows.n);
}
