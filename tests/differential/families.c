/* The families of matrices. Each is a sum of weighted squares, held nowhere, so that its null space
 * is known. The variations make most of them definite. */
#include "problem.h"

#include <math.h>
#include <stdlib.h>

typedef enum weight_law { CONSTANT, SPREAD, JUMPS, INCLUSIONS } weight_law;

typedef struct builder {
    generator *random;
    triplets terms;
    null_space null;
    weight_law law;
    double contrast;
    int patch;     /* side of a region of one material */
    uint64_t salt; /* decides which regions are stiff */
} builder;

static void draw_weight_law(builder *b, text *story)
{
    static const weight_law laws[] = {CONSTANT, CONSTANT, SPREAD, SPREAD, JUMPS, INCLUSIONS};
    static const char *const names[] = {"constant", "spread", "jumps", "inclusions"};
    b->law = PICK(b->random, laws);
    b->contrast = pow(10, 1 + below(b->random, b->law == SPREAD ? 6 : 10));
    b->patch = 2 + below(b->random, 10);
    b->salt = below(b->random, 1 << 30);
    append(story, ", weights %s", names[b->law]);
    if (b->law != CONSTANT)
        append(story, " %.0e", b->contrast);
}

static double weight_at(builder *b, int x, int y, int z)
{
    if (b->law == CONSTANT)
        return 1;
    if (b->law == SPREAD)
        return log_uniform(b->random, 1, b->contrast);
    uint64_t region = hash(hash(hash(b->salt + x / b->patch) + y / b->patch) + z / b->patch);
    return region % (b->law == JUMPS ? 2 : 8) == 0 ? b->contrast : 1;
}

static void add_edge(builder *b, int i, int j)
{
    add_spring(&b->terms, weight_at(b, i, 0, 0), i, j);
}

/* One component of n unknowns. The first mode is constant, and the others zero. */
static void set_unknowns(builder *b, int n, int modes)
{
    b->null = (null_space){n, 1, allocate(n, sizeof(int)), modes, {0}};
    for (int k = 0; k < modes; k++)
        b->null.mode[k] = allocate(n, sizeof(double));
    for (int i = 0; i < n; i++)
        b->null.mode[0][i] = 1;
}

static int side_of(int n, int dimensions)
{
    return (int)fmax(2, round(pow(n, 1.0 / dimensions)));
}

static void add_grid(builder *b, int first, int nx, int ny, int nz)
{
    for (int i = 0; i < nx * ny * nz; i++) {
        int x = i % nx, y = i / nx % ny, z = i / nx / ny;
        const int steps[] = {x + 1 < nx ? 1 : 0, y + 1 < ny ? nx : 0, z + 1 < nz ? nx * ny : 0};
        for (int k = 0; k < 3; k++)
            add_spring(&b->terms, weight_at(b, first + x, y, z), first + i, first + i + steps[k]);
    }
}

static void grid(builder *b, int nx, int ny, int nz)
{
    set_unknowns(b, nx * ny * nz, 1);
    add_grid(b, 0, nx, ny, nz);
}

static void grid_1d(builder *b, int n)
{
    grid(b, n, 1, 1);
}

static void grid_2d(builder *b, int n)
{
    grid(b, side_of(n, 2), side_of(n, 2), 1);
}

static void grid_3d(builder *b, int n)
{
    grid(b, side_of(n, 3), side_of(n, 3), side_of(n, 3));
}

static void slab(builder *b, int n)
{
    grid(b, side_of(n / 4, 2), side_of(n / 4, 2), 4);
}

/* From long and thin to bushy. */
static void tree(builder *b, int n)
{
    int reach = (int)log_uniform(b->random, 2, 2 + n);
    set_unknowns(b, n, 1);
    for (int i = 1; i < n; i++)
        add_edge(b, i, i - 1 - below(b->random, i < reach ? i : reach));
}

static void add_hub(builder *b, int hub)
{
    for (int i = 0; i < b->null.n; i++)
        add_edge(b, i, hub);
}

static void star(builder *b, int n)
{
    set_unknowns(b, n, 1);
    add_hub(b, chance(b->random, 0.5) ? 0 : n - 1);
}

static void hubs(builder *b, int n)
{
    set_unknowns(b, n, 1);
    for (int count = 2 + below(b->random, 4); count > 0; count--)
        add_hub(b, below(b->random, n));
}

static void grid_with_hub(builder *b, int n)
{
    grid_2d(b, n);
    add_hub(b, below(b->random, b->null.n));
}

static void expander(builder *b, int n)
{
    grid_1d(b, n);
    for (int k = 0; k < 2 * n; k++)
        add_edge(b, k / 2, below(b->random, n));
}

/* Grids and lone rows. Some of the grids are grounded. */
static void components(builder *b, int n)
{
    int widest = (int)log_uniform(b->random, 3, 3 + sqrt(n) / 2), count = 0;
    set_unknowns(b, n, 1);
    for (int first = 0, size; first < n; first += size, count++) {
        int nx = 1 + below(b->random, widest);
        int ny = 1 + below(b->random, widest);
        if (nx * ny > n - first)
            nx = n - first, ny = 1;
        size = nx * ny;
        add_grid(b, first, nx, ny, 1);
        bool grounded = size == 1 || chance(b->random, 0.2);
        if (grounded)
            add_entry(&b->terms, first, first, 1);
        for (int i = first; i < first + size; i++) {
            b->null.component[i] = count;
            b->null.mode[0][i] = !grounded;
        }
    }
    b->null.components = count;
}

static void set_rigid_modes(builder *b, int dimensions, const double *place)
{
    for (int i = 0; i < b->null.n; i++) {
        int axis = i % dimensions, next = i - axis + (axis + 1) % dimensions;
        for (int k = 0; k < dimensions; k++)
            b->null.mode[k][i] = k == axis;
        if (dimensions + axis < b->null.modes) {
            b->null.mode[dimensions + axis][i] = -place[next];
            b->null.mode[dimensions + axis][next] = place[i];
        }
    }
}

static void add_bar(builder *b, double weight, int dimensions, const double *place, int v, int w)
{
    int unknowns[6];
    double g[6];
    for (int k = 0; k < dimensions; k++) {
        unknowns[k] = dimensions * v + k;
        unknowns[dimensions + k] = dimensions * w + k;
        g[k] = place[dimensions * v + k] - place[dimensions * w + k];
        g[dimensions + k] = -g[k];
    }
    add_square(&b->terms, weight, 2 * dimensions, unknowns, g);
}

/* Bars on the edges of a jittered grid that is cut into simplices, which makes it rigid. */
static void truss(builder *b, int n, int dimensions)
{
    int m = side_of(n / dimensions, dimensions), vertices = dimensions == 2 ? m * m : m * m * m;
    double *place = allocate(dimensions * vertices, sizeof *place);
    for (int v = 0; v < vertices; v++)
        for (int k = 0, rest = v; k < dimensions; k++, rest /= m)
            place[dimensions * v + k] = rest % m + uniform(b->random, -0.15, 0.15);
    set_unknowns(b, dimensions * vertices, dimensions == 2 ? 3 : 6);
    set_rigid_modes(b, dimensions, place);
    for (int v = 0; v < vertices; v++)
        for (int corner = 1; corner < 1 << dimensions; corner++) {
            int x = v % m + corner % 2, y = v / m % m + corner / 2 % 2, z = v / m / m + corner / 4;
            if (x < m && y < m && z < m)
                add_bar(b, weight_at(b, x, y, z), dimensions, place, v, x + m * (y + m * z));
        }
    free(place);
}

static void truss_2d(builder *b, int n)
{
    truss(b, n, 2);
}

static void truss_3d(builder *b, int n)
{
    truss(b, n, 3);
}

/* B^T W B, for a random banded B whose rows sum to zero. A path keeps the nullity at one. */
static void normal_equations(builder *b, int n)
{
    int reach = (int)log_uniform(b->random, 2, 30);
    grid_1d(b, n);
    for (int i = 0; i + 3 * reach < n; i++) {
        int unknowns[4] = {i};
        double g[4] = {0};
        for (int k = 1; k < 4; k++) {
            unknowns[k] = unknowns[k - 1] + 1 + below(b->random, reach);
            g[k] = uniform(b->random, -2, 2);
            g[0] -= g[k];
        }
        add_square(&b->terms, weight_at(b, i, 0, 0), 4, unknowns, g);
    }
}

/* B^T W B for the second difference B. With a shift it is a smoother. */
static void second_differences(builder *b, int n)
{
    set_unknowns(b, n + 2, 2);
    for (int i = 0; i < n + 2; i++)
        b->null.mode[1][i] = i;
    for (int i = 0; i < n; i++)
        add_square(&b->terms, weight_at(b, i, 0, 0), 3, (int[]){i, i + 1, i + 2},
                   (double[]){1, -2, 1});
}

/* L W L for the Laplacian L of a square grid. */
static void squared_laplacian(builder *b, int n)
{
    int m = side_of(n, 2);
    set_unknowns(b, m * m, 1);
    for (int i = 0; i < m * m; i++) {
        int x = i % m, y = i / m, unknowns[5] = {i}, count = 1;
        const int steps[] = {x ? -1 : 0, y ? -m : 0, x + 1 < m ? 1 : 0, y + 1 < m ? m : 0};
        for (int k = 0; k < 4; k++)
            if (steps[k])
                unknowns[count++] = i + steps[k];
        add_square(&b->terms, weight_at(b, x, y, 0), count, unknowns,
                   (double[]){count - 1, -1, -1, -1, -1});
    }
}

typedef struct family {
    const char *name;
    void (*build)(builder *b, int n); /* with about n unknowns */
    int most;                         /* n of an ordinary case */
    int large;                        /* n for a million entries; 0 if CHOLMOD would take long */
} family;

static const family families[] = {
    {"1D grid", grid_1d, 30000, 340000},
    {"2D grid", grid_2d, 30000, 205000},
    {"3D grid", grid_3d, 12000, 0},
    {"slab", slab, 16000, 160000},
    {"tree", tree, 30000, 340000},
    {"star", star, 30000, 340000},
    {"hubs", hubs, 30000, 210000},
    {"grid with a hub", grid_with_hub, 20000, 150000},
    {"expander", expander, 2500, 0},
    {"components", components, 30000, 400000},
    {"2D truss", truss_2d, 15000, 75000},
    {"3D truss", truss_3d, 4000, 0},
    {"normal equations", normal_equations, 15000, 130000},
    {"second differences", second_differences, 30000, 205000},
    {"squared Laplacian", squared_laplacian, 15000, 80000},
};

static int draw_size(generator *random, const family *f)
{
    double draw = uniform(random, 0, 1);
    if (draw < 0.2)
        return (int)log_uniform(random, 1, 50);
    if (draw < 0.92)
        return (int)log_uniform(random, 50, f->most / 8.0);
    return (int)log_uniform(random, f->most / 8.0, f->most);
}

problem draw_family(generator *random, bool large, text *story)
{
    const family *f = &PICK(random, families);
    while (large && !f->large)
        f = &PICK(random, families);
    builder b = {.random = random};
    append(story, "%s", f->name);
    draw_weight_law(&b, story);
    f->build(&b, large ? f->large : draw_size(random, f));
    int n = b.null.n;
    if (n == 1) { /* A lone vertex would have a zero diagonal. */
        add_entry(&b.terms, 0, 0, 1);
        b.null.modes = 0;
    }
    problem p = {.a = assemble(n, &b.terms), .null = b.null, .unit = 1};
    p.load = allocate(n, sizeof *p.load);
    p.d = allocate(n, sizeof *p.d);
    for (int i = 0; i < n; i++)
        p.d[i] = 1;
    append(story, ", n %d, nnz %d", n, p.a.offsets[n]);
    return p;
}

void free_problem(problem *p)
{
    free_matrix(&p->a);
    free_null_space(&p->null);
    free(p->d);
    free(p->load);
}
