#include "base/address_space.h"

#include <sys/mman.h>
#include <sys/resource.h>

nestchol_status nc_check_address_space(int workers, size_t each, size_t more)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY)
        return NESTCHOL_OK;
    const size_t bytes = (size_t)workers * each + more;
    void *room = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return NC_FAIL(NESTCHOL_OUT_OF_MEMORY,
                       "out of memory: %d workers need %zu bytes of address space", workers, bytes);
    munmap(room, bytes);
    return NESTCHOL_OK;
}
