#include "tree/build.h"

#include <math.h>

#include "base/numbers.h"
#include "tree/cluster.h"
#include "tree/dissect.h"
#include "tree/refined.h"
#include "tree/smooth.h"

/* With this many leaves, the work at the top of the tree limits the speed-up, and it pays to spend
 * more work in parallel to shorten it. The worker count itself must not decide: the tree for a
 * given count of leaves is always the same. */
static bool is_wide(const nc_splitting *splitting)
{
    return (splitting->leaves ? splitting->leaves : splitting->split) >= 32;
}

/* Small clusters leave little roughness, and on a grid with few neighbours smoothing gains none. */
static bool is_worth_smoothing(const nc_csr *a, int32_t clusters, const nc_splitting *splitting)
{
    return is_wide(splitting) && !splitting->part && a->n > 16 * (int64_t)clusters &&
           a->start[a->n] > 10 * (int64_t)a->n;
}

typedef struct lifting {
    const nc_csr *a;
    const nc_tree *tree;
    int32_t columns;
    const int32_t *cluster; /* of each column */
    const int32_t *leaf_of_cluster;
    int32_t *leaf;   /* of each column; -1 for a hub */
    uint8_t *border; /* the rows that may have a neighbour in another leaf; NULL for all */
    int32_t *owner;
} lifting;

static nestchol_status label_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    const lifting *job = context;
    const nc_range columns = nc_band(job->columns, band, nc_csr_bands(job->a));
    for (int32_t j = columns.first; j < columns.end; j++)
        job->leaf[j] = job->cluster[j] == NC_HUB ? -1 : job->leaf_of_cluster[job->cluster[j]];
    return NESTCHOL_OK;
}

static nestchol_status find_border(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    const lifting *job = context;
    const nc_csr a = *job->a;
    const nc_range rows = nc_csr_band(&a, band);
    for (int32_t i = rows.first; i < rows.end; i++) {
        int32_t differences = 0;
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
            differences |= job->leaf[a.index[p]] ^ job->leaf[i];
        job->border[i] = differences != 0;
    }
    return NESTCHOL_OK;
}

static nestchol_status lift_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    const lifting *job = context;
    const nc_csr a = *job->a;
    const nc_range rows = nc_csr_band(&a, band);
    for (int32_t i = rows.first; i < rows.end; i++) {
        int32_t node = job->leaf[i] < 0 ? job->tree->count - 1 : job->leaf[i], last = 0;
        for (int64_t p = a.start[i]; (!job->border || job->border[i]) && p < a.start[i + 1]; p++)
            last = NC_MAX(last, job->leaf[a.index[p]]);
        while (node < last)
            node = job->tree->node[node].parent;
        job->owner[i] = node;
    }
    return NESTCHOL_OK;
}

nestchol_status nc_dissect_clusters(const nc_parallel *parallel, const nc_csr *a, int32_t columns,
                                    const int32_t *cluster, const nc_csr *graph,
                                    const int64_t *weight, const nc_splitting *splitting,
                                    nc_arena *arena, nc_arena *scratch, nc_tree *tree,
                                    int32_t *owner)
{
    int32_t *leaf = NC_NEW(scratch, int32_t, graph->n);
    lifting job = {
        a, tree, columns, cluster, leaf, NC_NEW(scratch, int32_t, columns), .owner = owner};
    const bool smoothed = columns == a->n && is_worth_smoothing(a, graph->n, splitting);
    job.border = smoothed ? NC_NEW(scratch, uint8_t, a->n) : NULL;
    const nc_cutting cutting = {graph, graph->n, NC_THROUGH_EDGES, .weight = weight};
    NC_TRY(nc_dissect(parallel, &cutting, splitting, arena, scratch, tree, leaf));
    NC_TRY(nc_each(parallel, "label", nc_csr_bands(a), label_band, &job));
    if (smoothed) {
        NC_TRY(nc_each(parallel, "border", nc_csr_bands(a), find_border, &job));
        NC_TRY(nc_smooth_parts(parallel, a, tree->count, scratch, job.leaf, job.border));
    }
    return nc_each(parallel, "separate", nc_csr_bands(a), lift_band, &job);
}

typedef struct builder {
    const nc_csr *a;
    nc_tree *tree;
    int32_t *owner;          /* the node of each unknown */
    const int32_t *sequence; /* the order that unknowns keep within a node; NULL for A's */
    int32_t *next;           /* for each band and node, a count and then a position */
} builder;

/* Enough clusters to balance the leaves, and few enough that SCOTCH takes next to no time. */
static int32_t cluster_size(int32_t n, const nc_splitting *splitting)
{
    enum { LARGEST = 512, FEWEST = 512, FOR_EACH_LEAF = 32 };
    const double leaves = splitting->leaves ? splitting->leaves : 2 * splitting->split;
    return (int32_t)fmax(1, fmin(LARGEST, n / fmax(FEWEST, FOR_EACH_LEAF * leaves)));
}

static nestchol_status dissect_clusters(const nc_parallel *parallel, builder *job,
                                        nc_splitting splitting, nc_arena *arena, nc_arena *scratch)
{
    const nc_csr *a = job->a;
    nc_clusters clusters;
    if (splitting.part) {
        NC_TRY(nc_adopt_clusters(a->n, splitting.part, scratch, &clusters));
        splitting.leaves = clusters.count;
    } else {
        NC_TRY(nc_grow_clusters(parallel, a, job->tree->interior,
                                cluster_size(job->tree->interior, &splitting), is_wide(&splitting),
                                scratch, &clusters));
    }
    nc_csr graph;
    int64_t *weight;
    NC_TRY(nc_cluster_graph(parallel, a, &clusters, scratch, &graph, &weight));
    job->sequence = clusters.member;
    return nc_dissect_clusters(parallel, a, a->n, clusters.of, &graph, weight, &splitting, arena,
                               scratch, job->tree, job->owner);
}

/* Put the frame's separators on top of the tree, each with a leaf for the subtree beside it. */
static nestchol_status add_frame(const nc_frame *frame, int32_t *owner, nc_arena *arena,
                                 nc_tree *tree)
{
    tree->node =
        NC_COPY(arena, nc_node, tree->count + 2 * frame->link_count, tree->node, tree->count);
    NC_CHECK(arena);
    int32_t i = frame->interior;
    for (const nc_link *link = frame->links; link < frame->links + frame->link_count; link++) {
        const int32_t left = tree->count - 1, right = left + 1, top = left + 2;
        const nc_node *below = &tree->node[left];
        tree->node[right] = (nc_node){top, {-1, -1}, .link = link};
        tree->node[top] =
            (nc_node){-1, {left, right}, .height = below->height + 1, .path = nc_mix(below->path)};
        tree->node[left].parent = top;
        for (int32_t t = 0; t < top; t++)
            tree->node[t].depth++;
        for (const int32_t end = i + link->separator; i < end; i++)
            owner[i] = top;
        tree->count += 2;
    }
    for (; i < tree->n; i++)
        owner[i] = tree->count;
    return NESTCHOL_OK;
}

/* One pass of a counting sort by owner: it counts until there are positions to fill. */
static nestchol_status number_band(void *context, int64_t band, nc_arena *scratch)
{
    const builder *job = context;
    const nc_tree tree = *job->tree;
    const nc_range rows = nc_csr_band(job->a, band);
    const int32_t owners = tree.count + 1;
    int32_t *shared = job->next + band * owners;
    int32_t *next = NC_COPY(scratch, int32_t, owners, shared, owners);
    NC_CHECK(scratch);
    for (int32_t t = rows.first; t < rows.end; t++) {
        const int32_t i = job->sequence ? job->sequence[t] : t, at = next[job->owner[i]]++;
        if (tree.original) {
            tree.original[at] = i;
            tree.position[i] = at;
        }
    }
    for (int32_t t = 0; t < owners; t++)
        shared[t] = next[t];
    return NESTCHOL_OK;
}

static nestchol_status number_unknowns(const nc_parallel *parallel, builder *job, nc_arena *arena,
                                       nc_arena *scratch)
{
    nc_tree *tree = job->tree;
    const int bands = nc_csr_bands(job->a);
    const int64_t owners = tree->count + 1;
    job->next = NC_ZEROS(scratch, int32_t, bands * owners);
    NC_CHECK(scratch);
    NC_TRY(nc_each(parallel, "number", bands, number_band, job));
    for (int32_t t = 0, at = 0; t < owners; t++) {
        nc_node *node = t < tree->count ? &tree->node[t] : &tree->outside;
        node->first = at;
        for (int64_t band = 0; band < bands; band++) {
            const int32_t count = job->next[band * owners + t];
            job->next[band * owners + t] = at;
            at += count;
        }
        node->own = at - node->first;
    }
    tree->original = NC_NEW(arena, int32_t, tree->n);
    tree->position = NC_NEW(arena, int32_t, tree->n);
    NC_CHECK(arena);
    return nc_each(parallel, "number", bands, number_band, job);
}

static nestchol_status plant_one_leaf(uint64_t seed, nc_arena *arena, nc_tree *tree)
{
    const nc_node leaf = {-1, {-1, -1}, .own = tree->n, .path = nc_mix(seed)};
    tree->count = 1;
    tree->outside.first = tree->n;
    tree->node = NC_COPY(arena, nc_node, 1, &leaf, 1);
    tree->original = NC_NEW(arena, int32_t, tree->n);
    tree->position = NC_NEW(arena, int32_t, tree->n);
    NC_CHECK(arena);
    for (int32_t i = 0; i < tree->n; i++)
        tree->original[i] = tree->position[i] = i;
    return NESTCHOL_OK;
}

nestchol_status nc_build_tree(const nc_parallel *parallel, const nc_csr *a,
                              const nc_splitting *splitting, nc_arena *arena, nc_arena *scratch,
                              nc_tree *tree)
{
    *tree = (nc_tree){.n = a->n, .interior = splitting->frame ? splitting->frame->interior : a->n};
    const bool whole = splitting->leaves ? splitting->leaves == 1 : splitting->split <= 1;
    if (whole && !splitting->part && !splitting->frame)
        return plant_one_leaf(splitting->seed, arena, tree);
    builder job = {a, tree, .owner = NC_NEW(scratch, int32_t, a->n)};
    NC_CHECK(scratch);
    if (tree->interior > 1 &&
        (splitting->part || (splitting->dissection == NC_CLUSTERED && !whole))) {
        NC_TRY(dissect_clusters(parallel, &job, *splitting, arena, scratch));
    } else if (splitting->dissection == NC_REFINED) {
        int32_t *sequence = NC_NEW(scratch, int32_t, a->n);
        NC_CHECK(scratch);
        NC_TRY(
            nc_dissect_vertices(parallel, a, splitting, arena, scratch, tree, job.owner, sequence));
        job.sequence = sequence;
        tree->ordered = true;
    } else {
        const nc_cutting cutting = {a, tree->interior, .cutter = NC_BY_SCOTCH};
        NC_TRY(nc_dissect(parallel, &cutting, splitting, arena, scratch, tree, job.owner));
    }
    if (splitting->frame)
        NC_TRY(add_frame(splitting->frame, job.owner, arena, tree));
    return number_unknowns(parallel, &job, arena, scratch);
}
