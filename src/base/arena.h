/* The one allocator. An arena hands out memory that is given back all at once, or back to a mark,
 * so a function that fails half way has nothing to clean up.
 *
 * The first touch of a page costs more than most kernels spend on it, so pages are reused. Huge
 * pages are not asked for: a virtual machine whose host takes free memory back supplies them far
 * more slowly than small ones. */
#ifndef NC_BASE_ARENA_H
#define NC_BASE_ARENA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

enum { NC_CACHE_LINE = 64 };

typedef struct nc_chunk nc_chunk;

/* Where the pages go that an arena gives back. Other arenas can have them until a trim. */
typedef enum nc_destination { NC_TO_MALLOC, NC_TO_OTHER_ARENAS, NC_TO_KERNEL } nc_destination;

/* The memory of a group of arenas. */
typedef struct nc_ledger {
    atomic_llong held, peak;
    int64_t limit;       /* 0 for none */
    atomic_bool refused; /* the limit has stopped an allocation */
    nc_destination freed;
    atomic_bool locked;
    nc_chunk *idle;
} nc_ledger;

void nc_ledger_trim(nc_ledger *ledger);

/* For memory that no arena holds. A charge fails, with a message, if it would pass the limit. An
 * adjustment, up or down, never does. */
bool nc_ledger_charge(nc_ledger *ledger, int64_t bytes);
void nc_ledger_adjust(nc_ledger *ledger, int64_t bytes);

/* All zeros is an empty arena with no ledger. One thread at a time may use it. */
typedef struct nc_arena {
    nc_ledger *ledger;
    nc_chunk *top, *spare;
    size_t used;  /* bytes of the top chunk */
    size_t total; /* bytes of all chunks */
    bool failed;  /* an allocation has failed since the last rewind */
    int worker;   /* that fills it */
} nc_arena;

typedef struct nc_mark {
    nc_chunk *top;
    size_t used;
} nc_mark;

/* `count` items, aligned to a cache line and sharing none with other allocations.
 * On failure it gives NULL and sets `failed` and the message, so one NC_CHECK serves many calls. */
void *nc_allocate(nc_arena *arena, int64_t count, size_t size);
void *nc_allocate_zeros(nc_arena *arena, int64_t count, size_t size);
/* A new array of `count` items that starts with the `kept` first items of `old`. */
void *nc_allocate_copy(nc_arena *arena, int64_t count, size_t size, const void *old, int64_t kept);

#define NC_NEW(arena, type, count) ((type *)nc_allocate(arena, count, sizeof(type)))
#define NC_ZEROS(arena, type, count) ((type *)nc_allocate_zeros(arena, count, sizeof(type)))
#define NC_COPY(arena, type, count, old, kept)                                                     \
    ((type *)nc_allocate_copy(arena, count, sizeof(type), old, kept))
#define NC_CHECK(arena) NC_TRY((arena)->failed ? NESTCHOL_OUT_OF_MEMORY : NESTCHOL_OK)

static inline nc_mark nc_arena_mark(const nc_arena *arena)
{
    return (nc_mark){arena->top, arena->used};
}

/* Take back all that came after `mark`, and keep its pages for what comes next. */
void nc_arena_rewind(nc_arena *arena, nc_mark mark);

/* Give everything back. The arena stays usable. */
void nc_arena_free(nc_arena *arena);

/* For tests: the k-th allocation from now fails, counted from 1 over all threads; 0 for none.
 * Returns what was left of the last such count. */
int64_t nc_fail_allocation(int64_t k);

#endif
