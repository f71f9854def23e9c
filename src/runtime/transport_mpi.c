#include "runtime/transport_mpi.h"

#include <starpu_mpi.h>
#include <string.h>

#include "runtime/life.h"
#include "runtime/transport.h"

enum { CHANNELS = 2 };

typedef struct transport {
    nc_transport base;
    starpu_mpi_tag_t first_tag;
} transport;

static struct {
    int users;
    MPI_Comm communicator;
    starpu_mpi_tag_t next_tag;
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
    const starpu_mpi_tag_t tag = ((transport *)self)->first_tag + channel;
    nc_count_up(queue);
    if ((send ? starpu_mpi_isend_detached : starpu_mpi_irecv_detached)(
            parcel->handle, rank, tag, engine.communicator, nc_count_down, queue))
        nc_count_down(queue);
}

static int start_engine(void *unused)
{
    (void)unused;
    return starpu_mpi_init_comm(NULL, NULL, 0, engine.communicator);
}

static nestchol_status start(MPI_Comm communicator)
{
    /* The progress thread gets no core of its own, so it must be free to move. */
    static const nc_setting settings[] = {{"STARPU_SILENT", "1"}, {"STARPU_MPI_NOBIND", "1"}, {0}};
    MPI_Comm_dup(communicator, &engine.communicator);
    if (nc_with_settings(settings, start_engine, NULL)) {
        MPI_Comm_free(&engine.communicator);
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "StarPU-MPI did not start");
    }
    engine.next_tag = 0;
    engine.interface = starpu_interface_variable_ops;
    engine.interface.interfaceid = starpu_data_interface_get_next_id();
    engine.interface.name = "parcel";
    engine.interface.pack_data = pack;
    engine.interface.unpack_data = unpack;
#if STARPU_MINOR_VERSION >= 4
    engine.interface.peek_data = peek;
#endif
    return NESTCHOL_OK;
}

nc_transport *nc_transport_allocate(nc_arena *arena)
{
    return (nc_transport *)NC_NEW(arena, transport, 1);
}

nestchol_status nc_transport_open(MPI_Comm communicator, nc_transport *opened)
{
    int relation = MPI_CONGRUENT;
    if (engine.users == 0)
        NC_TRY(start(communicator));
    MPI_Comm_compare(communicator, engine.communicator, &relation);
    if (relation != MPI_CONGRUENT)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "another solver is alive on a different set of ranks");
    *(transport *)opened = (transport){{register_parcel, transfer}, engine.next_tag};
    engine.next_tag += CHANNELS;
    engine.users++;
    return NESTCHOL_OK;
}

void nc_transport_close(void)
{
    if (--engine.users > 0 || nc_runtime_wake() != NESTCHOL_OK)
        return;
    starpu_mpi_shutdown();
    nc_runtime_rest();
    MPI_Comm_free(&engine.communicator);
}

nc_traffic nc_transport_traffic(void)
{
    return (nc_traffic){engine.messages, engine.bytes};
}
