/* The parts of the task graphs that reach other ranks. Without peers they do nothing.
 *
 * Schur complements and sweeps follow the dissection tree. PCG's totals go up a binomial tree of
 * all ranks and come down again, so every rank takes the same decisions from the same bits. */
#include "runtime/private.h"

enum { TREE_CHANNEL, TOTALS_CHANNEL };

static void add_port(nc_forest *forest, int rank, int channel)
{
    nc_port *port = &forest->sites->ports[forest->sites->port_count++];
    *port = (nc_port){rank, channel, .parcel = {.arena = {.ledger = forest->ledger}}};
    forest->transport->register_parcel(&port->parcel, &port->handle);
}

/* The ports are in this order: the frame's links, its parent, the totals' children, their parent.
 */
nestchol_status nc_open_ports(nc_forest *forest, nc_sites *sites)
{
    const nc_peers *peers = forest->peers;
    sites->port_count = 0;
    if (!peers)
        return NESTCHOL_OK;
    sites->ports = NC_NEW(&forest->arena, nc_port, peers->frame.link_count + 34);
    NC_CHECK(&forest->arena);
    forest->sites = sites;
    for (int k = 0; k < peers->frame.link_count; k++)
        add_port(forest, peers->frame.links[k].rank, TREE_CHANNEL);
    if (peers->frame.parent_rank >= 0)
        add_port(forest, peers->frame.parent_rank, TREE_CHANNEL);
    for (int bit = 1; !(peers->rank & bit) && peers->rank + bit < peers->count; bit *= 2)
        add_port(forest, peers->rank + bit, TOTALS_CHANNEL);
    if (peers->rank > 0)
        add_port(forest, peers->rank & (peers->rank - 1), TOTALS_CHANNEL);
    return NESTCHOL_OK;
}

void nc_empty_ports(nc_sites *sites)
{
    for (nc_port *port = sites->ports; port < sites->ports + sites->port_count; port++) {
        nc_arena_free(&port->parcel.arena);
        port->parcel = (nc_parcel){.arena = port->parcel.arena};
    }
}

/* The port through which a node reaches its other half, or NULL. */
static nc_port *port_of(const nc_forest *forest, const nc_site *site, bool upward)
{
    const nc_frame *frame = forest->peers ? &forest->peers->frame : NULL;
    const nc_link *link = forest->tree.node[site->placement.node].link;
    if (frame && upward && !site->parent && frame->parent_rank >= 0)
        return &forest->sites->ports[frame->link_count];
    return frame && link && !upward ? &forest->sites->ports[link - frame->links] : NULL;
}

nestchol_status nc_reserve_ports(const nc_forest *forest)
{
    nc_sites *sites = forest->sites;
    for (int k = 0; k < sites->port_count; k++)
        NC_TRY(nc_parcel_reserve(&sites->ports[k].parcel, sizeof(nc_totals)));
    for (int32_t t = 0; t < forest->tree.count; t++) {
        nc_port *port = port_of(forest, &sites->site[t], !sites->site[t].parent);
        if (port)
            NC_TRY(nc_parcel_reserve(&port->parcel, nc_sweep_bytes(&sites->vectors[t])));
    }
    return NESTCHOL_OK;
}

static void send(nc_queue *queue, nc_forest *forest, const nc_port *port, nc_shipment shipment)
{
    shipment.parcel = &port->handle;
    nc_submit_export(queue, &shipment);
    forest->transport->transfer(forest->transport, queue, &port->handle, true, port->rank,
                                port->channel);
}

static void receive(nc_queue *queue, nc_forest *forest, const nc_port *port, const nc_handle *after,
                    nc_shipment shipment)
{
    shipment.parcel = &port->handle;
    if (after)
        nc_submit_expect(queue, &port->handle, after);
    forest->transport->transfer(forest->transport, queue, &port->handle, false, port->rank,
                                port->channel);
    nc_submit_import(queue, &shipment, &forest->factor_store);
}

static nc_shipment shipment_of(const nc_site *site, nc_cargo kind)
{
    if (kind == NC_SCHUR)
        return (nc_shipment){kind, .cargo = {&site->summand, &site->factor, &site->schur}};
    return (nc_shipment){kind, .cargo = {&site->vectors}};
}

void nc_send_from(nc_queue *queue, nc_forest *forest, const nc_site *site, nc_cargo kind)
{
    const nc_port *port = port_of(forest, site, kind != NC_SWEEP_DOWN);
    if (port)
        send(queue, forest, port, shipment_of(site, kind));
}

void nc_receive_at(nc_queue *queue, nc_forest *forest, const nc_site *site, nc_cargo kind)
{
    const nc_port *port = port_of(forest, site, kind == NC_SWEEP_DOWN);
    if (!port)
        return;
    const nc_site *sibling = site->parent ? site->parent->child[0] : NULL;
    const nc_handle *after = !sibling           ? NULL
                             : kind == NC_SCHUR ? &sibling->schur
                                                : &sibling->vectors;
    receive(queue, forest, port, after, shipment_of(site, kind));
}

void nc_share_totals(nc_queue *queue, nc_forest *forest)
{
    const nc_sites *sites = forest->sites;
    const nc_handle *cg = &sites->cg_handle;
    const nc_shipment up = {NC_TOTALS_UP, .cargo = {cg}}, down = {NC_TOTALS_DOWN, .cargo = {cg}};
    const nc_port *children = sites->ports,
                  *end = children + sites->port_count - (forest->peers->rank > 0);
    while (children < end && children->channel != TOTALS_CHANNEL)
        children++;
    for (const nc_port *port = children; port < end; port++)
        receive(queue, forest, port, cg, up);
    if (forest->peers->rank > 0) {
        send(queue, forest, end, up);
        receive(queue, forest, end, NULL, down);
    }
    for (const nc_port *port = end; port-- > children;)
        send(queue, forest, port, down);
}
