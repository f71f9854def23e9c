#include "mpi/cores.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>

#include "base/numbers.h"

int nc_first_processor(const cpu_set_t *set)
{
    int first = 0;
    while (first < CPU_SETSIZE - 1 && !CPU_ISSET(first, set))
        first++;
    return first;
}

/* Share `place` of `count`, in whole cores. With too few cores, several ranks get the same one. */
static void bind_to_share(hwloc_topology_t topology, const cpu_set_t *given, int place, int count)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    if (set && hwloc_topology_load(topology) == 0 &&
        hwloc_cpuset_from_glibc_sched_affinity(topology, set, given, sizeof *given) == 0 &&
        hwloc_topology_restrict(topology, set, 0) == 0) {
        const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
        const int cores = (int)hwloc_get_nbobjs_by_depth(topology, depth);
        const int first = cores * place / count;
        hwloc_bitmap_zero(set);
        for (int k = first; k < NC_MAX(first + 1, cores * (place + 1) / count); k++)
            hwloc_bitmap_or(set, set, hwloc_get_obj_by_depth(topology, depth, (unsigned)k)->cpuset);
        hwloc_set_cpubind(topology, set, HWLOC_CPUBIND_THREAD);
    }
    hwloc_bitmap_free(set);
}

/* A rank that cannot be bound is only slower, so nothing here is an error. */
void nc_claim_cores(MPI_Comm communicator, nc_cores *cores)
{
    MPI_Comm machine, rivals;
    int place, count;
    CPU_ZERO(&cores->given);
    sched_getaffinity(0, sizeof cores->given, &cores->given);
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &cores->neighbours);
    const int signature =
        CPU_COUNT(&cores->given) * CPU_SETSIZE + nc_first_processor(&cores->given);
    MPI_Comm_split(machine, signature, 0, &rivals);
    MPI_Comm_rank(rivals, &place);
    MPI_Comm_size(rivals, &count);
    MPI_Comm_free(&rivals);
    MPI_Comm_free(&machine);
    hwloc_topology_t topology;
    if (count > 1 && CPU_COUNT(&cores->given) > 1 && hwloc_topology_init(&topology) == 0) {
        bind_to_share(topology, &cores->given, place, count);
        hwloc_topology_destroy(topology);
    }
    cores->own = cores->given;
    sched_getaffinity(0, sizeof cores->own, &cores->own);
}

void nc_return_cores(const nc_cores *cores)
{
    if (!CPU_EQUAL(&cores->given, &cores->own))
        sched_setaffinity(0, sizeof cores->given, &cores->given);
}
