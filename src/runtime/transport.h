/* How blocks travel between ranks. The plain library has no transport, and so links no MPI. */
#ifndef NC_RUNTIME_TRANSPORT_H
#define NC_RUNTIME_TRANSPORT_H

#include "runtime/distribution.h"
#include "task/queue.h"

/* A send reads registered data and a receive writes them, in order with the tasks. Each counts
 * among the queue's. */
struct nc_transport {
    void (*send)(nc_transport *self, nc_queue *queue, nc_data *data, int rank, int tag);
    void (*receive)(nc_transport *self, nc_queue *queue, nc_data *data, int rank, int tag);
};

#endif
