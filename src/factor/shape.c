#include "factor/shape.h"

#include "base/numbers.h"
#include "factor/exact/strips.h"

nc_node_shape nc_shape_of(const nc_rule *rule, const nc_node_facts *node, bool leaf)
{
    nc_node_shape shape = {.symbolic = leaf && rule->analyse};
    if (rule->fronts == NC_SPARSE_FRONTS) {
        shape.sparse_front = !leaf;
        shape.schur_blocks = 1;
    } else if (rule->fronts == NC_DENSE_FRONTS && leaf) {
        shape.schur_blocks = node->halo > 0 ? 1 : 0;
    } else if (rule->fronts == NC_DENSE_FRONTS) {
        shape.dense_front = true;
        shape.strips = nc_strip_count(node->own);
        shape.schur_blocks = nc_strip_count(node->halo);
    }
    return shape;
}

nc_node_shape nc_largest_shape(const nc_node_facts *node, bool leaf)
{
    return (nc_node_shape){.strips = leaf ? 0 : nc_strip_count(node->own),
                           .schur_blocks = NC_MAX(1, nc_strip_count(node->halo))};
}
