/* How parcels travel between ranks. The plain library has no transport, and so links no MPI. */
#ifndef NC_RUNTIME_TRANSPORT_H
#define NC_RUNTIME_TRANSPORT_H

#include "codelets/task.h"
#include "runtime/forest.h"
#include "solve/parcel.h"

/* Sends and receives are ordered by the handle, like tasks, and count among the queue's. */
struct nc_transport {
    void (*register_parcel)(nc_parcel *parcel, nc_handle *handle);
    void (*transfer)(nc_transport *self, nc_queue *queue, const nc_handle *parcel, bool send,
                     int rank, int channel);
};

#endif
