#include "rcm.h"

#include "support.h"

#include <stdlib.h>

/* How far ahead a row is fetched. Rows are met in no useful order, and this time counts against
 * the peers. */
enum { LOOKAHEAD = 8 };

typedef struct ordering {
    const matrix_rows *a;
    int *queue;           /* of vertices, each named by its first unknown */
    unsigned char *visit; /* for each vertex, how many searches have reached it */
} ordering;

static int degree(const matrix_rows *a, int v)
{
    return a->offsets[v + 1] - a->offsets[v];
}

static int by_degree(const void *u, const void *v, void *context)
{
    const ordering *o = context;
    return degree(o->a, *(const int *)u) - degree(o->a, *(const int *)v);
}

/* Queue root's component breadth first from position `head`, and return the queue's new end.
 * The first pass only looks for a far vertex; the second takes neighbours by rising degree. */
static int search(ordering *o, int root, int head, unsigned char pass)
{
    const matrix_rows *a = o->a;
    int tail = head;
    o->queue[tail++] = root;
    o->visit[root] = pass;
    for (; head < tail; head++) {
        if (head + 2 * LOOKAHEAD < tail) {
            __builtin_prefetch(&a->offsets[o->queue[head + 2 * LOOKAHEAD]]);
            __builtin_prefetch(&a->indices[a->offsets[o->queue[head + LOOKAHEAD]]]);
        }
        int v = o->queue[head], found = tail;
        for (int p = a->offsets[v]; p < a->offsets[v + 1]; p++) {
            int w = a->indices[p];
            if (o->visit[w] < pass) {
                o->visit[w] = pass;
                o->queue[tail++] = w;
            }
        }
        if (pass == 2 && tail - found > 1)
            qsort_r(o->queue + found, tail - found, sizeof *o->queue, by_degree, o);
    }
    return tail;
}

int *rcm_order(const matrix_rows *a)
{
    int vertices = a->n / a->block;
    ordering o = {a, allocate(vertices, sizeof *o.queue), allocate(a->n, sizeof *o.visit)};
    for (int i = 0; i < a->n; i++)
        o.visit[i] = i % a->block ? 2 : 0; /* only a vertex's first unknown is ever queued */
    for (int v = 0, done = 0; v < a->n; v += a->block) {
        if (o.visit[v])
            continue;
        int far = o.queue[search(&o, v, done, 1) - 1];
        done = search(&o, far, done, 2);
    }

    int *order = allocate(a->n, sizeof *order);
    for (int k = 0; k < vertices; k++)
        for (int c = 0; c < a->block; c++)
            order[k * a->block + c] = o.queue[vertices - 1 - k] + c;
    free(o.queue);
    free(o.visit);
    return order;
}

static double *permute_coordinates(const matrix_rows *a, const int *order)
{
    int vertices = a->n / 3;
    double *coordinates = allocate(a->n, sizeof *coordinates);
    for (int k = 0; k < a->n; k++)
        coordinates[k % 3 * vertices + k / 3] = a->coordinates[k % 3 * vertices + order[k] / 3];
    return coordinates;
}

matrix_rows permute_rows(const matrix_rows *a, const int *order, int first, int count)
{
    int *position = allocate(a->n, sizeof *position);
    for (int k = 0; k < a->n; k++)
        position[order[k]] = k;

    const int *rows = order + first;
    matrix_rows b = {.n = a->n, .first = first, .count = count, .block = a->block};
    b.offsets = allocate((size_t)count + 1, sizeof *b.offsets);
    for (int i = 0; i < count; i++)
        b.offsets[i + 1] = b.offsets[i] + degree(a, rows[i]);
    b.indices = allocate(b.offsets[count], sizeof *b.indices);
    b.values = allocate(b.offsets[count], sizeof *b.values);
    for (int i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) {
            __builtin_prefetch(&a->indices[a->offsets[rows[i + LOOKAHEAD]]]);
            __builtin_prefetch(&a->values[a->offsets[rows[i + LOOKAHEAD]]]);
        }
        for (int p = a->offsets[rows[i]], q = b.offsets[i]; q < b.offsets[i + 1]; p++, q++) {
            b.indices[q] = position[a->indices[p]];
            b.values[q] = a->values[p];
        }
    }
    if (a->coordinates)
        b.coordinates = permute_coordinates(a, order);
    free(position);
    return b;
}
