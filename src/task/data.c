#include "task/data.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "task/replica.h"

/* StarPU asks so many times for room, and evicts what it can in between. */
enum { ATTEMPTS = 3 };

/* What StarPU keeps of the data on each memory node, and hands to a task as a buffer. */
typedef struct interface {
    nc_data *data;
    nc_replica replica; /* if it is movable */
    int refusals;
} interface;

nc_block *nc_block_in(void *buffer)
{
    interface *self = buffer;
    return self->data->movable ? &self->replica.block : &self->data->block;
}

static interface *on_node(starpu_data_handle_t handle, unsigned node)
{
    return starpu_data_get_interface_on_node(handle, node);
}

/* ---- Memory nodes ---- */

#if STARPU_MINOR_VERSION >= 4
typedef int home_node;
#else
typedef unsigned home_node;
#endif

static void register_handle(starpu_data_handle_t handle, home_node home, void *first)
{
    (void)home;
    for (unsigned node = 0; node < STARPU_MAXNODES; node++)
        *on_node(handle, node) = *(interface *)first;
}

/* StarPU would repeat a fetch for ever, where all that is in memory is in use. So data that a task
 * is waiting for pass the limit at the last attempt. A prefetch does not. Nor can a disk refuse:
 * StarPU has checked that it has room, and waits. */
static starpu_ssize_t allocate(void *buffer, unsigned node)
{
    interface *self = buffer;
    const bool overflow = (++self->refusals >= ATTEMPTS && self->data->wanted > 0) ||
                          starpu_node_get_kind(node) == STARPU_DISK_RAM;
    self->replica = nc_empty_replica(self->data->block.own.ledger, self->data->swap, node);
    if (!nc_resize_replica(&self->replica, self->data->size, overflow) && !overflow)
        return -ENOMEM;
    self->refusals = 0;
    return (starpu_ssize_t)self->replica.block.capacity;
}

static void deallocate(void *buffer, unsigned node)
{
    (void)node;
    nc_block_free(&((interface *)buffer)->replica.block);
}

static int copy(void *from, unsigned from_node, void *to, unsigned to_node, void *asynchronous)
{
    (void)from_node, (void)to_node, (void)asynchronous;
    nc_copy_replica(&((interface *)from)->replica, &((interface *)to)->replica);
    return 0;
}

static size_t size_of(starpu_data_handle_t handle)
{
    return on_node(handle, STARPU_MAIN_RAM)->data->size;
}

static size_t room_for(starpu_data_handle_t handle)
{
    return nc_whole_pages(size_of(handle));
}

static uint32_t footprint_of(starpu_data_handle_t handle)
{
    return starpu_hash_crc32c_be((uint32_t)size_of(handle), 0);
}

/* No block's allocation is fit for another. */
static int compare(void *a, void *b)
{
    (void)a, (void)b;
    return 0;
}

/* ---- Ranks. A message is the block's size, and then its bytes. ---- */

static const size_t LONGEST_MESSAGE = INT_MAX - sizeof(size_t);

nestchol_status nc_check_message_size(size_t size)
{
    if (size <= LONGEST_MESSAGE)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_TOO_LARGE,
                   "a rank would send %zu bytes at once, and a message must be under 2 GiB", size);
}

static int pack(starpu_data_handle_t handle, unsigned node, void **message, starpu_ssize_t *length)
{
    interface *self = on_node(handle, node);
    const nc_block *block = nc_block_in(self);
    const size_t size = block->size <= LONGEST_MESSAGE ? block->size : 0;
    self->data->packed = block->size;
    *length = (starpu_ssize_t)(sizeof size + size);
    if (!message)
        return 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    char *bytes = *message = (char *)starpu_malloc_on_node_flags(node, (size_t)*length, 0);
    STARPU_ASSERT_MSG(bytes, "no memory for a message"); /* StarPU-MPI cannot be told */
    memcpy(bytes, &size, sizeof size);
    if (size > 0)
        memcpy(bytes + sizeof size, block->bytes, size);
    return 0;
}

static int peek(starpu_data_handle_t handle, unsigned node, void *message, size_t length)
{
    interface *self = on_node(handle, node);
    nc_block *block = nc_block_in(self);
    const size_t size = length - sizeof size;
    self->data->size = size;
    const bool fits = self->data->movable ? nc_resize_replica(&self->replica, size, true)
                                          : nc_block_resize(block, size) == NESTCHOL_OK;
    if (fits && size > 0)
        memcpy(block->bytes, (char *)message + sizeof size, size);
    return 0;
}

static int unpack(starpu_data_handle_t handle, unsigned node, void *message, size_t length)
{
    peek(handle, node, message, length);
    starpu_free_on_node_flags(node, (uintptr_t)message, length, 0);
    return 0;
}

/* ---- The life of data ---- */

static const struct starpu_data_copy_methods COPY_METHODS = {.any_to_any = copy};

static struct starpu_data_interface_ops operations = {
    .name = "block",
    .interface_size = sizeof(interface),
    .register_data_handle = register_handle,
    .allocate_data_on_node = allocate,
    .free_data_on_node = deallocate,
    .dontcache = 1,
    .copy_methods = &COPY_METHODS,
    .get_size = size_of,
    .get_alloc_size = room_for,
    .footprint = footprint_of,
    .compare = compare,
    .pack_data = pack,
    .unpack_data = unpack,
#if STARPU_MINOR_VERSION >= 4
    .peek_data = peek,
#endif
};

static void name_interface(void)
{
    operations.interfaceid = starpu_data_interface_get_next_id();
}

void nc_init_data(nc_data *data, nc_ledger *ledger, nc_store *store)
{
    *data = (nc_data){.block = {.store = store, .own.ledger = ledger}};
}

void nc_register_data(nc_data *data, bool movable, nc_swap_file *swap)
{
    static pthread_once_t named = PTHREAD_ONCE_INIT;
    if (data->handle)
        return;
    pthread_once(&named, name_interface);
    data->movable = movable;
    data->swap = swap;
    starpu_data_register(&data->handle, movable ? -1 : STARPU_MAIN_RAM, &(interface){.data = data},
                         &operations);
}

void nc_empty_data(nc_data *data)
{
    if (data->movable && data->handle) {
        starpu_data_unregister_no_coherency(data->handle);
        data->handle = NULL;
    }
    nc_block_free(&data->block);
    data->movable = data->written = false;
    data->size = 0;
}

void nc_unregister_data(nc_data *data)
{
    if (data->handle)
        starpu_data_unregister_no_coherency(data->handle);
    data->handle = NULL;
    nc_empty_data(data);
}

nestchol_status nc_check_value(const nc_data *data, const nc_block *block)
{
    if (block->size > 0)
        return NESTCHOL_OK;
    if (data->size > 0)
        return NC_FAIL(
            NESTCHOL_OUT_OF_MEMORY,
            "a block of %zu bytes was lost, for want of memory or by a fault of the disk",
            (size_t)data->size);
    /* The least grave status, so that the sender's own is reported. */
    return NC_FAIL(NESTCHOL_CANCELLED, "another rank failed");
}

nestchol_status nc_refuse_forked_child(void)
{
    return NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                   "StarPU holds this solver's matrix, on a disk or on NUMA "
                   "nodes, and a forked child has no StarPU; analyse again");
}

nestchol_status nc_read_data(nc_data *data, nc_block_reader *read, void *context)
{
    if (!data->movable)
        return read(context, &data->block);
    data->wanted++;
    const int error = starpu_data_acquire(data->handle, STARPU_R);
    data->wanted--;
    if (error)
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "StarPU refused a block with error %d", error);
    const nc_block *block = nc_block_in(on_node(data->handle, STARPU_MAIN_RAM));
    nestchol_status status = nc_check_value(data, block);
    if (status == NESTCHOL_OK)
        status = read(context, block);
    starpu_data_release(data->handle);
    return status;
}
