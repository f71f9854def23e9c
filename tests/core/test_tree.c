/* Trees of every shape: their invariants, their summands, and an exact factorization on each. */
#include "api/call.h"
#include "node_blocks.h"
#include "solver/matrix.h"
#include "support.h"

static bool descends_from(const nc_tree *tree, int32_t t, int32_t ancestor)
{
    while (t >= 0 && t != ancestor)
        t = tree->node[t].parent;
    return t == ancestor;
}

/* Check the links and the numbering, and give the node that owns each row of A. */
static const int32_t *checked_owners(const nc_tree *tree)
{
    int32_t *owner = NEW(int32_t, tree->n), next = 0;
    for (int32_t t = 0; t < tree->count; t++) {
        const nc_node *node = &tree->node[t];
        int32_t height = 0;
        for (int c = 0; c < 2 && !nc_is_leaf(node); c++) {
            assert_in_range(node->child[c], 0, t - 1);
            const nc_node *child = &tree->node[node->child[c]];
            assert_true(child->parent == t && child->depth == node->depth + 1);
            height = NC_MAX(height, child->height + 1);
        }
        assert_int_equal(node->height, height);
        assert_int_equal(node->parent < 0, t == tree->count - 1);
        assert_int_equal(node->first, next);
        for (; next < node->first + node->own; next++) {
            assert_int_equal(tree->position[tree->original[next]], next);
            owner[tree->original[next]] = t;
        }
    }
    assert_int_equal(next, tree->n);
    return owner;
}

static void assert_halos_are_ancestors(const nestchol_solver *solver, const int32_t *owner)
{
    const nc_tree *tree = &solver->data.tree;
    for (int32_t t = 0; t < tree->count; t++) {
        const nc_summand s = summand_of(solver, t);
        const int32_t parent = tree->node[t].parent;
        assert_int_equal(s.own, tree->node[t].own);
        for (int32_t h = 0; h < s.halo; h++) {
            const int32_t row = s.original[s.own + h];
            assert_true(descends_from(tree, parent, owner[row]));
            const nc_summand above = summand_of(solver, parent);
            const int child = tree->node[parent].child[1] == t;
            assert_int_equal(above.original[above.child_place[child][h]], row);
        }
    }
}

/* Check the tree that `solver` builds for A, and return its leaves. */
static int64_t checked_leaves(nestchol_solver *solver, matrix a)
{
    assert_ok(analyse(solver, a));
    const nc_tree *tree = &solver->data.tree;
    const int32_t *owner = checked_owners(tree);
    assert_halos_are_ancestors(solver, owner);
    nc_matrix recalled = {0};
    const nc_parallel *parallel;
    assert_ok(nc_borrow_workers(solver, &parallel));
    assert_ok(nc_recall_matrix(solver, &recalled));
    nc_return_workers(solver);
    const nc_csr sum = recalled.a;
    assert_int_equal(sum.start[a.n], a.start[a.n]);
    for (int32_t i = 0; i < a.n; i++)
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++) {
            const int32_t j = a.index[p];
            assert_true(
                descends_from(tree, NC_MIN(owner[i], owner[j]), NC_MAX(owner[i], owner[j])));
            assert_true(nc_csr_at(&sum, i, j) == a.value[p]);
        }
    nc_arena_free(&recalled.arena);
    assert_ok(nestchol_factor(solver));
    assert_at_most(iterations_on(solver, a), 2);
    return nestchol_get_report(solver)->leaves;
}

static nestchol_solver *exact_solver(void **state, const char *option, double value)
{
    return solver_with("drop-tol=0 kappa=5 %s %s=%g", (char *)*state, option, value);
}

static const nc_node *root_of(const nestchol_solver *solver)
{
    return &solver->data.tree.node[solver->data.tree.count - 1];
}

static void any_count_of_leaves(void **state)
{
    static const int counts[] = {1, 2, 3, 7, 13};
    for (int k = 0; k < COUNT(counts); k++) {
        nestchol_solver *solver = exact_solver(state, "leaves", counts[k]);
        assert_int_equal(checked_leaves(solver, grid(35, 1, 1)), counts[k]);
        nestchol_destroy(solver);
    }
}

static void a_disconnected_graph_has_an_empty_separator(void **state)
{
    nestchol_solver *solver = exact_solver(state, "leaves", 2);
    assert_int_equal(checked_leaves(solver, beside(poisson(10), poisson(10))), 2);
    assert_int_equal(root_of(solver)->own, 0);
    nestchol_destroy(solver);
}

static matrix clique(int32_t n)
{
    entries list = {0};
    add_matrix(&list, identity(n), 0);
    for (int32_t i = 0; i < n; i++)
        for (int32_t j = 0; j < i; j++)
            add_edge(&list, i, j, 1);
    return assembled(&list, n);
}

static void more_leaves_than_the_graph_can_fill(void **state)
{
    const matrix kinds[] = {identity(1), identity(5), tridiagonal(2), poisson(3), clique(12)};
    nestchol_solver *solver = exact_solver(state, "leaves", 64);
    for (int k = 0; k < COUNT(kinds); k++)
        assert_at_most(checked_leaves(solver, kinds[k]), kinds[k].n);
    nestchol_destroy(solver);
}

static void uneven_parts(void **state)
{
    nestchol_solver *solver = exact_solver(state, "leaves", 6);
    const matrix a = beside(beside(clique(40), tridiagonal(300)), beside(identity(9), poisson(9)));
    assert_in_range(checked_leaves(solver, a), 2, 6);
    nestchol_destroy(solver);
}

static void no_leaf_holds_more_than_the_split_allows(void **state)
{
    static const double splits[] = {1, 2.5, 6};
    const matrix a = poisson(40);
    for (int k = 0; k < COUNT(splits); k++) {
        nestchol_solver *solver = exact_solver(state, "split", splits[k]);
        assert_at_most(checked_leaves(solver, a), 2 * splits[k]);
        const nc_tree *tree = &solver->data.tree;
        for (const nc_node *node = tree->node; node < tree->node + tree->count; node++)
            assert_at_most(node->own, 1.05 * a.n / splits[k]);
        nestchol_destroy(solver);
    }
}

static void the_callers_parts_stay_together(void **state)
{
    enum { SIDE = 24 };
    const matrix a = poisson(SIDE);
    int32_t *part = NEW(int32_t, a.n);
    for (int32_t i = 0; i < a.n; i++) /* stripes of unequal width, with gaps in their labels */
        part[i] = 1000 * (int32_t)sqrt(i % SIDE);
    nestchol_solver *solver = exact_solver(state, "seed", 1);
    assert_ok(nestchol_set_partition(solver, a.n, part));
    assert_int_equal(checked_leaves(solver, a), 5);
    const nc_tree *tree = &solver->data.tree;
    for (const nc_node *node = tree->node; node < tree->node + tree->count; node++)
        for (int32_t k = 1; nc_is_leaf(node) && k < node->own; k++)
            assert_int_equal(part[tree->original[node->first + k]],
                             part[tree->original[node->first]]);

    for (int32_t i = 0; i < a.n; i++) /* all border, and no interior */
        part[i] = (int32_t)(3 * nc_uniform(1, i));
    assert_ok(nestchol_set_partition(solver, a.n, part));
    assert_int_equal(checked_leaves(solver, a), 3);
    assert_ok(nestchol_set_partition(solver, a.n, NEW(int32_t, a.n)));
    assert_int_equal(checked_leaves(solver, a), 1);
    nestchol_destroy(solver);
}

static void a_bad_partition_is_refused(void **state)
{
    (void)state;
    nestchol_solver *solver = solver_with("method=auto");
    assert_refused(nestchol_set_partition(solver, 3, (int32_t[]){0, -4, 1}), "entry 1");
    assert_refused(nestchol_set_partition(solver, -1, (int32_t[]){0}), "-1");
    assert_ok(nestchol_set_partition(solver, 3, (int32_t[]){0, 0, 1}));
    assert_refused(analyse(solver, identity(4)), "for 3 unknowns");
    assert_ok(nestchol_set_partition(solver, 0, NULL));
    assert_ok(analyse(solver, identity(4)));
    nestchol_destroy(solver);
}

#define UNDER_EACH_DISSECTION(f)                                                                   \
    UNDER_EACH_RULE(f, " dissection=clustered"), UNDER_EACH_RULE(f, " dissection=top"),            \
        UNDER_EACH_RULE(f, " dissection=full"), UNDER_EACH_RULE(f, " dissection=refined")

/* A mesh with 14 neighbours at each vertex, numbered at random, beside some lone rows. */
static matrix shuffled_mesh(int32_t side)
{
    const int32_t n = side * side * side;
    int32_t *place = NEW(int32_t, n);
    for (int32_t i = 0; i < n; i++) {
        const int32_t j = (int32_t)(nc_uniform(7, i) * (i + 1));
        place[i] = place[j];
        place[j] = i;
    }
    entries list = {0};
    add_matrix(&list, identity(n), 0);
    for (int32_t i = 0; i < n; i++)
        for (int step = 1; step < 8; step++) {
            const int32_t x = i % side + (step & 1), y = i / side % side + (step >> 1 & 1);
            const int32_t z = i / side / side + (step >> 2);
            if (x < side && y < side && z < side)
                add_edge(&list, place[i], place[(z * side + y) * side + x], 1);
        }
    return beside(assembled(&list, n), identity(50));
}

static int32_t separator_unknowns(const nc_tree *tree)
{
    int32_t sum = 0;
    for (int32_t t = 0; t < tree->count; t++)
        sum += nc_is_leaf(&tree->node[t]) ? 0 : tree->node[t].own;
    return sum;
}

/* From 32 leaves on, cells grow in parallel and their borders are smoothed. */
static void a_wide_tree_is_thinner_and_the_same_on_any_workers(void **state)
{
    (void)state;
    const matrix a = shuffled_mesh(30);
    nestchol_solver *two = solver_with("method=sample leaves=32 workers=2");
    nestchol_solver *one = solver_with("method=sample leaves=32 workers=1");
    nestchol_solver *narrow = solver_with("method=sample leaves=31");
    assert_ok(analyse(two, a));
    assert_ok(analyse(one, a));
    assert_ok(analyse(narrow, a));
    assert_halos_are_ancestors(two, checked_owners(&two->data.tree));
    assert_memory_equal(one->data.tree.original, two->data.tree.original, a.n * sizeof(int32_t));
    assert_at_most(separator_unknowns(&two->data.tree),
                   0.95 * separator_unknowns(&narrow->data.tree));
    assert_ok(nestchol_factor(two));
    solution(two, a, random_vector(a.n, 1));
    nestchol_destroy(one);
    nestchol_destroy(two);
    nestchol_destroy(narrow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH(a_wide_tree_is_thinner_and_the_same_on_any_workers, ""),
        UNDER_EACH_DISSECTION(any_count_of_leaves),
        UNDER_EACH_DISSECTION(a_disconnected_graph_has_an_empty_separator),
        UNDER_EACH_DISSECTION(more_leaves_than_the_graph_can_fill),
        UNDER_EACH_DISSECTION(uneven_parts),
        UNDER_EACH_DISSECTION(no_leaf_holds_more_than_the_split_allows),
        UNDER_EACH_RULE(the_callers_parts_stay_together, ""),
        TEST(a_bad_partition_is_refused),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
