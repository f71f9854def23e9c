/* Each rank parses its part of the file, and sends the entries to the ranks that get their rows. */
#include "cli/mpi/files.h"

#include "api/files.h"
#include "cli/vectors.h"
#include "io/part.h"
#include "mpi/slab.h"
#include "sparse/import.h"

typedef struct reader {
    nc_reader base;
    nc_comm *comm;
    int64_t *n;
    bool *one_triangle;
} reader;

/* Which entries to deal: those of the table times `own`, and their mirror images times `mirror`. */
typedef struct dealing {
    const nc_table *table;
    double own, mirror;
    int64_t n;
    int ranks;
    nc_route route;
    nc_entry *out; /* NULL while they are counted */
} dealing;

static void address(dealing *d, int32_t i, int32_t j, double value)
{
    const int64_t rank = (((int64_t)i + 1) * d->ranks - 1) / d->n; /* nc_band's inverse */
    if (d->out)
        d->out[d->route.next[rank]++] = (nc_entry){i, j, value};
    else
        d->route.send_count[rank]++;
}

static void address_all(dealing *d)
{
    for (const nc_triplets *block = d->table->first; block; block = block->next)
        for (int64_t k = 0; k < block->count; k++) {
            const int32_t i = block->row[k], j = block->column[k];
            if (d->own != 0)
                address(d, i, j, d->own * block->value[k]);
            if (d->mirror != 0 && i != j)
                address(d, j, i, d->mirror * block->value[k]);
        }
}

static nestchol_status exchange(nc_comm *comm, dealing *d, nc_arena *passing, nc_arena *arena,
                                nc_entry **in)
{
    NC_TRY(nc_route_create(comm, passing, &d->route));
    address_all(d);
    NC_TRY(nc_route_open(comm, &d->route));
    *in = NC_NEW(arena, nc_entry, d->route.received);
    NC_CHECK(arena);
    d->out = NC_NEW(passing, nc_entry, d->route.sent);
    NC_TRY(nc_comm_check(comm, passing));
    address_all(d);
    nc_route_move(comm, &d->route, false, sizeof **in, d->out, *in);
    return NESTCHOL_OK;
}

/* This rank's rows of the table, unsorted and with their duplicates. */
static nestchol_status deal_rows(const reader *r, dealing d, nc_arena *arena, nestchol_matrix *rows)
{
    const nc_part mine = nc_part_of_rows(&r->comm->reducer, *r->n);
    nc_arena outgoing = {0}, incoming = {0};
    nc_entry *in = NULL;
    d.n = *r->n;
    d.ranks = r->comm->ranks;
    nestchol_status status = exchange(r->comm, &d, &outgoing, &incoming, &in);
    nc_arena_free(&outgoing);
    if (status == NESTCHOL_OK)
        status = nc_entries_to_rows(in, d.route.received, (int32_t)mine.before, (int32_t)mine.count,
                                    arena, rows);
    nc_arena_free(&incoming);
    return status;
}

/* The same for the matrix, whose duplicates must have finite sums. They lie side by side. */
static nestchol_status deal_matrix(const reader *r, dealing d, nc_arena *arena,
                                   nestchol_matrix *rows)
{
    NC_TRY(deal_rows(r, d, arena, rows));
    const int32_t first = (int32_t)nc_part_of_rows(&r->comm->reducer, *r->n).before;
    const int64_t *start = rows->offsets;
    const int32_t *column = rows->indices;
    for (int32_t i = 0; i < rows->n; i++)
        for (int64_t p = start[i]; p < start[i + 1]; p++)
            for (double sum = rows->values[p]; p + 1 < start[i + 1] && column[p + 1] == column[p];
                 p++)
                NC_TRY(nc_add_entry(&sum, first + i, column[p], rows->values[p + 1]));
    return NESTCHOL_OK;
}

/* A symmetric file may mix the triangles, but no entry may meet a mirror image. */
static nestchol_status check_one_of_each_pair(const reader *r, const nc_assembly *to,
                                              const nc_table *table)
{
    const int32_t first = (int32_t)nc_part_of_rows(&r->comm->reducer, *r->n).before;
    nc_csr halves[2];
    for (int k = 0; k < 2; k++) {
        nestchol_matrix rows;
        NC_TRY(deal_matrix(r, (dealing){table, .own = !k, .mirror = k}, to->scratch, &rows));
        NC_TRY(nc_import_rows(to->parallel, &rows, first, (int32_t)*r->n, to->scratch, &halves[k]));
    }
    const nc_csr a = halves[0];
    for (int32_t k = 0; k < a.n; k++)
        for (int64_t p = a.start[k]; p < a.start[k + 1] && a.index[p] < first + k; p++)
            if (a.value[p] != 0 && nc_csr_at(&halves[1], k, a.index[p]) != 0)
                return nc_refuse_pair(first + k, a.index[p]);
    return NESTCHOL_OK;
}

static nestchol_status assemble_matrix(const reader *r, const nc_assembly *to, nc_table *table,
                                       nestchol_matrix *rows)
{
    enum { LOWER, UPPER, ALL, SUMS };
    NC_TRY(nc_table_place(table, false, to->scratch));
    double sums[SUMS] = {[ALL] = (double)table->count};
    for (const nc_triplets *block = table->first; block; block = block->next)
        for (int64_t k = 0; k < block->count; k++) {
            sums[LOWER] += block->row[k] > block->column[k];
            sums[UPPER] += block->row[k] < block->column[k];
        }
    NC_TRY(nc_reduce(&r->comm->reducer, NC_SUM, sums, SUMS));
    NC_TRY(nc_check_row_count(table->rows, (int64_t)sums[ALL]));
    *r->n = table->rows;
    *r->one_triangle = table->symmetry == NC_GENERAL && (sums[LOWER] == 0 || sums[UPPER] == 0);
    if (table->symmetry != NC_GENERAL && sums[LOWER] > 0 && sums[UPPER] > 0)
        NC_TRY(check_one_of_each_pair(r, to, table));
    return deal_matrix(r, (dealing){table, .own = 1, .mirror = table->symmetry}, to->result, rows);
}

static void transpose(nc_table *table)
{
    for (nc_triplets *block = table->first; block; block = block->next) {
        int32_t *row = block->row;
        block->row = block->column;
        block->column = row;
    }
}

static nestchol_status assemble_vectors(const reader *r, const nc_assembly *to, nc_table *table,
                                        nestchol_vectors *vectors)
{
    nestchol_vectors shape = {table->rows, table->columns, NULL};
    NC_TRY(nc_check_not_a_matrix(table));
    NC_TRY(nc_shape_as_columns(&shape, *r->n));
    NC_TRY(nc_table_place(table, false, to->scratch));
    const bool turned = shape.n != table->rows;
    if (turned)
        transpose(table);
    nestchol_matrix rows;
    NC_TRY(deal_rows(r, (dealing){table, .own = 1, .mirror = table->symmetry}, to->scratch, &rows));
    double *values = NC_ZEROS(to->result, double, (rows.n * shape.count));
    NC_CHECK(to->result);
    const int64_t *start = rows.offsets;
    const int32_t *column = rows.indices;
    const int32_t first = (int32_t)nc_part_of_rows(&r->comm->reducer, *r->n).before;
    for (int32_t i = 0; i < rows.n; i++)
        for (int64_t p = start[i]; p < start[i + 1]; p++)
            NC_TRY(nc_add_entry(&values[i + column[p] * rows.n], turned ? column[p] : first + i,
                                turned ? first + i : column[p], rows.values[p]));
    *vectors = (nestchol_vectors){rows.n, shape.count, values};
    return NESTCHOL_OK;
}

static nestchol_status assemble(const nc_reader *self, const nc_assembly *to, nc_contents *contents,
                                nestchol_file *file)
{
    const reader *r = (const reader *)self;
    if (contents->matrix.present)
        NC_TRY(assemble_matrix(r, to, &contents->matrix, &file->matrix));
    if (!contents->vectors.present || (contents->matrix.present && !contents->vectors.columns))
        return NESTCHOL_OK;
    return assemble_vectors(r, to, &contents->vectors, &file->vectors);
}

nestchol_status nc_read_my_matrix(nc_comm *comm, nestchol_solver *solver, const char *path,
                                  int64_t *n, bool *one_triangle, nestchol_file **file)
{
    reader r = {{&comm->reducer, assemble}, .comm = comm};
    r.n = n;
    r.one_triangle = one_triangle;
    return nc_read_on_workers(&r.base, solver, path, true, file);
}

nestchol_status nc_read_my_vectors(nc_comm *comm, nestchol_solver *solver, const char *path,
                                   int64_t n, nestchol_file **file)
{
    const reader r = {{&comm->reducer, assemble}, comm, .n = &n};
    return nc_read_on_workers(&r.base, solver, path, false, file);
}
