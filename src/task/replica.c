#include "task/replica.h"

#include <starpu.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/numbers.h"

size_t nc_whole_pages(size_t size)
{
    return nc_round_up(size, (size_t)sysconf(_SC_PAGESIZE));
}

static void free_replica(nc_block *block)
{
    nc_replica *replica = (nc_replica *)block;
    if (block->capacity == 0)
        return;
    if (!block->bytes) {
        nc_release_extent(replica->file, (nc_extent){replica->offset, (int64_t)block->capacity});
    } else {
        munmap(block->bytes, block->capacity);
        nc_ledger_adjust(block->own.ledger, -(int64_t)block->capacity);
    }
    starpu_memory_deallocate(replica->node, block->capacity);
}

/* Pages come straight from the kernel: an eviction then returns them to it, and they lie on the
 * NUMA node of the worker that fills them. They also stand in for a disk that is full, since
 * StarPU would wait for room there for ever. */
static bool obtain(nc_replica *replica, size_t bytes)
{
    const bool on_disk = starpu_node_get_kind(replica->node) == STARPU_DISK_RAM;
    replica->offset = on_disk ? nc_claim_extent(replica->file, (int64_t)bytes) : -1;
    if (replica->offset >= 0)
        return true;
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    replica->block.bytes = pages;
    nc_ledger_adjust(replica->block.own.ledger, (int64_t)bytes);
    return true;
}

bool nc_resize_replica(nc_replica *replica, size_t size, bool overflow)
{
    const size_t bytes = nc_whole_pages(size);
    if (bytes > replica->block.capacity) {
        nc_block_free(&replica->block);
        if (starpu_memory_allocate(replica->node, bytes, overflow ? STARPU_MEMORY_OVERFLOW : 0))
            return false;
        if (!obtain(replica, bytes)) {
            starpu_memory_deallocate(replica->node, bytes);
            return false;
        }
        replica->block.capacity = bytes;
    }
    replica->block.size = size;
    return true;
}

/* StarPU has no call that only evicts. Its counted allocation does so, and touches no page. */
static void make_room(unsigned node, size_t bytes)
{
    const starpu_ssize_t room = starpu_memory_get_available(node);
    const bool limited = starpu_memory_get_total(node) > 0;
    void *unused;
    if (node == STARPU_MAIN_RAM && limited && room < (starpu_ssize_t)bytes &&
        starpu_malloc_flags(&unused, bytes, STARPU_MALLOC_COUNT) == 0)
        starpu_free_flags(unused, bytes, STARPU_MALLOC_COUNT);
}

/* A running task cannot wait for room, so it passes StarPU's limit rather than fail. It does keep
 * to the solver's own. */
static nestchol_status allocate_in_task(nc_block *block, size_t size)
{
    nc_replica *replica = (nc_replica *)block;
    const size_t bytes = nc_whole_pages(size);
    make_room(replica->node, bytes);
    if (!nc_ledger_charge(block->own.ledger, (int64_t)bytes))
        return NESTCHOL_OUT_OF_MEMORY;
    nc_ledger_adjust(block->own.ledger, -(int64_t)bytes);
    if (!nc_resize_replica(replica, size, true))
        return NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory: no room for %zu bytes", bytes);
    return NESTCHOL_OK;
}

nc_replica nc_empty_replica(nc_ledger *ledger, nc_swap_file *file, unsigned node)
{
    static const nc_allocator pages = {allocate_in_task, free_replica};
    return (nc_replica){{.allocator = &pages, .own.ledger = ledger}, node, .file = file};
}

/* StarPU copies between two disks by way of memory. */
static bool transfer(const nc_replica *from, const nc_replica *to)
{
    const int64_t size = (int64_t)from->block.size;
    if (!to->block.bytes)
        return nc_transfer_extent(to->file, (nc_extent){to->offset, size}, true, from->block.bytes);
    if (!from->block.bytes)
        return nc_transfer_extent(from->file, (nc_extent){from->offset, size}, false,
                                  to->block.bytes);
    memcpy(to->block.bytes, from->block.bytes, from->block.size);
    return true;
}

void nc_copy_replica(const nc_replica *from, nc_replica *to)
{
    if (nc_resize_replica(to, from->block.size, true) && to->block.size > 0 && !transfer(from, to))
        nc_block_free(&to->block);
}
