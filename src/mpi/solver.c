/* The calls of nestchol_mpi.h. Each moves the caller's rows to the tree's ranks, and hands over to
 * the one-process solver, which knows of the other ranks as its peers. */
#include "nestchol_mpi.h"

#include <math.h>
#include <sys/resource.h>

#include "api/report.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "mpi/cores.h"
#include "mpi/distribute.h"
#include "runtime/transport_mpi.h"
#include "sparse/model.h"

struct nestchol_mpi {
    nc_arena home, layout_arena;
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
    nestchol_mpi made = {.before = nc_transport_traffic()};
    MPI_Comm own;
    MPI_Comm_dup(communicator, &own);
    nc_comm_init(own, &made.comm);
    nestchol_mpi *place = NC_NEW(&made.home, nestchol_mpi, 1);
    const nestchol_status status =
        nc_agree(&made.comm.peers,
                 made.home.failed ? NESTCHOL_OUT_OF_MEMORY : nestchol_create(&made.solver));
    if (status != NESTCHOL_OK || !made.solver) {
        nestchol_destroy(made.solver);
        nc_arena_free(&made.home);
        MPI_Comm_free(&own);
        return status;
    }
    nc_claim_cores(own, &made.cores);
    made.layout_arena.ledger = &made.solver->ledger;
    made.solver->forest.peers = &place->comm.peers;
    *place = made;
    *mpi = place;
    return NESTCHOL_OK;
}

void nestchol_mpi_destroy(nestchol_mpi *mpi)
{
    if (!mpi)
        return;
    nc_forest_clear(&mpi->solver->forest);
    nc_transport_close(mpi->solver->forest.transport);
    nc_arena_free(&mpi->layout_arena);
    nestchol_destroy(mpi->solver);
    nc_return_cores(&mpi->cores);
    MPI_Comm_free(&mpi->comm.communicator);
    nc_arena home = mpi->home;
    nc_arena_free(&home);
}

nestchol_solver *nestchol_mpi_solver(nestchol_mpi *mpi)
{
    return mpi ? mpi->solver : NULL;
}

/* Ranks whose options differ would plan differently, and then wait for each other for ever. */
static nestchol_status check_options(nestchol_mpi *mpi)
{
    const nestchol_solver *solver = mpi->solver;
    if (solver->partition.data || solver->near_null_space.data)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "a partition or a near null space is for one process only");
    double bounds[NC_OPTION_COUNT][2];
    for (int k = 0; k < NC_OPTION_COUNT; k++) {
        const bool local =
            k == NC_OPTION_WORKERS || k == NC_OPTION_MEMORY_LIMIT || k == NC_OPTION_RECORD;
        bounds[k][0] = local ? 0 : nc_option_or(&solver->options, (nc_option)k, -1);
        bounds[k][1] = -bounds[k][0];
    }
    NC_TRY(nc_reduce(&mpi->comm.peers, NC_MOST, *bounds, 2 * NC_OPTION_COUNT));
    for (int k = 0; k < NC_OPTION_COUNT; k++)
        if (bounds[k][0] != -bounds[k][1])
            return NC_FAIL(NESTCHOL_BAD_INPUT, "the option %s differs between the ranks",
                           nestchol_option_at(k)->name);
    return NESTCHOL_OK;
}

static nestchol_status find_block_size(nestchol_mpi *mpi, const nc_slab *slab, int *block_size)
{
    double run = slab->rows.n > 0 ? nc_usual_run(&slab->rows) : 1;
    NC_TRY(nc_reduce(&mpi->comm.peers, NC_MOST, &run, 1));
    *block_size = (int)nc_option_or(&mpi->solver->options, NC_OPTION_BLOCK_SIZE,
                                    slab->n % (int)run == 0 ? run : 1);
    return NESTCHOL_OK;
}

/* Each arena is freed as soon as the next stage has what it needs, which keeps the peak low. */
enum { SLAB, ENTRIES, MATRIX, STAGES };

static nestchol_status analyse(nestchol_mpi *mpi, const nestchol_matrix *rows, nc_arena *arenas)
{
    nestchol_solver *solver = mpi->solver;
    nc_comm *comm = &mpi->comm;
    const nc_parallel *parallel = nc_team_parallel(solver->team);
    const bool clustered =
        nc_option_or(&solver->options, NC_OPTION_DISSECTION, NC_CLUSTERED) == NC_CLUSTERED;
    const uint64_t seed = (uint64_t)nc_option_or(&solver->options, NC_OPTION_SEED, 0);
    nc_slab slab;
    nc_partition partition;
    nc_entry *entries;
    int64_t count;
    int block_size;
    NC_TRY(check_options(mpi));
    NC_TRY(nc_take_slab(comm, parallel, rows, &arenas[SLAB], &slab));
    NC_TRY(find_block_size(mpi, &slab, &block_size));
    NC_TRY(nc_partition_ranks(comm, parallel, &slab, clustered, seed, &arenas[SLAB], &partition));
    NC_TRY(nc_distribute(comm, &slab, &partition, &mpi->layout_arena, &arenas[ENTRIES],
                         &arenas[SLAB], &mpi->layout, &entries, &count));
    comm->peers.frame.base = rows->base;
    nc_arena_free(&arenas[SLAB]);
    nestchol_matrix mine;
    NC_TRY(nc_entries_to_rows(entries, count, 0, mpi->layout.unknowns, &arenas[MATRIX], &mine));
    nc_arena_free(&arenas[ENTRIES]);
    return nc_analyse(solver, &mine, block_size);
}

/* Begin each call that may send. There is no transport before the first analysis. */
static nestchol_status select_transport(nestchol_mpi *mpi)
{
    nc_transport *transport = mpi->solver->forest.transport;
    return transport ? nc_transport_select(transport) : NESTCHOL_OK;
}

/* On all ranks or on none. */
static nestchol_status open_transport(nestchol_mpi *mpi)
{
    nc_transport *opened = NULL;
    nestchol_status status = nc_transport_open(mpi->comm.communicator, &opened);
    status = nc_agree(&mpi->comm.peers, status ? status : nc_transport_select(opened));
    if (status == NESTCHOL_OK)
        mpi->solver->forest.transport = opened;
    else
        nc_transport_close(opened);
    return status;
}

/* Start StarPU and then StarPU-MPI, if this is the first call. */
static nestchol_status begin_analysis(nestchol_mpi *mpi)
{
    nestchol_solver *solver = mpi->solver;
    const nestchol_status begun = nc_begin_call(solver, NC_READING);
    nestchol_status status = nc_agree(&mpi->comm.peers, begun);
    const double start = nc_seconds();
    if (status == NESTCHOL_OK && !solver->forest.transport)
        status = open_transport(mpi);
    solver->report.startup_seconds += nc_seconds() - start;
    if (status == NESTCHOL_OK)
        nc_team_enter(solver->team, NC_ANALYSING);
    else if (begun == NESTCHOL_OK)
        nc_team_end(solver->team);
    return nc_note(solver, status);
}

nestchol_status nestchol_mpi_analyse(nestchol_mpi *mpi, const nestchol_matrix *rows)
{
    nestchol_solver *solver = nestchol_mpi_solver(mpi);
    NC_TRY(nc_check_solver(solver));
    nc_arena_free(&mpi->layout_arena);
    nc_forget_matrix(solver);
    solver->room = nc_memory_share("", mpi->cores.neighbours);
    NC_TRY(begin_analysis(mpi));
    nc_arena arenas[STAGES];
    for (int k = 0; k < STAGES; k++)
        arenas[k] = (nc_arena){.ledger = &solver->ledger};
    const nestchol_status status = analyse(mpi, rows, arenas);
    for (int k = 0; k < STAGES; k++)
        nc_arena_free(&arenas[k]);
    return nc_end_call(solver, status);
}

nestchol_status nestchol_mpi_factor(nestchol_mpi *mpi)
{
    nestchol_solver *solver = nestchol_mpi_solver(mpi);
    NC_TRY(nc_check_solver(solver));
    const nestchol_status status = nc_agree(&mpi->comm.peers, select_transport(mpi));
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
    NC_TRY(check_options(mpi));
    NC_TRY(nc_check_vectors(mpi->solver, v->tol, v->count, layout->rows, v->b, v->x));
    NC_TRY(check_finite(layout, v->count, v->b, "right-hand side"));
    NC_TRY(check_finite(layout, v->count, v->guess, "initial guess"));
    double most[] = {(double)v->count, -(double)v->count, v->tol, -v->tol, v->guess != NULL};
    NC_TRY(nc_reduce(&comm->peers, NC_MOST, most, 5));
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
        NC_TRY(comm->peers.share(&comm->peers, x + comm->peers.frame.interior, 1));
    }
    return NESTCHOL_OK;
}

static nestchol_status solve_or_apply(nestchol_mpi *mpi, vectors v, bool solve)
{
    nestchol_solver *solver = nestchol_mpi_solver(mpi);
    NC_TRY(nc_check_solver(solver));
    const double start = nc_seconds();
    const nc_traffic before = nc_transport_traffic();
    nc_arena arena = {.ledger = &solver->ledger};
    mpi->comm.peers.settled = false;
    nestchol_status status = nc_conclude(&mpi->comm.peers, bring_in(mpi, &arena, &v));
    if (status == NESTCHOL_OK) {
        status = solve ? nestchol_solve(solver, v.count, v.local_b, v.guessed ? v.local_x : NULL,
                                        v.tol, v.local_x)
                       : nestchol_apply(solver, v.count, v.local_b, v.local_x);
        const nc_row_layout *layout = &mpi->layout;
        for (int64_t k = 0; k < v.count && status <= NESTCHOL_CANCELLED && solver->report.n > 0;
             k++)
            nc_vector_out(&mpi->comm, layout, v.local_x + k * layout->unknowns,
                          layout->rows ? v.x + k * layout->rows : NULL);
    }
    nc_arena_free(&arena);
    const nc_traffic after = nc_transport_traffic();
    mpi->last_solve = (nc_traffic){after.messages - before.messages, after.bytes - before.bytes};
    solver->report.solve_seconds = nc_seconds() - start;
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
    figures[WORKERS] = mpi->solver->report.workers;
    figures[PROCESSOR] = nc_first_processor(&mpi->cores.own);
    figures[PEAK] = mpi->solver->ledger.peak;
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
    mpi->comm.peers.settled = false;
    const nestchol_status status = report(mpi, detailed, &arena, json);
    nc_arena_free(&arena);
    return nc_conclude(&mpi->comm.peers, status);
}
