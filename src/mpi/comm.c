#include "mpi/comm.h"

#include <limits.h>
#include <stdio.h>

static nestchol_status agree(nc_reducer *reducer, nestchol_status status)
{
    const nc_comm *comm = (nc_comm *)reducer;
    int gravest[2] = {(int)status, reducer->part};
    MPI_Allreduce(MPI_IN_PLACE, gravest, 1, MPI_2INT, MPI_MAXLOC, comm->communicator);
    reducer->settled = gravest[0] != NESTCHOL_OK;
    if (!reducer->settled)
        return NESTCHOL_OK;
    char message[NC_MESSAGE_BYTES] = "";
    snprintf(message, sizeof message, "%s", nestchol_message());
    MPI_Bcast(message, sizeof message, MPI_CHAR, gravest[1], comm->communicator);
    return NC_FAIL((nestchol_status)gravest[0], "%s", message);
}

static nestchol_status reduce(nc_reducer *reducer, nc_reduction how, double *values, int count)
{
    nc_comm *comm = (nc_comm *)reducer;
    NC_TRY(agree(reducer, NESTCHOL_OK));
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, how == NC_SUM ? MPI_SUM : MPI_MAX,
                  comm->communicator);
    comm->bytes_sent += count * (int64_t)sizeof *values;
    return NESTCHOL_OK;
}

static nestchol_status sum_shared(nc_reducer *reducer, double *values, int each)
{
    nc_comm *comm = (nc_comm *)reducer;
    nc_arena arena = {0};
    double *all = NC_ZEROS(&arena, double, (int64_t)comm->separators *each);
    nestchol_status status = all ? NESTCHOL_OK : NESTCHOL_OUT_OF_MEMORY;
    for (int64_t k = 0; all && k < (int64_t)comm->shared * each; k++)
        all[(int64_t)comm->slot[k / each] * each + k % each] = values[k];
    if (all)
        status = reduce(reducer, NC_SUM, all, comm->separators * each);
    for (int64_t k = 0; all && k < (int64_t)comm->shared * each; k++)
        values[k] = all[(int64_t)comm->slot[k / each] * each + k % each];
    nc_arena_free(&arena);
    return status;
}

void nc_comm_init(MPI_Comm communicator, nc_comm *comm)
{
    *comm = (nc_comm){{.agree = agree, .reduce = reduce, .sum_shared = sum_shared},
                      communicator,
                      .distribution = {&comm->reducer, .parent_rank = -1}};
    MPI_Comm_rank(communicator, &comm->rank);
    MPI_Comm_size(communicator, &comm->ranks);
    comm->reducer.part = comm->rank;
    comm->reducer.parts = comm->ranks;
}

static MPI_Datatype item_type(size_t size)
{
    MPI_Datatype type;
    MPI_Type_contiguous((int)size, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    return type;
}

/* MPI counts in int. */
static nestchol_status lay_out(const int64_t *counts, int ranks, int *count, int *first,
                               int64_t *total)
{
    *total = 0;
    for (int r = 0; r < ranks; *total += counts[r++]) {
        if (*total + counts[r] > INT_MAX)
            return NC_FAIL(NESTCHOL_TOO_LARGE,
                           "a rank would move over %d items at once; use more ranks", INT_MAX);
        count[r] = (int)counts[r];
        first[r] = (int)*total;
    }
    return NESTCHOL_OK;
}

nestchol_status nc_gather_all(nc_comm *comm, const void *items, int64_t count, size_t size,
                              nc_arena *arena, void **all, int64_t *total)
{
    nc_route route;
    NC_TRY(nc_route_create(comm, arena, &route));
    NC_TRY(nc_agree(&comm->reducer, NESTCHOL_OK));
    MPI_Allgather(&count, 1, MPI_INT64_T, route.next, 1, MPI_INT64_T, comm->communicator);
    NC_TRY(lay_out(route.next, comm->ranks, route.count[1], route.first[1], total));
    *all = nc_allocate(arena, *total, size);
    NC_TRY(nc_comm_check(comm, arena));
    MPI_Datatype type = item_type(size);
    MPI_Allgatherv(items, (int)count, type, *all, route.count[1], route.first[1], type,
                   comm->communicator);
    MPI_Type_free(&type);
    comm->bytes_sent += count * (int64_t)size * (comm->ranks - 1);
    return NESTCHOL_OK;
}

nestchol_status nc_route_create(const nc_comm *comm, nc_arena *arena, nc_route *route)
{
    const int ranks = comm->ranks;
    route->send_count = NC_ZEROS(arena, int64_t, ranks);
    route->next = NC_NEW(arena, int64_t, ranks);
    for (int way = 0; way < 2; way++) {
        route->count[way] = NC_NEW(arena, int, ranks);
        route->first[way] = NC_NEW(arena, int, ranks);
    }
    NC_CHECK(arena);
    return NESTCHOL_OK;
}

nestchol_status nc_route_open(nc_comm *comm, nc_route *route)
{
    const int ranks = comm->ranks;
    NC_TRY(lay_out(route->send_count, ranks, route->count[0], route->first[0], &route->sent));
    NC_TRY(nc_agree(&comm->reducer, NESTCHOL_OK));
    MPI_Alltoall(route->send_count, 1, MPI_INT64_T, route->next, 1, MPI_INT64_T,
                 comm->communicator);
    NC_TRY(lay_out(route->next, ranks, route->count[1], route->first[1], &route->received));
    for (int r = 0; r < ranks; r++)
        route->next[r] = route->first[0][r];
    return NESTCHOL_OK;
}

void nc_route_move(nc_comm *comm, const nc_route *route, bool back, size_t size, const void *from,
                   void *to)
{
    MPI_Datatype type = item_type(size);
    MPI_Alltoallv(from, route->count[back], route->first[back], type, to, route->count[!back],
                  route->first[!back], type, comm->communicator);
    MPI_Type_free(&type);
    const int64_t items = (back ? route->received : route->sent) - route->count[back][comm->rank];
    comm->bytes_sent += items * (int64_t)size;
}
