#include "tree/cluster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "sparse/rows.h"
#include "tree/cells.h"

enum { FREE = -2, PROBES = 256, AHEAD = 8 };

/* The clusters' graph is estimated from about this many rows of each. */
enum { SAMPLED_ROWS = 64, MOST_NEIGHBOURS = 48 };

/* An edge counts as its strength relative to its row's largest entry, plus this. */
static const double WEAKEST = 0.1;

typedef struct growth {
    const nc_csr *a;
    int32_t interior, size;
    int bands;
    int64_t hub_length;
    nc_clusters *clusters;
    int32_t count[NC_MOST_BANDS], offset[NC_MOST_BANDS];
    nc_range *range; /* each band's clusters, from the band's first_slot on */
} growth;

static int32_t least_size(const growth *job)
{
    return job->size / 4 + 1;
}

static int32_t first_slot(const growth *job, int64_t band)
{
    return nc_band(job->a->n, band, job->bands).first / least_size(job) + (int32_t)band;
}

/* Bands grow their clusters apart, which is sound only if most edges stay within a band. */
static int usable_bands(const nc_csr *a)
{
    int64_t far[8] = {0}, seen = 0;
    for (int k = 0; k < PROBES; k++) {
        const int32_t i = (int32_t)(nc_uniform(1, (uint64_t)k) * a->n);
        for (int64_t p = a->start[i]; p < NC_MIN(a->start[i + 1], a->start[i] + 64); p++, seen++)
            for (int b = 1; b < 8; b++)
                far[b] += ((int64_t)i << b) / a->n != ((int64_t)a->index[p] << b) / a->n;
    }
    int b = 0;
    while (b < 7 && 2 << b <= nc_csr_bands(a) && 32 * far[b + 1] <= seen)
        b++;
    return 1 << b;
}

/* Grow breadth first from member[head], up to member[limit]. Returns the new end of the queue. */
static int32_t grow_from(const growth *job, nc_range rows, int32_t head, int32_t limit)
{
    const nc_csr a = *job->a;
    int32_t *of = job->clusters->of, *member = job->clusters->member, tail = head + 1;
    const int32_t cluster = of[member[head]];
    for (; head < tail && tail < limit; head++) {
        const int32_t i = member[head];
        if (head + AHEAD < tail) {
            __builtin_prefetch(&a.start[member[head + AHEAD]]);
            __builtin_prefetch(&a.index[a.start[member[head + AHEAD / 2]]]);
        }
        for (int64_t p = a.start[i]; p < a.start[i + 1] && tail < rows.end; p++) {
            const int32_t j = a.index[p];
            if (j < rows.first || j >= rows.end)
                continue;
            const bool joins = of[j] == FREE;
            of[j] = joins ? cluster : of[j];
            member[tail] = j;
            tail += joins;
        }
    }
    return tail;
}

/* The cluster of this band that member[first..end) has an edge to, or FREE. */
static int32_t host_of(const growth *job, nc_range rows, int32_t first, int32_t end)
{
    const nc_csr *a = job->a;
    const int32_t *of = job->clusters->of, *member = job->clusters->member;
    for (int32_t t = first; t < end; t++)
        for (int64_t p = a->start[member[t]]; p < a->start[member[t] + 1]; p++) {
            const int32_t j = a->index[p];
            if (j >= rows.first && j < rows.end && of[j] >= 0 && of[j] != of[member[t]])
                return of[j];
        }
    return FREE;
}

/* A scrap that is too small to be a cluster joins a neighbour. Scraps with no neighbour, which
 * are whole components, collect in the cluster that is being grown. */
static nestchol_status grow_band(void *context, int64_t band, nc_arena *scratch)
{
    growth *job = context;
    const nc_range rows = nc_band(job->a->n, band, job->bands);
    int32_t *of = job->clusters->of, *member = job->clusters->member;
    int32_t *strays = NC_NEW(scratch, int32_t, rows.end - rows.first), stray_count = 0;
    NC_CHECK(scratch);
    for (int32_t i = rows.first; i < rows.end; i++) {
        of[i] = i >= job->interior || job->a->start[i + 1] - job->a->start[i] > job->hub_length
                    ? NC_HUB
                    : FREE;
        if (of[i] == NC_HUB)
            strays[stray_count++] = i;
    }
    nc_range *range = job->range + first_slot(job, band);
    int32_t count = 0, first = rows.first, end = first;
    for (int32_t seed = rows.first; seed < rows.end; seed++) {
        if (of[seed] != FREE)
            continue;
        of[seed] = count;
        member[end] = seed;
        const int32_t grown = grow_from(job, rows, end, end + job->size);
        const int32_t host = grown - end < least_size(job) ? host_of(job, rows, end, grown) : FREE;
        for (int32_t t = end; host != FREE && t < grown; t++)
            of[strays[stray_count++] = member[t]] = host;
        end = host == FREE ? grown : end;
        if (end - first >= least_size(job)) {
            range[count++] = (nc_range){first, end};
            first = end;
        }
    }
    if (end > first)
        range[count++] = (nc_range){first, end};
    memcpy(member + end, strays, (size_t)stray_count * sizeof *strays);
    job->count[band] = count;
    return NESTCHOL_OK;
}

static nestchol_status renumber_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    const growth *job = context;
    const nc_range rows = nc_band(job->a->n, band, job->bands);
    const int32_t offset = job->offset[band];
    int32_t *of = job->clusters->of;
    for (int32_t i = rows.first; i < rows.end; i++)
        of[i] += of[i] == NC_HUB ? 0 : offset;
    memcpy(job->clusters->range + offset, job->range + first_slot(job, band),
           (size_t)job->count[band] * sizeof(nc_range));
    return NESTCHOL_OK;
}

nestchol_status nc_grow_clusters(const nc_parallel *parallel, const nc_csr *a, int32_t interior,
                                 int32_t size, bool wide, nc_arena *arena, nc_clusters *clusters)
{
    growth job = {.a = a,
                  .interior = interior,
                  .size = size,
                  .bands = usable_bands(a),
                  .hub_length = nc_hub_length(a->n, a->start[a->n]),
                  .clusters = clusters};
    *clusters = (nc_clusters){.of = NC_NEW(arena, int32_t, a->n)};
    if (job.bands == 1 && wide && size >= 16) { /* or else the matrix is tiny */
        NC_TRY(nc_grow_cells(parallel, a, interior, size, arena, clusters->of, &clusters->count));
        return nc_group_clusters(a->n, arena, clusters);
    }
    const int32_t slots = first_slot(&job, job.bands) + 1;
    job.range = NC_NEW(arena, nc_range, slots);
    clusters->member = NC_NEW(arena, int32_t, a->n);
    clusters->range = NC_NEW(arena, nc_range, slots);
    NC_CHECK(arena);
    NC_TRY(nc_each(parallel, "cluster", job.bands, grow_band, &job));
    for (int band = 0; band < job.bands; band++) {
        job.offset[band] = clusters->count;
        clusters->count += job.count[band];
    }
    return nc_each(parallel, "renumber", job.bands, renumber_band, &job);
}

nestchol_status nc_group_clusters(int32_t n, nc_arena *arena, nc_clusters *clusters)
{
    nc_range *range = NC_ZEROS(arena, nc_range, clusters->count + 1);
    clusters->member = NC_NEW(arena, int32_t, n);
    NC_CHECK(arena);
    clusters->range = ++range; /* so that range[NC_HUB] is the hubs' */
    for (int32_t i = 0; i < n; i++)
        range[clusters->of[i]].end++;
    for (int32_t c = NC_HUB, at = 0; c < clusters->count; c++) {
        const int32_t size = range[c].end;
        range[c] = (nc_range){at, at};
        at += size;
    }
    for (int32_t i = 0; i < n; i++)
        clusters->member[range[clusters->of[i]].end++] = i;
    return NESTCHOL_OK;
}

nestchol_status nc_adopt_clusters(int32_t n, const int32_t *part, nc_arena *arena,
                                  nc_clusters *clusters)
{
    int32_t *names = NC_NEW(arena, int32_t, n), runs = 0;
    *clusters = (nc_clusters){.of = NC_NEW(arena, int32_t, n)};
    NC_CHECK(arena);
    for (int32_t i = 0; i < n; i++)
        if (i == 0 || part[i] != part[i - 1])
            names[runs++] = part[i];
    qsort(names, (size_t)runs, sizeof *names, nc_compare_int32);
    for (int32_t k = 0; k < runs; k++)
        if (k == 0 || names[k] != names[k - 1])
            names[clusters->count++] = names[k];
    for (int32_t i = 0; i < n; i++) {
        const int32_t *name =
            bsearch(&part[i], names, (size_t)clusters->count, sizeof *names, nc_compare_int32);
        clusters->of[i] = (int32_t)(name - names);
    }
    return nc_group_clusters(n, arena, clusters);
}

typedef struct contraction {
    const nc_csr *a;
    const nc_clusters *clusters;
    nc_rows edges; /* MOST_NEIGHBOURS slots for each cluster; `start` holds how many are used */
    int64_t *weight;
} contraction;

static void contract_row(const contraction *job, int32_t c, int32_t i, double share, double *pull,
                         int32_t *met, int32_t *count)
{
    const nc_csr *a = job->a;
    double most = 0;
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
        most = NC_MAX(most, fabs(a->value[p]));
    const double unit = most > 0 ? share / most : 0, floor = WEAKEST * share;
    for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
        const int32_t other = job->clusters->of[a->index[p]];
        if (other == c || other == NC_HUB)
            continue;
        if (pull[other] == 0)
            met[(*count)++] = other;
        pull[other] += floor + fmin(fabs(a->value[p]) * unit, share);
    }
}

static nestchol_status contract_band(void *context, int64_t band, nc_arena *scratch)
{
    const contraction *job = context;
    const nc_csr *a = job->a;
    const nc_clusters *clusters = job->clusters;
    const nc_range mine = nc_band(clusters->count, band, nc_csr_bands(a));
    double *pull = NC_ZEROS(scratch, double, clusters->count);
    int32_t *met = NC_NEW(scratch, int32_t, clusters->count);
    NC_CHECK(scratch);
    for (int32_t c = mine.first; c < mine.end; c++) {
        const nc_range range = clusters->range[c];
        const int32_t stride = 1 + NC_MIN((range.end - range.first) / SAMPLED_ROWS, 8);
        int32_t count = 0;
        for (int32_t t = range.first; t < range.end; t += stride) {
            if (t + 4 * (int64_t)stride < a->n) {
                const int64_t soon = a->start[clusters->member[t + 2 * stride]];
                __builtin_prefetch(&a->start[clusters->member[t + 4 * stride]]);
                __builtin_prefetch(&a->index[soon]);
                __builtin_prefetch(&a->value[soon]);
            }
            contract_row(job, c, clusters->member[t], stride, pull, met, &count);
        }
        job->edges.start[c + 1] = NC_MIN(count, MOST_NEIGHBOURS);
        for (int32_t k = 0; k < NC_MIN(count, MOST_NEIGHBOURS); k++) {
            job->edges.index[(int64_t)c * MOST_NEIGHBOURS + k] = met[k];
            job->edges.value[(int64_t)c * MOST_NEIGHBOURS + k] = pull[met[k]];
        }
        for (int32_t k = 0; k < count; k++)
            pull[met[k]] = 0;
    }
    return NESTCHOL_OK;
}

nestchol_status nc_cluster_graph(const nc_parallel *parallel, const nc_csr *a,
                                 const nc_clusters *clusters, nc_arena *arena, nc_csr *graph,
                                 int64_t **weight)
{
    const int32_t count = clusters->count;
    contraction job = {a, clusters, .weight = NC_ZEROS(arena, int64_t, count)};
    nc_rows *edges = &job.edges, sum;
    NC_TRY(nc_rows_create(count, (int64_t)count * MOST_NEIGHBOURS, arena, edges));
    NC_TRY(nc_each(parallel, "contract", nc_csr_bands(a), contract_band, &job));
    for (int32_t i = 0; i < a->n; i++)
        if (clusters->of[i] != NC_HUB)
            job.weight[clusters->of[i]] += a->start[i + 1] - a->start[i] + 8;
    nc_accumulate(edges->start, count);
    for (int32_t c = 0; c < count; c++) {
        const size_t length = (size_t)nc_row_length(edges, c), from = (size_t)c * MOST_NEIGHBOURS;
        memmove(edges->index + edges->start[c], edges->index + from, length * sizeof(int32_t));
        memmove(edges->value + edges->start[c], edges->value + from, length * sizeof(double));
        edges->diagonal[c] = 0;
    }
    const nc_term both_ways = {edges, .half = true};
    NC_TRY(nc_rows_create(count, nc_room_for_sum(&both_ways, 1), arena, &sum));
    NC_TRY(nc_rows_sum(&both_ways, 1, arena, &sum));
    *graph = (nc_csr){count, sum.start, sum.index, sum.value};
    *weight = job.weight;
    return NESTCHOL_OK;
}
