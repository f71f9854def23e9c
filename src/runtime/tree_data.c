#include "runtime/tree_data.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/life.h"
#include "runtime/tree_data_private.h"

/* Fronts and Schur complements last only until the parent has taken them, and are in no store. */
static const nc_lifetime TRANSIENT = NC_LIFETIMES;

/* ---- Visiting the data ---- */

typedef void visitor(nc_data *item, nc_tree_data *data, nc_lifetime lifetime);

static nc_node_shape room_of(const nc_node_data *node)
{
    return nc_largest_shape(node->facts, !node->child[0]);
}

/* A border that comes from another rank is filled by StarPU-MPI's thread, which has no arena in a
 * store. */
static void visit_node(nc_tree_data *data, nc_node_data *node, nc_lifetime lifetime, visitor *visit)
{
    const bool crosses = node->remote || !node->parent;
    switch (lifetime) {
    case NC_SUMMANDS:
        visit(&node->summand, data, lifetime);
        break;
    case NC_SYMBOLIC:
        visit(&node->symbolic, data, lifetime);
        break;
    case NC_COARSE:
        visit(&node->coarse_basis, data, lifetime);
        break;
    case NC_FACTORS:
        visit(&node->factor, data, lifetime);
        for (int k = 0; node->strips.data && k < room_of(node).strips; k++)
            visit(&node->strips.data[k], data, lifetime);
        break;
    case NC_VECTORS:
        visit(&node->vectors, data, lifetime);
        visit(&node->border, data, crosses ? TRANSIENT : lifetime);
        visit(node->coarse_term, data, lifetime);
        break;
    default:
        visit(&node->halo, data, TRANSIENT);
        visit(&node->front, data, TRANSIENT);
        for (int k = 0; node->schur.data && k < room_of(node).schur_blocks; k++)
            visit(&node->schur.data[k], data, TRANSIENT);
    }
}

static void visit_all(nc_tree_data *data, nc_lifetime lifetime, visitor *visit)
{
    nc_nodes *nodes = data->nodes;
    if (!nodes)
        return;
    for (int32_t t = 0; t < data->tree.count; t++)
        visit_node(data, &nodes->node[t], lifetime, visit);
    if (lifetime == NC_COARSE) {
        visit(&nodes->coarse_factor, data, lifetime);
        data->has_coarse = false;
    } else if (lifetime == NC_VECTORS) {
        visit(&nodes->coarse_solution, data, lifetime);
        nodes->width = nodes->vector_count = 0;
    }
}

static void initialise(nc_data *item, nc_tree_data *data, nc_lifetime lifetime)
{
    nc_init_data(item, data->ledger, lifetime == TRANSIENT ? NULL : &data->store[lifetime]);
}

/* A forked child must leave its parent's handles alone. */
static void forget_if_orphaned(nc_data *item)
{
    if (nc_runtime_is_orphan())
        item->handle = NULL;
}

static void empty(nc_data *item, nc_tree_data *data, nc_lifetime lifetime)
{
    (void)data, (void)lifetime;
    forget_if_orphaned(item);
    nc_empty_data(item);
}

static void unregister(nc_data *item, nc_tree_data *data, nc_lifetime lifetime)
{
    (void)data, (void)lifetime;
    forget_if_orphaned(item);
    nc_unregister_data(item);
}

/* ---- Setting up ---- */

void nc_init_tree_data(nc_tree_data *data, nc_ledger *ledger)
{
    data->ledger = data->arena.ledger = ledger;
}

static void order_nodes(const nc_tree *tree, uint64_t *key, nc_nodes *nodes)
{
    for (int32_t t = 0; t < tree->count; t++) {
        const nc_node *node = &tree->node[t];
        const int64_t size_class = node->own ? 1 + ilogb(node->own * 1.25) : 0;
        const int64_t turn = (int64_t)INT32_MAX + (node->height ? node->height : -size_class);
        key[t] = (uint64_t)turn << 32 | (uint64_t)t;
    }
    qsort(key, (size_t)tree->count, sizeof *key, nc_compare_uint64);
    for (int32_t k = 0; k < tree->count; k++)
        nodes->order[k] = &nodes->node[(uint32_t)key[k]];
}

static void join_node(const nc_tree_data *data, nc_nodes *nodes, int32_t t)
{
    const nc_node *node = &data->tree.node[t];
    const bool leaf = nc_is_leaf(node);
    nodes->node[t] = (nc_node_data){
        node->parent < 0 ? NULL : &nodes->node[node->parent],
        {leaf ? NULL : &nodes->node[node->child[0]], leaf ? NULL : &nodes->node[node->child[1]]},
        .remote = node->link != NULL,
        .has_parent =
            node->parent >= 0 || (data->distribution && data->distribution->parent_rank >= 0),
        .facts = &data->facts[t],
        .coarse_term = &nodes->coarse_terms[t]};
}

nestchol_status nc_open_nodes(nc_tree_data *data, int workers, bool movable)
{
    if (data->nodes)
        return NESTCHOL_OK;
    nc_arena *arena = &data->arena;
    const int32_t count = data->tree.count;
    nc_nodes *nodes = NC_ZEROS(arena, nc_nodes, 1);
    uint64_t *key = NC_NEW(arena, uint64_t, count);
    NC_CHECK(arena);
    data->facts = NC_ZEROS(arena, nc_node_facts, count);
    nodes->node = NC_NEW(arena, nc_node_data, count);
    nodes->order = NC_NEW(arena, nc_node_data *, count);
    nodes->coarse_terms = NC_NEW(arena, nc_data, count);
    nodes->result = NC_NEW(arena, nc_result, count + 1);
    nc_arena *arenas = NC_NEW(arena, nc_arena, (int64_t)NC_LIFETIMES * workers);
    NC_CHECK(arena);
    for (nc_lifetime k = 0; k < NC_LIFETIMES; k++, arenas += workers)
        data->store[k] = nc_empty_store(arenas, workers, data->ledger);
    nodes->movable = movable;
    order_nodes(&data->tree, key, nodes);
    for (int32_t t = 0; t < count; t++)
        join_node(data, nodes, t);
    data->nodes = nodes;
    for (nc_lifetime k = 0; k <= TRANSIENT; k++)
        visit_all(data, k, initialise);
    return NESTCHOL_OK;
}

static nestchol_status open_list(nc_tree_data *data, int count, nc_lifetime lifetime,
                                 nc_data_list *list)
{
    if (list->data)
        return NESTCHOL_OK;
    list->data = NC_NEW(&data->arena, nc_data, count);
    NC_CHECK(&data->arena);
    for (int k = 0; k < count; k++)
        initialise(&list->data[k], data, lifetime);
    return NESTCHOL_OK;
}

nestchol_status nc_open_lists(nc_tree_data *data)
{
    for (int32_t t = 0; t < data->tree.count; t++) {
        nc_node_data *node = &data->nodes->node[t];
        NC_TRY(open_list(data, room_of(node).schur_blocks, TRANSIENT, &node->schur));
        NC_TRY(open_list(data, room_of(node).strips, NC_FACTORS, &node->strips));
    }
    return NESTCHOL_OK;
}

/* ---- Between task graphs ---- */

/* StarPU's workers carry out the transfers of movable data. Returns whether they were woken. */
static bool wake(const nc_tree_data *data)
{
    return data->nodes && data->nodes->movable && !nc_runtime_is_orphan() &&
           nc_runtime_wake() == NESTCHOL_OK;
}

static void release_blocks(nc_tree_data *data, nc_lifetime lifetime, visitor *release)
{
    const bool woken = wake(data);
    visit_all(data, lifetime, release);
    if (woken)
        nc_runtime_rest();
}

void nc_reuse_blocks(nc_tree_data *data, nc_lifetime lifetime)
{
    release_blocks(data, lifetime, empty);
    nc_store_rewind(&data->store[lifetime]);
}

void nc_free_blocks(nc_tree_data *data, nc_lifetime lifetime)
{
    release_blocks(data, lifetime, empty);
    nc_store_free(&data->store[lifetime]);
}

void nc_empty_transient_blocks(nc_tree_data *data)
{
    release_blocks(data, TRANSIENT, empty);
}

static void forget_tree(nc_tree_data *data)
{
    *data = (nc_tree_data){data->ledger, data->distribution, .arena.ledger = data->ledger};
}

void nc_clear_tree_data(nc_tree_data *data)
{
    for (nc_lifetime k = 0; k <= TRANSIENT; k++)
        release_blocks(data, k, unregister);
    for (nc_lifetime k = 0; k < NC_LIFETIMES; k++)
        nc_store_free(&data->store[k]);
    nc_arena_free(&data->arena);
    forget_tree(data);
}

void nc_abandon_tree_data(nc_tree_data *data, nc_phase phase)
{
    if (phase != NC_SOLVING) {
        forget_tree(data);
        return;
    }
    nc_store *vectors = &data->store[NC_VECTORS];
    *vectors = nc_empty_store(vectors->arena, vectors->count, data->ledger);
    visit_all(data, NC_VECTORS, initialise);
}

static nestchol_status read_list(const nc_tree_data *data, nc_data_list list, nc_block_reader *read,
                                 void *context)
{
    if (data->nodes->movable && nc_runtime_is_orphan())
        return nc_refuse_forked_child();
    const bool woken = wake(data);
    nestchol_status status = NESTCHOL_OK;
    for (int k = 0; k < list.count && status == NESTCHOL_OK; k++)
        status = nc_read_data(&list.data[k], read, context);
    if (woken)
        nc_runtime_rest();
    return status;
}

nestchol_status nc_read_summand(nc_tree_data *data, int32_t t, nc_block_reader *read, void *context)
{
    return read_list(data, (nc_data_list){&data->nodes->node[t].summand, 1}, read, context);
}

nestchol_status nc_read_factor(nc_tree_data *data, int32_t t, nc_block_reader *read, void *context)
{
    return read_list(data, (nc_data_list){&data->nodes->node[t].factor, 1}, read, context);
}

nestchol_status nc_read_strips(nc_tree_data *data, int32_t t, nc_block_reader *read, void *context)
{
    return read_list(data, data->nodes->node[t].strips, read, context);
}
