#include "task/queue.h"

#include <stdio.h>
#include <stdlib.h>

void nc_queue_init(nc_queue *queue, nc_ledger *ledger)
{
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->idle, NULL);
    queue->scratch = nc_empty_store(queue->scratch_arenas, NC_MOST_WORKERS, ledger);
    queue->failed_order = INT64_MAX;
    queue->iteration = -1;
}

void nc_queue_destroy(nc_queue *queue)
{
    nc_store_free(&queue->scratch);
    nc_close_swap_file(&queue->swap);
    nc_arena_free(&queue->log.arena);
    pthread_cond_destroy(&queue->idle);
    pthread_mutex_destroy(&queue->lock);
}

void nc_count_up(nc_queue *queue)
{
    atomic_fetch_add(&queue->pending, 1);
}

void nc_count_down(nc_queue *queue)
{
    /* The last count is taken under the lock, since the waiter may then destroy the queue. */
    long long pending = atomic_load(&queue->pending);
    while (pending > 1)
        if (atomic_compare_exchange_weak(&queue->pending, &pending, pending - 1))
            return;
    pthread_mutex_lock(&queue->lock);
    if (atomic_fetch_sub(&queue->pending, 1) == 1)
        pthread_cond_signal(&queue->idle);
    pthread_mutex_unlock(&queue->lock);
}

void nc_note_failure(nc_queue *queue, int64_t order, nestchol_status status)
{
    pthread_mutex_lock(&queue->lock);
    if (order < queue->failed_order) {
        queue->failed_order = order;
        queue->status = status;
        snprintf(queue->message, sizeof queue->message, "%s", nestchol_message());
    }
    pthread_mutex_unlock(&queue->lock);
}

void nc_check_submission(nc_queue *queue, int64_t order, int error)
{
    if (!error)
        return;
    nc_note_failure(
        queue, order,
        NC_FAIL(NESTCHOL_RUNTIME_FAILED, "StarPU refused a request with error %d", error));
    nc_count_down(queue);
}

nestchol_status nc_wait(nc_queue *queue)
{
    if (!queue->direct) {
        starpu_do_schedule(); /* some policies hold their tasks back until then */
        pthread_mutex_lock(&queue->lock);
        while (atomic_load(&queue->pending) > 0)
            pthread_cond_wait(&queue->idle, &queue->lock);
        pthread_mutex_unlock(&queue->lock);
    }
    queue->batch++;
    if (queue->failed_order == INT64_MAX)
        return NESTCHOL_OK;
    queue->failed_order = INT64_MAX;
    return NC_FAIL(queue->status, "%s", queue->message);
}

/* ---- Steps that need the data to themselves, but no copy of them ---- */

static void end_claim(nc_data *data)
{
    nc_queue *queue = data->queue;
    starpu_data_release_on_node(data->handle, STARPU_ACQUIRE_NO_NODE);
    nc_count_down(queue);
}

static void keep(void *data)
{
    end_claim(data);
}

static void discard(void *argument)
{
    nc_data *data = argument;
    nc_block_free(&data->block);
    data->size = 0;
    end_claim(data);
}

static void claim(nc_queue *queue, nc_data *data, void (*step)(void *data))
{
    data->queue = queue;
    nc_count_up(queue);
    const int error =
        starpu_data_acquire_on_node_cb(data->handle, STARPU_ACQUIRE_NO_NODE, STARPU_W, step, data);
    nc_check_submission(queue, NC_AFTER_ALL, error);
}

void nc_submit_discard(nc_queue *queue, nc_data *data)
{
    if (queue->direct || !data->handle) {
        nc_empty_data(data);
        return;
    }
    if (data->movable)
        starpu_data_invalidate_submit(data->handle);
    else
        claim(queue, data, discard);
    data->written = false;
}

void nc_forget_readers(nc_queue *queue, nc_data *data)
{
    if (!queue->direct && data->handle)
        claim(queue, data, keep);
}
