#include "runtime/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "runtime/executor_private.h"
#include "task/codelet.h"

int64_t nc_recorded_tasks(const nc_executor *executor)
{
    return executor->queue.log.count;
}

static double first_start(const nc_log *log)
{
    double origin = INFINITY;
    for (int64_t k = 0; k < log->count; k++)
        origin = fmin(origin, log->events[k].start);
    return origin;
}

/* ---- Paje ---- */

static const char PAJE_HEADER[] =
    "%EventDef PajeDefineContainerType 1\n% Alias string\n% Type string\n% Name "
    "string\n%EndEventDef\n"
    "%EventDef PajeDefineStateType 2\n% Alias string\n% Type string\n% Name string\n%EndEventDef\n"
    "%EventDef PajeDefineEventType 3\n% Alias string\n% Type string\n% Name string\n%EndEventDef\n"
    "%EventDef PajeDefineEntityValue 4\n% Alias string\n% Type string\n% Name string\n"
    "% Color color\n%EndEventDef\n"
    "%EventDef PajeCreateContainer 5\n% Time date\n% Alias string\n% Type string\n"
    "% Container string\n% Name string\n%EndEventDef\n"
    "%EventDef PajeDestroyContainer 6\n% Time date\n% Type string\n% Name string\n%EndEventDef\n"
    "%EventDef PajeSetState 7\n% Time date\n% Type string\n% Container string\n% Value string\n"
    "% Node string\n% Iteration string\n%EndEventDef\n"
    "%EventDef PajeNewEvent 8\n% Time date\n% Type string\n% Container string\n% Value string\n"
    "%EndEventDef\n"
    "1 P 0 Program\n1 W P Worker\n2 S W Task\n3 E P Iteration\n4 idle S idle \"0.92 0.92 0.92\"\n";

/* A task's start or its end. */
typedef struct moment {
    double time;
    const nc_event *event;
    bool starts;
} moment;

static int compare_moments(const void *a, const void *b)
{
    const moment *x = a, *y = b;
    if (x->time != y->time)
        return x->time < y->time ? -1 : 1;
    return x->event != y->event ? (x->event < y->event ? -1 : 1) : y->starts - x->starts;
}

static const char *colour_of(const nc_event *event)
{
    static const char *const colours[][2] = {
        {"forward", "0.00 0.45 0.70"},      {"backward", "0.34 0.71 0.91"},
        {"assemble", "0.94 0.89 0.26"},     {"factor", "0.84 0.37 0.00"},
        {"update_strip", "0.90 0.62 0.00"}, {"summand", "0.00 0.62 0.45"},
        {"dissect", "0.80 0.47 0.65"}};
    for (size_t k = 0; k < sizeof colours / sizeof *colours; k++)
        if (!strncmp(event->name, colours[k][0], strlen(colours[k][0])))
            return colours[k][1];
    return event->iteration < 0 ? "0.55 0.78 0.60" : "0.35 0.35 0.55";
}

static void define_states(const nc_log *log, FILE *file)
{
    enum { MOST_NAMES = 64 };
    const char *seen[MOST_NAMES];
    int count = 0;
    for (const nc_event *e = log->events; e < log->events + log->count && count < MOST_NAMES; e++) {
        int k = 0;
        while (k < count && strcmp(seen[k], e->name) != 0)
            k++;
        if (k == count) {
            seen[count++] = e->name;
            fprintf(file, "4 %s S %s \"%s\"\n", e->name, e->name, colour_of(e));
        }
    }
}

static void write_moments(const moment *moments, int64_t count, double origin, FILE *file)
{
    int32_t marked = 0;
    for (const moment *m = moments; m < moments + count; m++) {
        const nc_event *e = m->event;
        const double time = 1000 * (m->time - origin);
        if (m->starts && e->iteration > 0 && e->iteration != marked)
            fprintf(file, "8 %.6f E p \"iteration %d\"\n", time, marked = e->iteration);
        fprintf(file, "7 %.6f S w%d %s %d %d\n", time, e->worker, m->starts ? e->name : "idle",
                m->starts ? e->node : NC_NO_NODE, m->starts ? e->iteration : -1);
    }
}

nestchol_status nc_write_paje(const nc_executor *executor, FILE *file)
{
    const nc_log *log = &executor->queue.log;
    nc_arena arena = {0};
    moment *moments = NC_NEW(&arena, moment, 2 * log->count);
    NC_CHECK(&arena);
    int workers = executor->facts.workers;
    for (int64_t k = 0; k < log->count; k++) {
        moments[2 * k] = (moment){log->events[k].start, &log->events[k], true};
        moments[2 * k + 1] = (moment){log->events[k].end, &log->events[k], false};
        workers = NC_MAX(workers, log->events[k].worker + 1);
    }
    qsort(moments, 2 * (size_t)log->count, sizeof *moments, compare_moments);
    const double origin = moments[0].time, end = 1000 * (moments[2 * log->count - 1].time - origin);
    fputs(PAJE_HEADER, file);
    define_states(log, file);
    fputs("5 0 p P 0 nestchol\n", file);
    for (int w = 0; w < workers; w++)
        fprintf(file, "5 0 w%d W p \"worker %d\"\n7 0 S w%d idle -1 -1\n", w, w, w);
    write_moments(moments, 2 * log->count, origin, file);
    for (int w = 0; w < workers; w++)
        fprintf(file, "6 %.6f W w%d\n", end, w);
    fprintf(file, "6 %.6f P p\n", end);
    nc_arena_free(&arena);
    return NESTCHOL_OK;
}

/* ---- The task graph ---- */

/* One task's use of one handle. */
typedef struct touch {
    uintptr_t data;
    int64_t task;
    bool writes;
} touch;

static int compare_touches(const void *a, const void *b)
{
    const touch *x = a, *y = b;
    if (x->data != y->data)
        return x->data < y->data ? -1 : 1;
    return (x->task > y->task) - (x->task < y->task);
}

static int compare_orders(const void *a, const void *b)
{
    const int64_t x = ((const nc_event *)a)->order, y = ((const nc_event *)b)->order;
    return (x > y) - (x < y);
}

/* As StarPU sees it: a use follows the handle's last write, and a write the reads since then. */
static bool link_tasks(const nc_event *events, const touch *touches, int64_t count, json_t *tasks)
{
    for (int64_t k = 0, write = -1, first = 0; k < count; k++) {
        const touch *t = &touches[k];
        if (k > 0 && (t->data != t[-1].data || events[t->task].batch != events[t[-1].task].batch)) {
            write = -1;
            first = k;
        }
        json_t *after = json_object_get(json_array_get(tasks, (size_t)t->task), "after");
        const int64_t from = write < 0 ? first : write, to = t->writes ? k : write + 1;
        for (int64_t j = from; j < to; j++)
            if (json_array_append_new(after, json_integer(touches[j].task)))
                return false;
        write = t->writes ? k : write;
    }
    return true;
}

static bool list_tasks(const nc_log *log, nc_arena *arena, json_t *tasks)
{
    int64_t uses = 0;
    for (int64_t k = 0; k < log->count; k++)
        uses += log->events[k].access_count;
    nc_event *events = NC_COPY(arena, nc_event, log->count, log->events, log->count);
    touch *touches = NC_NEW(arena, touch, uses), *next = touches;
    if (arena->failed)
        return false;
    qsort(events, (size_t)log->count, sizeof *events, compare_orders);
    const double origin = first_start(log);
    for (const nc_event *e = events; e < events + log->count; e++) {
        json_t *task =
            json_pack("{ss ss si si si si sI sf sf sf s[]}", "name", e->name, "phase", e->phase,
                      "node", e->node, "worker", e->worker, "mapped", e->planned, "iteration",
                      e->iteration, "batch", (json_int_t)e->batch, "start", e->start - origin,
                      "end", e->end - origin, "estimate", 1e-9 * e->cost, "after");
        if (json_array_append_new(tasks, task))
            return false;
        for (int k = 0; k < e->access_count; k++)
            *next++ = (touch){(uintptr_t)e->accesses[k].data, e - events, e->accesses[k].writes};
    }
    qsort(touches, (size_t)uses, sizeof *touches, compare_touches);
    return link_tasks(events, touches, uses, tasks);
}

json_t *nc_tasks_as_json(const nc_executor *executor)
{
    nc_arena arena = {0};
    json_t *tasks = json_array();
    if (!list_tasks(&executor->queue.log, &arena, tasks)) {
        json_decref(tasks);
        tasks = NULL;
    }
    nc_arena_free(&arena);
    return tasks;
}
