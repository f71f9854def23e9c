/* Under a limit on address space, StarPU aborts and OpenBLAS hangs where they cannot allocate. */
#ifndef NC_BASE_ADDRESS_SPACE_H
#define NC_BASE_ADDRESS_SPACE_H

#include <stddef.h>

#include "base/status.h"

/* Whether there is room for `each` bytes a worker, and `more`. */
nestchol_status nc_check_address_space(int workers, size_t each, size_t more);

#endif
