#include "runtime/memory_nodes.h"

#include <starpu.h>
#include <stdio.h>
#include <sys/statvfs.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "runtime/affinity.h"
#include "task/swap_file.h"

/* StarPU times the disk with a file of this size. */
enum { LEAST_DISK_MEGABYTES = 16 };

bool nc_uses_numa_nodes(hwloc_topology_t topology)
{
    return nc_number_from("STARPU_USE_NUMA", 0) &&
           hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE) <= STARPU_MAXNUMANODES;
}

/* The bytes that a file there can take, or nearly. */
static nestchol_status measure_folder(const char *path, double *bytes)
{
    nc_swap_file trial;
    struct statvfs disk = {0};
    NC_TRY(nc_open_swap_file(path, &trial));
    fstatvfs(trial.descriptor, &disk);
    *bytes = fmin(0.9 * (double)disk.f_bavail * (double)disk.f_frsize, (double)trial.most_length);
    nc_close_swap_file(&trial);
    return NESTCHOL_OK;
}

/* StarPU would swap only when the whole machine's memory is taken, which leaves none for the rest.
 */
nestchol_status nc_prepare_swap(nc_swap_settings *settings)
{
    const char *path = nc_getenv("STARPU_DISK_SWAP");
    double room;
    *settings = (nc_swap_settings){0};
    if (!path)
        return NESTCHOL_OK;
    NC_TRY(measure_folder(path, &room));
    const int ranks = NC_MAX(1, nc_get_affinity().ranks);
    const double share = room / 0x1p20 / ranks;
    const int megabytes = (int)fmin(share, nc_number_from("STARPU_DISK_SWAP_SIZE", 999999999));
    if (megabytes < LEAST_DISK_MEGABYTES)
        return NC_FAIL(
            NESTCHOL_WRITE_FAILED,
            "swapping needs %d MB, but the disk, ulimit -f and STARPU_DISK_SWAP_SIZE leave %d",
            LEAST_DISK_MEGABYTES, megabytes);
    snprintf(settings->disk_megabytes, sizeof settings->disk_megabytes, "%d", megabytes);
    snprintf(settings->memory_megabytes, sizeof settings->memory_megabytes, "%lld",
             (long long)(nc_memory_share("", ranks) / 2 >> 20));
    return NESTCHOL_OK;
}
