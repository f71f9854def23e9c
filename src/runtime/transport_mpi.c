#include "runtime/transport_mpi.h"

#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/engine_mpi.h"
#include "runtime/transport.h"

/* StarPU-MPI never lets go of a communicator, and leaves a receive open on each but the last that
 * it used. So an engine of ours serves one transport, and starts afresh for another. A transport
 * that was lent to the host's engine is never freed, and waits for the next solver on its ranks. */
typedef struct transport {
    nc_transport base;
    MPI_Comm communicator;
    int users;
    bool lent;
    struct transport *next;
} transport;

static struct {
    transport *transports; /* the newest first */
    transport *served;     /* NULL unless the engine is ours */
    int users;
    struct starpu_data_interface_ops interface;
    atomic_llong messages, bytes;
} engine;

/* A parcel's handle is a variable whose pack and unpack move what it points to, after its size. */
static nc_parcel *parcel_of(starpu_data_handle_t handle, unsigned node)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (nc_parcel *)STARPU_VARIABLE_GET_PTR(starpu_data_get_interface_on_node(handle, node));
}

static int pack(starpu_data_handle_t handle, unsigned node, void **buffer, starpu_ssize_t *count)
{
    const nc_parcel *parcel = parcel_of(handle, node);
    const size_t bytes = sizeof parcel->size + parcel->size;
    *count = (starpu_ssize_t)bytes;
    if (!buffer)
        return 0;
    char *packed = *buffer = (char *)starpu_malloc_on_node_flags(node, bytes, 0); // NOLINT
    memcpy(packed, &parcel->size, sizeof parcel->size);
    if (parcel->size > 0)
        memcpy(packed + sizeof parcel->size, parcel->bytes, parcel->size);
    engine.messages++;
    engine.bytes += (long long)bytes;
    return 0;
}

static int peek(starpu_data_handle_t handle, unsigned node, void *buffer, size_t count)
{
    nc_parcel *parcel = parcel_of(handle, node);
    const size_t size = count - sizeof parcel->size;
    if (nc_parcel_reserve(parcel, size) == NESTCHOL_OK && size > 0) {
        memcpy(parcel->bytes, (char *)buffer + sizeof parcel->size, size);
        parcel->size = size;
    }
    return 0;
}

static int unpack(starpu_data_handle_t handle, unsigned node, void *buffer, size_t count)
{
    peek(handle, node, buffer, count);
    starpu_free_on_node_flags(node, (uintptr_t)buffer, count, 0);
    return 0;
}

static void register_parcel(nc_parcel *parcel, nc_handle *handle)
{
    struct starpu_variable_interface variable = {.id = STARPU_VARIABLE_INTERFACE_ID,
                                                 .ptr = (uintptr_t)parcel,
                                                 .dev_handle = (uintptr_t)parcel,
                                                 .elemsize = sizeof *parcel};
    handle->data = parcel;
    starpu_data_register(&handle->handle, STARPU_MAIN_RAM, &variable, &engine.interface);
}

static void transfer(nc_transport *self, nc_queue *queue, const nc_handle *parcel, bool send,
                     int rank, int channel)
{
    nc_count_up(queue);
    if ((send ? starpu_mpi_isend_detached : starpu_mpi_irecv_detached)(
            parcel->handle, rank, channel, ((transport *)self)->communicator, nc_count_down, queue))
        nc_count_down(queue);
}

static void define_interface(void)
{
    engine.interface = starpu_interface_variable_ops;
    engine.interface.interfaceid = starpu_data_interface_get_next_id();
    engine.interface.name = "parcel";
    engine.interface.pack_data = pack;
    engine.interface.unpack_data = unpack;
#if STARPU_MINOR_VERSION >= 4
    engine.interface.peek_data = peek;
#endif
}

static bool host_runs_engine(void)
{
    return !engine.served && nc_engine_runs();
}

/* Collective. The transport that all these ranks have already, or NULL. */
static transport *find(MPI_Comm communicator)
{
    transport *t = engine.transports;
    for (int relation; t; t = t->next) {
        MPI_Comm_compare(communicator, t->communicator, &relation);
        if (relation == MPI_CONGRUENT)
            break;
    }
    int usable = t && (!t->lent || host_runs_engine());
    MPI_Allreduce(MPI_IN_PLACE, &usable, 1, MPI_INT, MPI_LAND, communicator);
    return usable ? t : NULL;
}

/* Collective. NULL if memory ran out. */
static transport *create(MPI_Comm communicator)
{
    MPI_Comm copy;
    MPI_Comm_dup(communicator, &copy);
    transport *t = malloc(sizeof *t);
    if (!t) {
        MPI_Comm_free(&copy);
        return NULL;
    }
    *t = (transport){{register_parcel, transfer}, copy, .next = engine.transports};
    return engine.transports = t;
}

nestchol_status nc_transport_open(MPI_Comm communicator, nc_transport **opened)
{
    transport *t = find(communicator);
    t = t ? t : create(communicator);
    if (!t)
        return NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory for a communicator");
    if (engine.users++ == 0)
        define_interface();
    t->users++;
    *opened = &t->base;
    return NESTCHOL_OK;
}

static void stop_serving(void)
{
    if (engine.served)
        nc_engine_stop();
    engine.served = NULL;
}

void nc_transport_close(nc_transport *opened)
{
    transport *t = (transport *)opened, **link = &engine.transports;
    if (!t)
        return;
    engine.users--;
    if (--t->users > 0 || t->lent)
        return;
    if (engine.served == t)
        stop_serving();
    while (*link != t)
        link = &(*link)->next;
    *link = t->next;
    MPI_Comm_free(&t->communicator);
    free(t);
}

nestchol_status nc_transport_select(nc_transport *opened)
{
    transport *t = (transport *)opened;
    if (host_runs_engine()) {
        if (!t->lent)
            nc_engine_add(t->communicator);
        t->lent = true;
    } else if (t->lent) {
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "the program has stopped the StarPU-MPI that this "
                                                "solver used; create a new solver");
    } else if (engine.served != t) {
        stop_serving();
        NC_TRY(nc_engine_start(t->communicator));
        engine.served = t;
    }
    return NESTCHOL_OK;
}

nc_traffic nc_transport_traffic(void)
{
    return (nc_traffic){engine.messages, engine.bytes};
}
