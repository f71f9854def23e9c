/* The calls of nestchol_mpi.h. Each moves the caller's rows to the tree's ranks, and hands over to
 * the one-process solver, which holds this rank's part of the matrix. */
#include "nestchol_mpi.h"

#include <math.h>
#include <sys/resource.h>

#include "api/call.h"
#include "api/part.h"
#include "api/report.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "mpi/cores.h"
#include "mpi/distribute.h"
#include "runtime/transport_mpi.h"
#include "sparse/fields.h"

struct nestchol_mpi {
    nc_arena own_arena, layout_arena;
    nc_comm comm;
    nestchol_solver *solver;
    nc_row_layout layout;
    nc_cores cores;
    nc_traffic before, last_solve;
};

static nestchol_status check_mpi(void)
{
    int started, ended, threads = MPI_THREAD_SINGLE;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (started && !ended)
        MPI_Query_thread(&threads);
    if (threads >= MPI_THREAD_SERIALIZED)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_BAD_INPUT, "MPI must be running with MPI_THREAD_SERIALIZED or more; "
                                       "start it with MPI_Init_thread");
}

nestchol_status nestchol_mpi_create(MPI_Comm communicator, nestchol_mpi **mpi)
{
    if (!mpi || communicator == MPI_COMM_NULL)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the communicator or the place for the solver is null");
    *mpi = NULL;
    NC_TRY(check_mpi());
    int two_groups;
    MPI_Comm_test_inter(communicator, &two_groups);
    if (two_groups)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "a solver cannot run on an intercommunicator");
    MPI_Comm own;
    MPI_Comm_dup(communicator, &own);
    nc_comm early;
    nc_comm_init(own, &early);
    nc_arena own_arena = {0};
    nestchol_solver *solver = NULL;
    nestchol_mpi *made = NC_NEW(&own_arena, nestchol_mpi, 1);
    const nestchol_status status =
        nc_agree(&early.reducer, made ? nestchol_create(&solver) : NESTCHOL_OUT_OF_MEMORY);
    if (status != NESTCHOL_OK || !made) {
        nestchol_destroy(solver);
        nc_arena_free(&own_arena);
        MPI_Comm_free(&own);
        return status;
    }
    *made = (nestchol_mpi){own_arena,
                           {.ledger = nc_ledger_of(solver)},
                           .solver = solver,
                           .before = nc_transport_traffic()};
    nc_comm_init(own, &made->comm);
    nc_claim_cores(own, &made->cores);
    nc_distribute_solver(solver, &made->comm.distribution);
    *mpi = made;
    return NESTCHOL_OK;
}

void nestchol_mpi_destroy(nestchol_mpi *mpi)
{
    if (!mpi)
        return;
    nc_forget_matrix(mpi->solver);
    nc_transport_close(mpi->comm.distribution.transport);
    nc_arena_free(&mpi->layout_arena);
    nestchol_destroy(mpi->solver);
    nc_return_cores(&mpi->cores);
    MPI_Comm_free(&mpi->comm.communicator);
    nc_arena own_arena = mpi->own_arena;
    nc_arena_free(&own_arena);
}

nestchol_solver *nestchol_mpi_solver(nestchol_mpi *mpi)
{
    return mpi ? mpi->solver : NULL;
}

static nestchol_status find_block_size(nestchol_mpi *mpi, const nc_slab *slab, int *block_size)
{
    double run = slab->rows.n > 0 ? nc_usual_run(&slab->rows) : 1;
    NC_TRY(nc_reduce(&mpi->comm.reducer, NC_MOST, &run, 1));
    *block_size = (int)nc_option_or(nc_options_of(mpi->solver), NC_OPTION_BLOCK_SIZE,
                                    slab->n % (int)run == 0 ? run : 1);
    return NESTCHOL_OK;
}

/* Each arena is freed as soon as the next stage has what it needs, which keeps the peak low. */
enum { SLAB, ENTRIES, MATRIX, STAGES };

/* The caller's rows, as the source of this rank's part. */
typedef struct rows_source {
    nc_part_source source; /* first, so that its steps find the rest */
    nestchol_mpi *mpi;
    const nestchol_matrix *rows;
    nc_arena arenas[STAGES];
} rows_source;

static nestchol_status fetch_part(nc_part_source *source, const nc_parallel *parallel,
                                  nestchol_matrix *part, int *block_size)
{
    rows_source *self = (rows_source *)source;
    nestchol_mpi *mpi = self->mpi;
    nc_comm *comm = &mpi->comm;
    nc_arena *arenas = self->arenas;
    const nestchol_matrix *rows = self->rows;
    const nc_options *options = nc_options_of(mpi->solver);
    const bool clustered =
        nc_option_or(options, NC_OPTION_DISSECTION, NC_CLUSTERED) == NC_CLUSTERED;
    const uint64_t seed = (uint64_t)nc_option_or(options, NC_OPTION_SEED, 0);
    nc_slab slab;
    nc_partition partition;
    nc_entry *entries;
    int64_t count;
    NC_TRY(nc_take_slab(comm, parallel, rows, &arenas[SLAB], &slab));
    NC_TRY(find_block_size(mpi, &slab, block_size));
    NC_TRY(nc_partition_ranks(comm, parallel, &slab, clustered, seed, &arenas[SLAB], &partition));
    NC_TRY(nc_distribute(comm, &slab, &partition, &mpi->layout_arena, &arenas[ENTRIES],
                         &arenas[SLAB], &mpi->layout, &entries, &count));
    comm->distribution.frame.base = rows->base;
    nc_arena_free(&arenas[SLAB]);
    NC_TRY(nc_entries_to_rows(entries, count, 0, mpi->layout.unknowns, &arenas[MATRIX], part));
    nc_arena_free(&arenas[ENTRIES]);
    return NESTCHOL_OK;
}

/* Begin each call that may send. There is no transport before the first analysis. */
static nestchol_status select_transport(nestchol_mpi *mpi)
{
    nc_transport *transport = mpi->comm.distribution.transport;
    return transport ? nc_transport_select(transport) : NESTCHOL_OK;
}

/* Start StarPU-MPI, if this is the first analysis: on all ranks or on none. */
static nestchol_status open_transport(nc_part_source *source)
{
    nestchol_mpi *mpi = ((rows_source *)source)->mpi;
    if (mpi->comm.distribution.transport)
        return nc_agree(&mpi->comm.reducer, select_transport(mpi));
    nc_transport *opened = NULL;
    nestchol_status status = nc_transport_open(mpi->comm.communicator, &opened);
    status = nc_agree(&mpi->comm.reducer, status ? status : nc_transport_select(opened));
    if (status == NESTCHOL_OK)
        mpi->comm.distribution.transport = opened;
    else
        nc_transport_close(opened);
    return status;
}

nestchol_status nestchol_mpi_analyse(nestchol_mpi *mpi, const nestchol_matrix *rows)
{
    nestchol_solver *solver = nestchol_mpi_solver(mpi);
    NC_TRY(nc_check_solver(solver));
    rows_source from = {{open_transport, fetch_part}, mpi, .rows = rows};
    for (int k = 0; k < STAGES; k++)
        from.arenas[k].ledger = nc_ledger_of(solver);
    nc_arena_free(&mpi->layout_arena);
    const nestchol_status status =
        nc_analyse_part(solver, nc_memory_share("", mpi->cores.neighbours), &from.source);
    for (int k = 0; k < STAGES; k++)
        nc_arena_free(&from.arenas[k]);
    return status;
}

nestchol_status nestchol_mpi_factor(nestchol_mpi *mpi)
{
    nestchol_solver *solver = nestchol_mpi_solver(mpi);
    NC_TRY(nc_check_solver(solver));
    const nestchol_status status = nc_agree(&mpi->comm.reducer, select_transport(mpi));
    return status ? nc_note(solver, status) : nestchol_factor(solver);
}

/* One call's vectors, as the caller has them and over this rank's unknowns. */
typedef struct vectors {
    int64_t count;
    double tol;
    const double *b, *guess;
    double *x;
    double *local_b, *local_x;
    bool guessed;
} vectors;

/* Here a message can still name the caller's row. */
static nestchol_status check_finite(const nc_row_layout *layout, int64_t count,
                                    const double *values, const char *name)
{
    for (int64_t k = 0; values && k < count * layout->rows; k++)
        if (!isfinite(values[k]))
            return NC_FAIL(NESTCHOL_BAD_INPUT, "entry %lld of %s %lld, counted from 0, is %g",
                           (long long)(layout->first + k % layout->rows), name,
                           (long long)(k / layout->rows), values[k]);
    return NESTCHOL_OK;
}

static nestchol_status bring_in(nestchol_mpi *mpi, nc_arena *arena, vectors *v)
{
    nc_comm *comm = &mpi->comm;
    const nc_row_layout *layout = &mpi->layout;
    NC_TRY(select_transport(mpi));
    NC_TRY(nc_check_shared_settings(mpi->solver));
    NC_TRY(nc_check_vectors(mpi->solver, v->tol, v->count, layout->rows, v->b, v->x));
    NC_TRY(check_finite(layout, v->count, v->b, "right-hand side"));
    NC_TRY(check_finite(layout, v->count, v->guess, "initial guess"));
    double most[] = {(double)v->count, -(double)v->count, v->tol, -v->tol, v->guess != NULL};
    NC_TRY(nc_reduce(&comm->reducer, NC_MOST, most, 5));
    if (most[0] != -most[1] || most[2] != -most[3])
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the count or the tolerance differs between the ranks");
    v->guessed = most[4] != 0;
    v->local_b = NC_NEW(arena, double, v->count * layout->unknowns);
    v->local_x = NC_ZEROS(arena, double, (v->count * layout->unknowns));
    NC_TRY(nc_comm_check(comm, arena));
    for (int64_t k = 0; k < v->count; k++) {
        double *x = v->local_x + k * layout->unknowns;
        nc_vector_in(comm, layout, layout->rows ? v->b + k * layout->rows : NULL,
                     v->local_b + k * layout->unknowns);
        if (!v->guessed)
            continue;
        nc_vector_in(comm, layout, v->guess ? v->guess + k * layout->rows : NULL, x);
        NC_TRY(nc_sum_shared(&comm->reducer, x + comm->distribution.frame.interior, 1));
    }
    return NESTCHOL_OK;
}

static nestchol_status solve_or_apply(nestchol_mpi *mpi, vectors v, bool solve)
{
    nestchol_solver *solver = nestchol_mpi_solver(mpi);
    NC_TRY(nc_check_solver(solver));
    const double start = nc_seconds();
    const nc_traffic before = nc_transport_traffic();
    nc_arena arena = {.ledger = nc_ledger_of(solver)};
    mpi->comm.reducer.settled = false;
    nestchol_status status = nc_conclude(&mpi->comm.reducer, bring_in(mpi, &arena, &v));
    if (status == NESTCHOL_OK) {
        status = solve ? nestchol_solve(solver, v.count, v.local_b, v.guessed ? v.local_x : NULL,
                                        v.tol, v.local_x)
                       : nestchol_apply(solver, v.count, v.local_b, v.local_x);
        const nc_row_layout *layout = &mpi->layout;
        for (int64_t k = 0;
             k < v.count && status <= NESTCHOL_CANCELLED && nestchol_get_report(solver)->n > 0; k++)
            nc_vector_out(&mpi->comm, layout, v.local_x + k * layout->unknowns,
                          layout->rows ? v.x + k * layout->rows : NULL);
    }
    nc_arena_free(&arena);
    const nc_traffic after = nc_transport_traffic();
    mpi->last_solve = (nc_traffic){after.messages - before.messages, after.bytes - before.bytes};
    nc_report_solve_seconds(solver, nc_seconds() - start);
    return nc_note(solver, status);
}

nestchol_status nestchol_mpi_solve(nestchol_mpi *mpi, int64_t count, const double *b,
                                   const double *guess, double tol, double *x)
{
    return solve_or_apply(mpi, (vectors){count, tol, b, guess, .x = x}, true);
}

nestchol_status nestchol_mpi_apply(nestchol_mpi *mpi, int64_t count, const double *r, double *z)
{
    return solve_or_apply(mpi, (vectors){count, 0, r, .x = z}, false);
}

enum { UNKNOWNS, WORKERS, PROCESSOR, PEAK, RESIDENT, SENT, MESSAGES, BYTES, FIGURES };

static void take_figures(const nestchol_mpi *mpi, json_int_t figures[FIGURES])
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    figures[UNKNOWNS] = mpi->layout.route.received;
    figures[WORKERS] = nestchol_get_report(mpi->solver)->workers;
    figures[PROCESSOR] = nc_first_processor(&mpi->cores.own);
    figures[PEAK] = nc_ledger_of(mpi->solver)->peak;
    figures[RESIDENT] = 1024 * (json_int_t)usage.ru_maxrss;
    figures[SENT] = mpi->comm.bytes_sent + nc_transport_traffic().bytes - mpi->before.bytes;
    figures[MESSAGES] = mpi->last_solve.messages;
    figures[BYTES] = mpi->last_solve.bytes;
}

static nestchol_status report(nestchol_mpi *mpi, int detailed, nc_arena *arena, const char **json)
{
    json_int_t mine[FIGURES], peak = 0;
    void *all;
    int64_t ranks;
    take_figures(mpi, mine);
    NC_TRY(nc_gather_all(&mpi->comm, mine, 1, sizeof mine, arena, &all, &ranks));
    NC_TRY(nestchol_report_json(mpi->solver, detailed, json));
    json_t *object = json_loads(*json, 0, NULL), *table = json_array();
    bool failed = false;
    for (const json_int_t *f = all; f < (const json_int_t *)all + FIGURES * ranks; f += FIGURES) {
        json_t *row = json_pack("{sI sI sI sI sI sI sI sI}", "unknowns", f[UNKNOWNS], "workers",
                                f[WORKERS], "first_processor", f[PROCESSOR], "peak_bytes", f[PEAK],
                                "peak_rss", f[RESIDENT], "bytes_sent", f[SENT], "solve_messages",
                                f[MESSAGES], "solve_bytes", f[BYTES]);
        failed |= json_array_append_new(table, row) != 0;
        peak = NC_MAX(peak, f[PEAK]);
    }
    if (json_object_set_new(object, "ranks", table) ||
        json_object_set_new(object, "peak_bytes", json_integer(peak)) || failed) {
        json_decref(object);
        object = NULL;
    }
    return nc_publish_json(mpi->solver, object, json);
}

nestchol_status nestchol_mpi_report_json(nestchol_mpi *mpi, int detailed, const char **json)
{
    NC_TRY(nc_check_solver(nestchol_mpi_solver(mpi)));
    nc_arena arena = {0};
    mpi->comm.reducer.settled = false;
    const nestchol_status status = report(mpi, detailed, &arena, json);
    nc_arena_free(&arena);
    return nc_conclude(&mpi->comm.reducer, status);
}
