#include "runtime/transport_mpi.h"

#include <starpu_mpi.h>
#include <stdlib.h>

#include "runtime/engine_mpi.h"
#include "runtime/transport.h"

/* StarPU-MPI never lets go of a communicator, and when it moves on to another it leaves a receive
 * open on the one before. So an engine of ours serves one transport, and starts afresh for another.
 * A transport that was lent to the host's engine is never freed, and waits for the next solver on
 * its ranks. */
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
    atomic_llong messages, bytes;
} engine;

static void begin_transfer(nc_queue *queue, nc_data *data)
{
    data->queue = queue;
    data->wanted++;
    nc_count_up(queue);
}

static void end_transfer(void *argument)
{
    nc_data *data = argument;
    data->wanted--;
    nc_count_down(data->queue);
}

static void end_send(void *argument)
{
    nc_data *data = argument;
    const nestchol_status status = nc_check_message_size(data->packed);
    if (status != NESTCHOL_OK)
        nc_note_failure(data->queue, NC_AFTER_ALL, status);
    engine.messages++;
    engine.bytes += (long long)(sizeof data->packed + data->packed);
    end_transfer(data);
}

static void send(nc_transport *self, nc_queue *queue, nc_data *data, int rank, int tag)
{
    begin_transfer(queue, data);
    nc_check_submission(queue, NC_AFTER_ALL,
                        starpu_mpi_isend_detached(data->handle, rank, tag,
                                                  ((transport *)self)->communicator, end_send,
                                                  data));
}

static void receive(nc_transport *self, nc_queue *queue, nc_data *data, int rank, int tag)
{
    begin_transfer(queue, data);
    nc_check_submission(queue, NC_AFTER_ALL,
                        starpu_mpi_irecv_detached(data->handle, rank, tag,
                                                  ((transport *)self)->communicator, end_transfer,
                                                  data));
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
    *t = (transport){{send, receive}, copy, .next = engine.transports};
    return engine.transports = t;
}

nestchol_status nc_transport_open(MPI_Comm communicator, nc_transport **opened)
{
    transport *t = find(communicator);
    t = t ? t : create(communicator);
    if (!t)
        return NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory for a communicator");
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
