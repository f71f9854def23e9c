/* Run the solver under a StarPU scheduling policy of one's own.
 *
 * The policy keeps one list of ready tasks, and hands out the one that its cost model says is the
 * longest. The program starts StarPU with it, and nestchol joins a StarPU that is running. */
#include <nestchol.h>
#include <starpu.h>
#include <stdio.h>

/* ---- The policy ---- */

static struct starpu_task_list ready;
static starpu_pthread_mutex_t lock = STARPU_PTHREAD_MUTEX_INITIALIZER;
static long handed_out;

static void start_policy(unsigned context)
{
    (void)context;
    starpu_task_list_init(&ready);
}

static int push_task(struct starpu_task *task)
{
    struct starpu_perfmodel_arch *cpu = starpu_worker_get_perf_archtype(0, task->sched_ctx);
    task->predicted = starpu_task_expected_length(task, cpu, 0);
    STARPU_PTHREAD_MUTEX_LOCK(&lock);
    starpu_task_list_push_back(&ready, task);
    starpu_push_task_end(task);
    STARPU_PTHREAD_MUTEX_UNLOCK(&lock);
    return 0; /* idle workers poll, unless StarPU was built with blocking drivers */
}

static struct starpu_task *pop_task(unsigned context)
{
    (void)context;
    const unsigned worker = starpu_worker_get_id_check();
    struct starpu_task *longest = NULL;
    STARPU_PTHREAD_MUTEX_LOCK(&lock);
    for (struct starpu_task *task = starpu_task_list_begin(&ready);
         task != starpu_task_list_end(&ready); task = starpu_task_list_next(task))
        if (starpu_worker_can_execute_task(worker, task, 0) &&
            (!longest || task->predicted > longest->predicted))
            longest = task;
    if (longest) {
        starpu_task_list_erase(&ready, longest);
        handed_out++;
    }
    STARPU_PTHREAD_MUTEX_UNLOCK(&lock);
    return longest;
}

static struct starpu_sched_policy longest_first = {
    .init_sched = start_policy,
    .push_task = push_task,
    .pop_task = pop_task,
    .policy_name = "longest-first",
    .policy_description = "one shared list, longest predicted task first",
};

/* ---- The 5-point Laplacian of a square grid, by its lower triangle ---- */

enum { SIDE = 200, N = SIDE * SIDE };

static int offsets[N + 1], indices[3 * N];
static double values[3 * N], b[N], x[N];

static void build_system(void)
{
    for (int i = 0, p = 0; i < N; offsets[++i] = p) {
        const int column[] = {i, i % SIDE ? i - 1 : -1, i - SIDE};
        for (int k = 0; k < 3; k++)
            if (column[k] >= 0) {
                indices[p] = column[k];
                values[p++] = k == 0 ? 4 : -1;
            }
        b[i] = 1;
    }
}

static nestchol_status solve(nestchol_solver *solver)
{
    const nestchol_matrix a = {N, offsets, indices, values, .storage = NESTCHOL_ONE_TRIANGLE};
    /* Under the static mapping, PCG's tasks would go straight to their owners, past the policy. */
    nestchol_status status = nestchol_set(solver, "mapping", "dynamic");
    if (status == NESTCHOL_OK)
        status = nestchol_set(solver, "leaves", "16");
    return status == NESTCHOL_OK ? nestchol_solve_system(solver, &a, b, x) : status;
}

int main(void)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.sched_policy_name = NULL;
    conf.sched_policy = &longest_first;
    conf.ncuda = conf.nopencl = 0;
    if (starpu_init(&conf))
        return 1;

    build_system();
    nestchol_solver *solver;
    nestchol_status status = nestchol_create(&solver);
    if (status == NESTCHOL_OK)
        status = solve(solver);
    if (status == NESTCHOL_OK) {
        const nestchol_report *report = nestchol_get_report(solver);
        printf("%s handed out %ld tasks: %lld iterations, relative residual %.1e\n",
               report->scheduler, handed_out, (long long)report->iterations,
               report->relative_residual);
    } else {
        fprintf(stderr, "%s\n", nestchol_message());
    }
    nestchol_destroy(solver);
    starpu_shutdown();
    return status != NESTCHOL_OK;
}
