/* The ladder of plans, from made-up features and findings alone. */
#include "policy/ladder.h"
#include "support.h"

static const nc_options DEFAULTS;

/* A large Laplacian. */
static nc_situation laplacian(void)
{
    return (nc_situation){&DEFAULTS, .size = {1e6, 7e6},
                          .features = {.model.fields.count = 1, .balanced = 1}, .workers = 2,
                          .parts = 1};
}

static nc_situation plate(void)
{
    nc_situation situation = laplacian();
    situation.features.positive = 1;
    return situation;
}

static void assert_plan(nc_plan plan, const char *rule, nc_trial trial)
{
    assert_string_equal(plan.recipe.rule->name, rule);
    assert_int_equal(plan.trial, trial);
}

static void the_first_plan_follows_the_features(void **state)
{
    (void)state;
    nc_situation situation = plate();
    assert_plan(nc_first_plan(&situation), "exact", NC_COUNT);
    situation = laplacian();
    assert_plan(nc_first_plan(&situation), "sample", NC_NO_TRIAL);
    situation.features.balanced = 0;
    nc_plan plan = nc_first_plan(&situation);
    assert_plan(plan, "diagonal", NC_PROBE);
    assert_false(nc_pass_probe(&situation, false, &plan));
    assert_plan(plan, "sample", NC_NO_TRIAL);
    situation.size = (nc_size){100, 500};
    assert_plan(nc_first_plan(&situation), "exact", NC_COUNT);
}

static void each_named_method_is_its_own_last_plan(void **state)
{
    (void)state;
    static const char *const names[] = {"diagonal", "sample", "drop", "exact"};
    for (int k = 0; k < COUNT(names); k++) {
        nc_options options = {0};
        nc_situation situation = laplacian();
        situation.options = &options;
        assert_ok(nc_set_option(&options, "method", names[k]));
        nc_plan plan = nc_first_plan(&situation);
        nc_set_expectations(&situation, &plan);
        assert_plan(plan, names[k], NC_NO_TRIAL);
        assert_true(plan.patience == 0 && !nc_has_leaner_plan(&plan));
    }
}

/* Hold the plan's trials, with a probe that passes and a count that gives these figures. */
static nc_plan after_trials(const nc_situation *situation, nc_plan plan, double flops,
                            double excess_bytes)
{
    plan.exact_flops = plan.exact_flops == 0 || plan.trial == NC_COUNT ? flops : plan.exact_flops;
    if (plan.trial == NC_COUNT)
        nc_pass_count(situation, true, excess_bytes, &plan);
    nc_set_expectations(situation, &plan);
    return plan;
}

/* Whatever is found, a solve that is always too slow ends on a plan that is never given up. */
static void the_ladder_is_finite(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 500; seed++) {
        nc_situation situation = nc_uniform(seed, 0) < 0.5 ? laplacian() : plate();
        situation.features.balanced = nc_uniform(seed, 1);
        const double flops = pow(10, 8 + 10 * nc_uniform(seed, 2));
        const double excess_bytes = nc_uniform(seed, 3) < 0.5 ? 0 : 1e12;
        nc_plan plan = after_trials(&situation, nc_first_plan(&situation), flops, excess_bytes);
        while (plan.patience > 0) {
            plan = nc_stronger_plan(&situation, plan, plan.patience);
            plan = after_trials(&situation, plan, flops, excess_bytes);
            assert_in_range(plan.slow_plans, 1, 5);
        }
        assert_string_equal(plan.recipe.rule->name, excess_bytes > 0 ? "drop" : "exact");
        for (int steps = 1; nc_has_leaner_plan(&plan); steps++) {
            plan = nc_leaner_plan(&DEFAULTS, plan);
            assert_true(steps <= 2 && plan.patience == 0);
        }
        assert_string_equal(plan.recipe.rule->name, "diagonal");
    }
}

static void leaves_are_made_to_fit_the_room_for_swapping(void **state)
{
    (void)state;
    nc_situation situation = plate();
    nc_plan plan = nc_first_plan(&situation);
    assert_false(nc_refine_leaves(&situation, 4, 1e12, &plan));
    situation.swap_limit = 4e8;
    assert_false(nc_refine_leaves(&situation, 4, 1e8, &plan));
    assert_true(nc_refine_leaves(&situation, 6, 7e8, &plan));
    assert_int_equal(plan.splitting.leaves, 8 * 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_first_plan_follows_the_features),
        TEST(each_named_method_is_its_own_last_plan),
        TEST(the_ladder_is_finite),
        TEST(leaves_are_made_to_fit_the_room_for_swapping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
