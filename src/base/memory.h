#ifndef NC_BASE_MEMORY_H
#define NC_BASE_MEMORY_H

#include <stdint.h>

/* The bytes that this process can still take: the least that the machine, its control groups and
 * its limit on address space leave. 0 if none of them says. */
int64_t nc_free_memory(void);

#endif
