#include "base/arena.h"

#include <malloc.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { LINE = NC_CACHE_LINE, UNIT = 1 << 16, LARGEST_STEP = 1 << 24 };

struct nc_chunk {
    nc_chunk *next;
    size_t size;    /* with this header, which takes one line */
    size_t charged; /* the part that was ever handed out: the rest has no pages yet */
    int worker;     /* that touched it first */
};

static atomic_llong countdown;

int64_t nc_fail_allocation(int64_t k)
{
    const int64_t left = atomic_exchange(&countdown, k);
    return left > 0 ? left : 0;
}

static bool made_to_fail(void)
{
    return atomic_load_explicit(&countdown, memory_order_relaxed) > 0 &&
           atomic_fetch_sub(&countdown, 1) == 1;
}

/* ---- The ledger ---- */

static void lock(nc_ledger *ledger)
{
    while (atomic_exchange_explicit(&ledger->locked, true, memory_order_acquire)) {
    }
}

static void unlock(nc_ledger *ledger)
{
    atomic_store_explicit(&ledger->locked, false, memory_order_release);
}

static void release(nc_ledger *ledger, nc_chunk *chunk)
{
    if (ledger)
        atomic_fetch_sub(&ledger->held, (long long)chunk->charged);
    free(chunk);
    if (ledger && ledger->freed == NC_TO_KERNEL)
        malloc_trim(0);
}

void nc_ledger_trim(nc_ledger *ledger)
{
    lock(ledger);
    nc_chunk *chunk = ledger->idle;
    ledger->idle = NULL;
    unlock(ledger);
    for (nc_chunk *next; chunk; chunk = next) {
        next = chunk->next;
        release(ledger, chunk);
    }
}

static void note_peak(nc_ledger *ledger, long long held)
{
    long long peak = atomic_load(&ledger->peak);
    while (held > peak && !atomic_compare_exchange_weak(&ledger->peak, &peak, held)) {
    }
}

void nc_ledger_adjust(nc_ledger *ledger, int64_t bytes)
{
    note_peak(ledger, atomic_fetch_add(&ledger->held, bytes) + bytes);
}

bool nc_ledger_charge(nc_ledger *ledger, int64_t bytes)
{
    if (ledger->limit > 0 && ledger->held + bytes > ledger->limit)
        nc_ledger_trim(ledger);
    const long long held = atomic_fetch_add(&ledger->held, bytes) + bytes;
    if (ledger->limit > 0 && held > ledger->limit) {
        atomic_fetch_sub(&ledger->held, bytes);
        ledger->refused = true;
        nc_explain("out of memory: %lld bytes are needed, and the limit is %lld", held,
                   (long long)ledger->limit);
        return false;
    }
    note_peak(ledger, held);
    return true;
}

/* Charge the ledger for the chunk's first `bytes` bytes. */
static bool charge(nc_ledger *ledger, nc_chunk *chunk, size_t bytes)
{
    if (!ledger || bytes <= chunk->charged)
        return true;
    if (!nc_ledger_charge(ledger, (int64_t)(bytes - chunk->charged)))
        return false;
    chunk->charged = bytes;
    return true;
}

/* ---- Chunks ---- */

/* Take the smallest chunk of a list that has room, and that this worker touched first. */
static nc_chunk *take_fitting(nc_chunk **list, size_t bytes, size_t most_charged, int worker)
{
    nc_chunk **best = NULL;
    for (; *list; list = &(*list)->next)
        if ((*list)->size >= bytes && (*list)->charged <= most_charged &&
            (*list)->worker == worker && (!best || (*list)->size < (*best)->size))
            best = list;
    nc_chunk *chunk = best ? *best : NULL;
    if (chunk)
        *best = chunk->next;
    return chunk;
}

/* Only chunks of the usual sizes wait for another use. A larger one would mostly go to waste, and
 * the smallest, which malloc keeps anyway, would make the list long. */
static void give_back(nc_arena *arena, nc_chunk **list)
{
    nc_ledger *ledger = arena->ledger;
    while (*list) {
        nc_chunk *chunk = *list;
        *list = chunk->next;
        arena->total -= chunk->size;
        if (!ledger || ledger->freed != NC_TO_OTHER_ARENAS || chunk->size > LARGEST_STEP ||
            chunk->size <= UNIT) {
            release(ledger, chunk);
            continue;
        }
        ASAN_POISON_MEMORY_REGION((char *)chunk + LINE, chunk->size - LINE);
        lock(ledger);
        chunk->next = ledger->idle;
        ledger->idle = chunk;
        unlock(ledger);
    }
}

/* Chunks grow with the arena, so that there are few of them. */
static nc_chunk *new_chunk(nc_arena *arena, size_t bytes)
{
    nc_chunk *chunk = NULL;
    if (arena->ledger) {
        /* The pages that a chunk brings along count against the limit for as long as it is used. */
        const int64_t limit = arena->ledger->limit;
        lock(arena->ledger);
        chunk = take_fitting(&arena->ledger->idle, bytes,
                             limit ? bytes + (size_t)limit / 64 : SIZE_MAX, arena->worker);
        unlock(arena->ledger);
    }
    if (!chunk) {
        const size_t step = arena->total < LARGEST_STEP / 4 ? 4 * arena->total : LARGEST_STEP;
        const size_t size = nc_round_up(bytes > step ? bytes : step, UNIT);
        chunk = aligned_alloc(LINE, size);
        if (!chunk)
            return NULL;
        *chunk = (nc_chunk){.size = size, .worker = arena->worker};
        ASAN_POISON_MEMORY_REGION((char *)chunk + LINE, size - LINE);
    }
    arena->total += chunk->size;
    return chunk;
}

static bool push_chunk(nc_arena *arena, size_t bytes)
{
    nc_chunk *chunk = take_fitting(&arena->spare, bytes, SIZE_MAX, arena->worker);
    if (!chunk) {
        give_back(arena, &arena->spare);
        chunk = new_chunk(arena, bytes);
    }
    if (!chunk)
        return false;
    chunk->next = arena->top;
    arena->top = chunk;
    arena->used = LINE;
    return true;
}

/* ---- Arenas ---- */

void *nc_allocate(nc_arena *arena, int64_t count, size_t size)
{
    const bool sane = count >= 0 && (uint64_t)count <= (SIZE_MAX >> 2) / size && !made_to_fail();
    const size_t bytes = sane ? nc_round_up((size_t)count * size, LINE) + LINE : 0;
    const bool fits = arena->top && arena->used + bytes <= arena->top->size;
    if (!sane || (!fits && !push_chunk(arena, bytes + LINE))) {
        nc_explain("out of memory: no room for %lld items of %zu bytes", (long long)count, size);
    } else if (charge(arena->ledger, arena->top, arena->used + bytes)) {
        char *memory = (char *)arena->top + arena->used;
        arena->used += bytes;
        ASAN_UNPOISON_MEMORY_REGION(memory, (size_t)count * size);
        return memory;
    }
    arena->failed = true;
    return NULL;
}

void *nc_allocate_zeros(nc_arena *arena, int64_t count, size_t size)
{
    void *memory = nc_allocate(arena, count, size);
    return memory ? memset(memory, 0, (size_t)count * size) : NULL;
}

void *nc_allocate_copy(nc_arena *arena, int64_t count, size_t size, const void *old, int64_t kept)
{
    void *memory = nc_allocate(arena, count, size);
    return memory && kept > 0 ? memcpy(memory, old, (size_t)kept * size) : memory;
}

void nc_arena_rewind(nc_arena *arena, nc_mark mark)
{
    while (arena->top != mark.top) {
        nc_chunk *chunk = arena->top;
        ASAN_POISON_MEMORY_REGION((char *)chunk + LINE, chunk->size - LINE);
        arena->top = chunk->next;
        chunk->next = arena->spare;
        arena->spare = chunk;
    }
    if (mark.top)
        ASAN_POISON_MEMORY_REGION((char *)mark.top + mark.used, mark.top->size - mark.used);
    arena->used = mark.used;
    arena->failed = false;
}

void nc_arena_free(nc_arena *arena)
{
    give_back(arena, &arena->top);
    give_back(arena, &arena->spare);
    *arena = (nc_arena){.ledger = arena->ledger, .worker = arena->worker};
}
