#include "base/block.h"

#include <string.h>
#include <sys/mman.h>

#include "base/numbers.h"

/* A size that no allocation gets, and from which no sum overflows. */
static const size_t TOO_LARGE = SIZE_MAX / 4;

void nc_block_free(nc_block *block)
{
    if (block->allocator)
        block->allocator->free(block);
    nc_arena_free(&block->own);
    block->bytes = NULL;
    block->size = block->capacity = 0;
}

static nestchol_status allocate(nc_block *block, size_t size)
{
    if (block->allocator)
        return block->allocator->allocate(block, size);
    nc_arena *arena = block->store ? &block->store->arena[block->own.worker] : &block->own;
    block->bytes = NC_NEW(arena, char, (int64_t)size);
    block->capacity = block->bytes ? size : 0;
    return block->bytes ? NESTCHOL_OK : NESTCHOL_OUT_OF_MEMORY;
}

nestchol_status nc_block_resize(nc_block *block, size_t size)
{
    if (size > block->capacity) {
        nc_block_free(block);
        NC_TRY(allocate(block, size));
    }
    block->size = size;
    return NESTCHOL_OK;
}

void nc_block_prefault(const nc_block *block)
{
#ifdef MADV_POPULATE_WRITE
    enum { PAGE = 1 << 16 }; /* a multiple of any page size */
    const size_t skipped = -(uintptr_t)block->bytes % PAGE;
    if (block->size > skipped + PAGE)
        madvise(block->bytes + skipped, (block->size - skipped) / PAGE * PAGE, MADV_POPULATE_WRITE);
#else
    (void)block;
#endif
}

void *nc_next_array(nc_layout *layout, int64_t count, size_t size)
{
    char *array = layout->bytes ? layout->bytes + layout->size : NULL;
    size_t bytes;
    const bool sane = layout->size < TOO_LARGE &&
                      !__builtin_mul_overflow((size_t)count, size, &bytes) && bytes < TOO_LARGE;
    layout->size = sane ? layout->size + nc_round_up(bytes, NC_CACHE_LINE) : TOO_LARGE;
    return array;
}

/* Returns the size of the block. */
static size_t lay_out(nc_layout layout, nc_arrangement *arrange, void *view, size_t view_size)
{
    nc_next_array(&layout, 1, view_size);
    arrange(view, &layout);
    return layout.size;
}

nestchol_status nc_block_create(nc_block *block, nc_arrangement *arrange, void *view,
                                size_t view_size)
{
    NC_TRY(nc_block_resize(block, lay_out((nc_layout){0}, arrange, view, view_size)));
    memcpy(block->bytes, view, view_size);
    lay_out((nc_layout){block->bytes, 0}, arrange, view, view_size);
    return NESTCHOL_OK;
}

void nc_block_open(const nc_block *block, nc_arrangement *arrange, void *view, size_t view_size)
{
    memcpy(view, block->bytes, view_size);
    lay_out((nc_layout){block->bytes, 0}, arrange, view, view_size);
}
