#include "mpi/distribute.h"

#include "base/numbers.h"
#include "mpi/numbering.h"

/* An unknown of a separator between ranks. Every rank learns of them all. */
typedef struct shared_row {
    int32_t row, node;
    double diagonal;
} shared_row;

typedef struct dealing {
    nc_comm *comm;
    const nc_slab *slab;
    const nc_partition *partition;
    nc_arena *arena, *scratch;
    nc_row_layout *layout;
    shared_row *shared;
    nc_numbering numbers;
} dealing;

static bool is_shared(const nc_partition *partition, int32_t k)
{
    return !nc_is_leaf(&partition->top.node[partition->owner[k]]);
}

static nestchol_status gather_separators(dealing *d)
{
    const nc_slab *slab = d->slab;
    int64_t count = 0;
    for (int32_t k = 0; k < slab->rows.n; k++)
        count += is_shared(d->partition, k);
    shared_row *mine = NC_NEW(d->scratch, shared_row, count), *next = mine;
    NC_CHECK(d->scratch);
    for (int32_t k = 0, i = slab->first; k < slab->rows.n; k++, i++)
        if (is_shared(d->partition, k))
            *next++ = (shared_row){i, d->partition->owner[k], nc_csr_at(&slab->rows, k, i)};
    void *all;
    NC_TRY(nc_gather_all(d->comm, mine, count, sizeof *mine, d->scratch, &all, &count));
    d->shared = all;
    d->comm->separators = (int32_t)count;
    return NESTCHOL_OK;
}

/* List the separators above this rank's leaf, from the bottom up, and its links among them. */
static nestchol_status climb(const dealing *d)
{
    nc_comm *comm = d->comm;
    nc_frame *frame = &comm->distribution.frame;
    const nc_tree *top = &d->partition->top;
    const int *rank = d->partition->rank;
    frame->links = NC_NEW(d->arena, nc_link, top->count);
    comm->distribution.link_rank = NC_NEW(d->arena, int, top->count);
    comm->slot = NC_NEW(d->arena, int32_t, comm->separators);
    NC_CHECK(d->arena);
    int32_t leaf = 0;
    while (leaf < top->count && rank[leaf] != comm->rank)
        leaf++;
    for (int32_t t = leaf < top->count ? top->node[leaf].parent : -1; t >= 0;
         t = top->node[t].parent) {
        const int32_t before = comm->shared;
        for (int32_t s = 0; s < comm->separators; s++)
            if (d->shared[s].node == t)
                comm->slot[comm->shared++] = s;
        if (rank[t] == comm->rank) {
            comm->distribution.link_rank[frame->link_count] = rank[top->node[t].child[1]];
            frame->links[frame->link_count++] = (nc_link){.separator = comm->shared - before};
        } else if (comm->distribution.parent_rank < 0) {
            comm->distribution.parent_rank = rank[t];
        }
    }
    return NESTCHOL_OK;
}

/* Send each row's number to the rank that owns it, and number what arrives. */
static nestchol_status number_unknowns(dealing *d)
{
    nc_comm *comm = d->comm;
    nc_frame *frame = &comm->distribution.frame;
    nc_row_layout *layout = d->layout;
    nc_route *route = &layout->route;
    const int *rank = d->partition->rank;
    NC_TRY(nc_route_create(comm, d->arena, route));
    for (int32_t k = 0; k < layout->rows; k++)
        route->send_count[rank[d->partition->owner[k]]]++;
    NC_TRY(nc_route_open(comm, route));
    frame->interior = (int32_t)route->received;
    for (int k = 0; k < frame->link_count; k++)
        frame->interior -= frame->links[k].separator;
    layout->unknowns = frame->interior + comm->shared;
    layout->slot = NC_NEW(d->arena, int32_t, route->sent);
    layout->unknown = NC_NEW(d->arena, int32_t, route->received);
    layout->outgoing = NC_NEW(d->arena, double, route->sent);
    layout->incoming = NC_NEW(d->arena, double, route->received);
    frame->global = NC_NEW(d->arena, int32_t, layout->unknowns);
    int32_t *rows = NC_NEW(d->scratch, int32_t, route->sent);
    NC_TRY(nc_numbering_create(layout->unknowns, d->scratch, &d->numbers));
    NC_TRY(nc_comm_check(comm, d->arena));
    for (int32_t k = 0; k < layout->rows; k++)
        rows[layout->slot[k] = (int32_t)route->next[rank[d->partition->owner[k]]]++] =
            d->slab->first + k;
    nc_route_move(comm, route, false, sizeof *rows, rows, layout->unknown);
    for (int32_t s = 0, i = frame->interior; s < comm->shared; s++, i++) {
        frame->global[i] = d->shared[comm->slot[s]].row;
        *nc_numbering_find(&d->numbers, frame->global[i]) = (nc_binding){frame->global[i], i};
    }
    for (int32_t k = 0, i = 0; k < route->received; k++) {
        nc_binding *binding = nc_numbering_find(&d->numbers, layout->unknown[k]);
        if (binding->row < 0) {
            *binding = (nc_binding){layout->unknown[k], i};
            frame->global[i++] = binding->row;
        }
        layout->unknown[k] = binding->number;
    }
    return NESTCHOL_OK;
}

/* Count each entry, or with `next` place it, for the rank of its deeper end. Nodes are numbered
 * children first, so that is the lesser node. The separators' diagonal is known everywhere. */
static void address_entries(const dealing *d, int64_t *count, nc_entry **next)
{
    const nc_csr a = d->slab->local;
    const int32_t *owner = d->partition->owner, *column = d->slab->rows.index;
    const int *ranks = d->partition->rank;
    for (int32_t k = 0, i = d->slab->first; k < a.n; k++, i++) {
        const bool shared = is_shared(d->partition, k);
        if (!shared && !next) /* a leaf's row goes whole */
            count[ranks[owner[k]]] += a.start[k + 1] - a.start[k];
        for (int64_t p = a.start[k]; (shared || next) && p < a.start[k + 1]; p++) {
            const int rank = ranks[shared ? NC_MIN(owner[k], owner[a.index[p]]) : owner[k]];
            if (shared && a.index[p] == k)
                continue;
            if (next)
                *next[rank]++ = (nc_entry){i, column[p], a.value[p]};
            else
                count[rank]++;
        }
    }
}

/* The entries that stay on this rank are put straight behind those that arrive. */
static nestchol_status deal_entries(const dealing *d, nc_arena *entry_arena, nc_entry **entries,
                                    int64_t *count)
{
    nc_comm *comm = d->comm;
    const int me = comm->rank;
    nc_route route;
    nc_entry **next = NC_NEW(d->scratch, nc_entry *, comm->ranks);
    NC_TRY(nc_route_create(comm, d->scratch, &route));
    address_entries(d, route.send_count, NULL);
    const int64_t staying = route.send_count[me];
    route.send_count[me] = 0;
    NC_TRY(nc_route_open(comm, &route));
    nc_entry *out = NC_NEW(d->scratch, nc_entry, route.sent);
    nc_entry *in = *entries =
        NC_NEW(entry_arena, nc_entry, route.received + staying + comm->shared);
    NC_CHECK(entry_arena);
    NC_TRY(nc_comm_check(comm, d->scratch));
    for (int r = 0; r < comm->ranks; r++)
        next[r] = r == me ? in + route.received : out + route.next[r];
    address_entries(d, route.send_count, next);
    nc_route_move(comm, &route, false, sizeof *out, out, in);
    nc_binding row = {-1, -1};
    for (*count = 0; *count < route.received + staying; ++*count, in++) {
        if (in->row != row.row)
            row = *nc_numbering_find(&d->numbers, in->row);
        *in = (nc_entry){row.number, nc_numbering_find(&d->numbers, in->column)->number, in->value};
    }
    for (int32_t s = 0, i = comm->distribution.frame.interior; s < comm->shared; s++, i++, ++*count)
        *in++ = (nc_entry){i, i, d->shared[comm->slot[s]].diagonal};
    return NESTCHOL_OK;
}

/* Pass up the tree which of the unknowns above it each subtree touches. */
static nestchol_status trade_halos(const dealing *d, const nc_entry *entries, int64_t count)
{
    nc_comm *comm = d->comm;
    const nc_frame *frame = &comm->distribution.frame;
    uint8_t *touched = NC_ZEROS(d->arena, uint8_t, comm->shared);
    for (int k = 0; k < frame->link_count; k++)
        frame->links[k].touched = NC_NEW(d->arena, uint8_t, comm->shared);
    NC_TRY(nc_comm_check(comm, d->arena));
    for (const nc_entry *e = entries; e < entries + count; e++)
        if (e->row >= frame->interior && e->row != e->column)
            touched[e->row - frame->interior] = 1;
    int32_t left = comm->shared;
    for (const nc_link *link = frame->links; link < frame->links + frame->link_count; link++) {
        MPI_Recv(link->touched, left, MPI_UINT8_T,
                 comm->distribution.link_rank[link - frame->links], 0, comm->communicator,
                 MPI_STATUS_IGNORE);
        for (int32_t s = 0; s < left; s++)
            touched[s] |= link->touched[s];
        touched += link->separator;
        left -= link->separator;
    }
    if (comm->distribution.parent_rank >= 0)
        MPI_Send(touched, left, MPI_UINT8_T, comm->distribution.parent_rank, 0, comm->communicator);
    return NESTCHOL_OK;
}

nestchol_status nc_distribute(nc_comm *comm, const nc_slab *slab, const nc_partition *partition,
                              nc_arena *arena, nc_arena *entry_arena, nc_arena *scratch,
                              nc_row_layout *layout, nc_entry **entries, int64_t *count)
{
    dealing d = {comm, slab, partition, arena, scratch, .layout = layout};
    comm->distribution.frame = (nc_frame){0};
    comm->distribution.parent_rank = -1;
    comm->shared = 0;
    *layout = (nc_row_layout){slab->first, .rows = slab->rows.n};
    NC_TRY(gather_separators(&d));
    NC_TRY(climb(&d));
    NC_TRY(number_unknowns(&d));
    NC_TRY(deal_entries(&d, entry_arena, entries, count));
    return trade_halos(&d, *entries, *count);
}

void nc_vector_in(nc_comm *comm, const nc_row_layout *layout, const double *rows, double *unknowns)
{
    for (int32_t k = 0; k < layout->rows; k++)
        layout->outgoing[layout->slot[k]] = rows ? rows[k] : 0;
    nc_route_move(comm, &layout->route, false, sizeof *rows, layout->outgoing, layout->incoming);
    for (int64_t k = 0; k < layout->route.received; k++)
        unknowns[layout->unknown[k]] = layout->incoming[k];
    for (int64_t i = layout->route.received; i < layout->unknowns; i++)
        unknowns[i] = 0;
}

void nc_vector_out(nc_comm *comm, const nc_row_layout *layout, const double *unknowns, double *rows)
{
    for (int64_t k = 0; k < layout->route.received; k++)
        layout->incoming[k] = unknowns[layout->unknown[k]];
    nc_route_move(comm, &layout->route, true, sizeof *rows, layout->incoming, layout->outgoing);
    for (int32_t k = 0; k < layout->rows; k++)
        rows[k] = layout->outgoing[layout->slot[k]];
}
