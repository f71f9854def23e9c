#include "codelets/task.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"

/* What a task needs at run time. StarPU owns it as the task's argument, and frees it. */
typedef struct ticket {
    nc_queue *queue;
    nc_task task;
    int64_t order, batch;
    int32_t iteration;
    struct starpu_task *starpu;
    nc_use uses[];
} ticket;

void nc_queue_init(nc_queue *queue, nc_ledger *ledger)
{
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->idle, NULL);
    nc_store_init(&queue->scratch, ledger);
    queue->failed_order = INT64_MAX;
    queue->iteration = -1;
}

void nc_queue_destroy(nc_queue *queue)
{
    nc_store_free(&queue->scratch);
    nc_arena_free(&queue->log.arena);
    pthread_cond_destroy(&queue->idle);
    pthread_mutex_destroy(&queue->lock);
}

void nc_register(const nc_queue *queue, void *data, size_t size, nc_handle *handle)
{
    *handle = (nc_handle){.data = data};
    if (!queue->untracked)
        starpu_variable_data_register(&handle->handle, STARPU_MAIN_RAM, (uintptr_t)data, size);
}

void nc_unregister(nc_handle *handle)
{
    if (handle->handle)
        starpu_data_unregister(handle->handle);
    handle->handle = NULL;
}

static void fail(nc_queue *queue, int64_t order, nestchol_status status)
{
    pthread_mutex_lock(&queue->lock);
    if (order < queue->failed_order) {
        queue->failed_order = order;
        queue->status = status;
        snprintf(queue->message, sizeof queue->message, "%s", nestchol_message());
    }
    pthread_mutex_unlock(&queue->lock);
}

static nestchol_status log_event(nc_log *log, nc_event event, const nc_use *uses)
{
    if (log->count == log->capacity) {
        nc_event *events =
            NC_COPY(&log->arena, nc_event, 2 * log->count + 256, log->events, log->count);
        if (!events)
            return NESTCHOL_OUT_OF_MEMORY;
        log->events = events;
        log->capacity = 2 * log->count + 256;
    }
    event.accesses = NC_NEW(&log->arena, struct nc_access, event.access_count);
    if (!event.accesses)
        return NESTCHOL_OUT_OF_MEMORY;
    for (int k = 0; k < event.access_count; k++)
        event.accesses[k] = (struct nc_access){uses[k].handle->data, uses[k].mode & STARPU_W};
    log->events[log->count++] = event;
    return NESTCHOL_OK;
}

static nestchol_status record(const ticket *t, int worker, double start, double end)
{
    nc_queue *queue = t->queue;
    const nc_task *task = &t->task;
    const nc_event event = {.name = task->name ? task->name : task->codelet->starpu.name,
                            .phase = queue->phase,
                            .node = task->placement.node,
                            .worker = worker,
                            .planned = task->placement.worker,
                            .iteration = t->iteration,
                            .order = t->order,
                            .batch = t->batch,
                            .start = start,
                            .end = end,
                            .cost = task->cost,
                            .access_count = task->use_count};
    pthread_mutex_lock(&queue->lock);
    const nestchol_status status = log_event(&queue->log, event, task->uses);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

/* Call the codelet's body. `buffers` are StarPU's, or NULL in a direct queue. */
static nestchol_status call_body(const ticket *t, void *buffers[], int worker)
{
    const nc_task *task = &t->task;
    nc_arena *scratch = &t->queue->scratch.arena[worker];
    void *few[STARPU_NMAXBUFS];
    void **data =
        task->use_count <= STARPU_NMAXBUFS ? few : NC_NEW(scratch, void *, task->use_count);
    NC_CHECK(scratch);
    for (int k = 0; k < task->use_count; k++) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        data[k] =
            buffers ? (void *)STARPU_VARIABLE_GET_PTR(buffers[k]) : task->uses[k].handle->data;
    return task->codelet->body(
        &(nc_call){data, task->use_count, task->argument, task->index, scratch, worker, t->queue});
}

static void execute(const ticket *t, void *buffers[], int worker)
{
    nc_queue *queue = t->queue;
    if (t->order > atomic_load(&queue->failed_order))
        return;
    nc_worker *me = &queue->worker[worker];
    const double start = nc_seconds();
    atomic_store_explicit(&me->in_leaf, t->task.placement.leaf, memory_order_relaxed);
    /* PCG sees a cancellation by itself, and ends with its best x. */
    nc_obey_cancellation(t->iteration < 0 ? &queue->cancelled : NULL);
    nestchol_status status = nc_check_cancellation();
    if (status == NESTCHOL_OK)
        status = call_body(t, buffers, worker);
    nc_obey_cancellation(NULL);
    atomic_store_explicit(&me->in_leaf, false, memory_order_relaxed);
    nc_arena_rewind(&queue->scratch.arena[worker], (nc_mark){0});
    const double end = nc_seconds();
    me->busy += end - start;
    if (status != NESTCHOL_OK)
        fail(queue, t->order, status);
    else if (queue->recording && record(t, worker, start, end) != NESTCHOL_OK)
        fail(queue, INT64_MAX - 1, NESTCHOL_OUT_OF_MEMORY); /* which stops no task */
}

/* The calling thread among the queue's workers, or NC_ANY_WORKER. */
static int this_worker(const nc_queue *queue)
{
    const int id = starpu_worker_get_id();
    for (int w = 0; w < queue->workers; w++)
        if (queue->worker_id[w] == id)
            return w;
    return NC_ANY_WORKER;
}

void nc_run_task(void *buffers[], void *argument)
{
    const ticket *t = argument;
    const int worker = this_worker(t->queue);
    if (worker == NC_ANY_WORKER)
        fail(t->queue, t->order,
             NC_FAIL(NESTCHOL_RUNTIME_FAILED, "StarPU's policy ignores a task's mask of workers, "
                                              "so `workers` must not be fewer than StarPU's"));
    else
        execute(t, buffers, worker);
}

static double estimate_microseconds(struct starpu_task *task, unsigned implementation)
{
    (void)implementation;
    return 1 + ((const ticket *)task->cl_arg)->task.cost / 1000;
}

struct starpu_perfmodel nc_cost_model = {.type = STARPU_COMMON,
                                         .cost_function = estimate_microseconds};

/* Runs on the worker that ended the task's last dependency, before the task is queued. */
static void on_release(void *argument)
{
    const ticket *t = argument;
    const int me = this_worker(t->queue);
    if (me != NC_ANY_WORKER && atomic_load(&t->queue->worker[t->task.placement.worker].in_leaf))
        t->starpu->workerid = (unsigned)t->queue->worker_id[me];
}

void nc_count_up(nc_queue *queue)
{
    atomic_fetch_add(&queue->pending, 1);
}

void nc_count_down(void *argument)
{
    nc_queue *queue = argument;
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

static void on_end(void *argument)
{
    const ticket *t = argument;
    if (t->task.then && t->queue->throttled) {
        t->queue->then = t->task.then;
        t->queue->context = t->task.context;
    } else if (t->task.then) {
        t->task.then(t->task.context);
    }
    nc_count_down(t->queue);
}

static void place(struct starpu_task *task, const ticket *t)
{
    nc_queue *queue = t->queue;
    const nc_placement *placement = &t->task.placement;
    const int least = starpu_sched_get_min_priority(), most = starpu_sched_get_max_priority();
    const double low = fmax(least, -1000), high = fmin(most, 1000);
    task->priority = (int)ceil(low + placement->urgency * (high - low));
    if (placement->worker != NC_ANY_WORKER) {
        task->execute_on_a_specific_worker = 1;
        task->workerid = (unsigned)queue->worker_id[placement->worker];
        task->prologue_callback_func = placement->movable ? on_release : NULL;
        task->prologue_callback_arg = task->cl_arg;
    } else if (queue->dealing) {
        task->execute_on_a_specific_worker = 1;
        task->workerid = (unsigned)queue->worker_id[t->order % queue->workers];
    } else if (queue->masked) {
        task->workerids = queue->worker_mask;
        task->workerids_len = sizeof queue->worker_mask / sizeof *queue->worker_mask;
    }
}

/* Make the StarPU task, which owns all that is allocated here. */
static struct starpu_task *make_task(const ticket *draft)
{
    const size_t count = (size_t)draft->task.use_count;
    struct starpu_task *task = starpu_task_create();
    ticket *t = task->cl_arg = malloc(sizeof *t + count * sizeof(nc_use));
    task->cl_arg_free = 1;
    if (count > STARPU_NMAXBUFS) {
        task->dyn_handles = calloc(count, sizeof(starpu_data_handle_t));
        task->dyn_modes = calloc(count, sizeof *task->dyn_modes);
    }
    if (!t || (count > STARPU_NMAXBUFS && (!task->dyn_handles || !task->dyn_modes))) {
        starpu_task_destroy(task);
        return NULL;
    }
    *t = *draft;
    t->starpu = task;
    t->task.uses = t->uses;
    task->cl = &t->task.codelet->starpu;
    task->name = t->task.name;
    task->nbuffers = (int)count;
    for (size_t k = 0; k < count; k++) {
        t->uses[k] = draft->task.uses[k];
        (task->dyn_handles ? task->dyn_handles : task->handles)[k] = t->uses[k].handle->handle;
        (task->dyn_modes ? task->dyn_modes : task->modes)[k] = t->uses[k].mode;
    }
    task->tag_id = (starpu_tag_t)t->task.placement.node; /* labels the task in FxT traces */
    task->callback_func = on_end;
    task->callback_arg = t;
    place(task, t);
    return task;
}

void nc_submit(nc_queue *queue, const nc_task *task)
{
    const ticket draft = {queue, *task, queue->submitted++, queue->batch, queue->iteration, NULL};
    if (queue->direct) {
        execute(&draft, NULL, 0);
        return;
    }
    struct starpu_task *made = make_task(&draft);
    if (!made) {
        fail(queue, draft.order, NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory for a task"));
        return;
    }
    nc_count_up(queue);
    const int error = starpu_task_submit(made);
    if (error) {
        fail(queue, draft.order,
             NC_FAIL(NESTCHOL_RUNTIME_FAILED, "StarPU refused a task with error %d", error));
        nc_count_down(queue);
    }
}

static void wait_until_idle(nc_queue *queue)
{
    if (!queue->direct)
        starpu_do_schedule(); /* some policies hold their tasks back until then */
    pthread_mutex_lock(&queue->lock);
    while (atomic_load(&queue->pending) > 0)
        pthread_cond_wait(&queue->idle, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

nestchol_status nc_wait(nc_queue *queue)
{
    for (wait_until_idle(queue); queue->then; wait_until_idle(queue)) {
        void (*then)(void *) = queue->then;
        queue->then = NULL;
        then(queue->context);
    }
    queue->batch++;
    if (queue->failed_order == INT64_MAX)
        return NESTCHOL_OK;
    queue->failed_order = INT64_MAX;
    return NC_FAIL(queue->status, "%s", queue->message);
}
