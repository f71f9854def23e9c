#include "cli/placement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"

/* The last to end among the tasks that `task` waited for, or NULL. */
static const json_t *releaser_of(const json_t *tasks, const json_t *task)
{
    const json_t *last = NULL, *index;
    for (size_t k = 0; (index = json_array_get(json_object_get(task, "after"), k)); k++) {
        const json_t *earlier = json_array_get(tasks, (size_t)json_integer_value(index));
        if (!last || nc_number_in(earlier, "end") > nc_number_in(last, "end"))
            last = earlier;
    }
    return last;
}

static bool same_worker(const json_t *a, const json_t *b)
{
    return nc_number_in(a, "worker") == nc_number_in(b, "worker");
}

nc_placements nc_count_placements(const json_t *report)
{
    const json_t *tasks = json_object_get(report, "tasks"), *task;
    const int64_t nodes = (int64_t)json_array_size(json_object_get(report, "nodes"));
    size_t *previous = nc_new_array(nodes, sizeof *previous); /* each node's latest task */
    double count = 0, moved = 0, waited = 0, followed = 0;
    for (size_t k = 0; (task = json_array_get(tasks, k)); k++) {
        const int64_t node = (int64_t)nc_number_in(task, "node");
        if (node < 0 || node >= nodes)
            continue;
        if (strcmp(json_string_value(json_object_get(task, "phase")), "solve") == 0) {
            const json_t *releaser = releaser_of(tasks, task);
            count++;
            moved += !same_worker(task, json_array_get(tasks, previous[node]));
            waited += releaser != NULL;
            followed += releaser && same_worker(task, releaser);
        }
        previous[node] = k;
    }
    free(previous);
    return (nc_placements){moved / fmax(count, 1), followed / fmax(waited, 1)};
}
