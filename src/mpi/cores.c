#include "mpi/cores.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>

#include "runtime/affinity.h"
#include "runtime/placement.h"

int nc_first_processor(const cpu_set_t *set)
{
    int first = 0;
    while (first < CPU_SETSIZE - 1 && !CPU_ISSET(first, set))
        first++;
    return first;
}

static void narrow_to_share(cpu_set_t *mask, int place, int count)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology))
        return;
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    if (set && hwloc_topology_load(topology) == 0 &&
        hwloc_cpuset_from_glibc_sched_affinity(topology, set, mask, sizeof *mask) == 0) {
        nc_share_cores(topology, set, place, count);
        hwloc_cpuset_to_glibc_sched_affinity(topology, set, mask, sizeof *mask);
    }
    hwloc_bitmap_free(set);
    hwloc_topology_destroy(topology);
}

/* A rank that cannot be bound is only slower, so nothing here is an error. */
void nc_claim_cores(MPI_Comm communicator, nc_cores *cores)
{
    MPI_Comm machine, rivals;
    int place, count;
    nc_affinity share = nc_get_affinity();
    CPU_ZERO(&cores->given);
    sched_getaffinity(0, sizeof cores->given, &cores->given);
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &cores->neighbours);
    const int signature = CPU_COUNT(&share.mask) * CPU_SETSIZE + nc_first_processor(&share.mask);
    MPI_Comm_split(machine, signature, 0, &rivals);
    MPI_Comm_rank(rivals, &place);
    MPI_Comm_size(rivals, &count);
    MPI_Comm_free(&rivals);
    MPI_Comm_free(&machine);
    if (count > 1 && CPU_COUNT(&share.mask) > 1) {
        narrow_to_share(&share.mask, place, count);
        sched_setaffinity(0, sizeof share.mask, &share.mask);
    }
    share.ranks = cores->neighbours;
    nc_set_share(&share);
    cores->own = cores->given;
    sched_getaffinity(0, sizeof cores->own, &cores->own);
}

void nc_return_cores(const nc_cores *cores)
{
    nc_unset_share();
    if (!CPU_EQUAL(&cores->given, &cores->own))
        sched_setaffinity(0, sizeof cores->given, &cores->given);
}
