#include "runtime/affinity.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    _Atomic int users;
    nc_affinity affinity;
} rank;

static int find_openmp(struct dl_phdr_info *library, size_t size, void *path)
{
    (void)size;
    const char *name = library->dlpi_name;
    if (!strstr(name, "libgomp") && !strstr(name, "libomp.") && !strstr(name, "libiomp"))
        return false;
    snprintf(path, PATH_MAX, "%s", name);
    return true;
}

/* The runtime cut its places from the mask that the process started with. */
static void widen_to_places(void *openmp, cpu_set_t *mask)
{
    int (*count_places)(void) = (int (*)(void))dlsym(openmp, "omp_get_num_places");
    int (*size_of)(int) = (int (*)(int))dlsym(openmp, "omp_get_place_num_procs");
    void (*list)(int, int *) = (void (*)(int, int *))dlsym(openmp, "omp_get_place_proc_ids");
    cpu_set_t all = {0};
    bool pinned = false;
    for (int p = 0; list && p < count_places() && size_of(p) <= CPU_SETSIZE; p++) {
        int processors[CPU_SETSIZE];
        cpu_set_t place = {0};
        list(p, processors);
        for (int k = 0; k < size_of(p); k++)
            CPU_SET(processors[k], &place);
        pinned |= CPU_EQUAL(&place, mask);
        CPU_OR(&all, &all, &place);
    }
    if (pinned)
        *mask = all;
}

/* The runtime is looked up among all loaded libraries, since Python hides each module's own. */
static void undo_openmp_binding(cpu_set_t *mask)
{
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY"))
        return;
    char path[PATH_MAX];
    void *openmp =
        dl_iterate_phdr(find_openmp, path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (openmp) {
        widen_to_places(openmp, mask);
        dlclose(openmp);
    }
}

nc_affinity nc_get_affinity(void)
{
    if (rank.users > 0)
        return rank.affinity;
    nc_affinity affinity = {.ranks = 1};
    sched_getaffinity(0, sizeof affinity.mask, &affinity.mask);
    undo_openmp_binding(&affinity.mask);
    return affinity;
}

void nc_set_share(const nc_affinity *share)
{
    if (rank.users == 0)
        rank.affinity = *share;
    rank.users++;
}

void nc_unset_share(void)
{
    rank.users--;
}
