/* The option table, its setters and their messages, and calls made out of order. */
#include "support.h"

static void assert_takes_each_choice(nestchol_solver *solver, const nestchol_option *option)
{
    for (const char *word = option->choices; *word; word += *word == '|') {
        char choice[32] = "";
        word += strlen(strncat(choice, word, strcspn(word, "|")));
        assert_ok(nestchol_set(solver, option->name, choice));
    }
    assert_refused(nestchol_set(solver, option->name, "other"), option->choices);
    assert_refused(nestchol_set_number(solver, option->name, 1), option->choices);
}

static void assert_keeps_its_range(nestchol_solver *solver, const nestchol_option *option)
{
    assert_ok(nestchol_set_number(solver, option->name, option->least));
    assert_ok(nestchol_set_number(solver, option->name, option->most));
    assert_refused(nestchol_set_number(solver, option->name, option->least - 1), option->name);
    assert_refused(nestchol_set_number(solver, option->name, 2 * option->most), option->name);
    assert_refused(nestchol_set_number(solver, option->name, NAN), "nan");
    assert_int_equal(nestchol_set_number(solver, option->name, option->least + 0.5),
                     option->kind == NESTCHOL_OPTION_REAL ? NESTCHOL_OK : NESTCHOL_BAD_INPUT);
}

static void each_option_takes_what_its_row_says(void **state)
{
    (void)state;
    nestchol_solver *solver = solver_with("method=auto");
    int count = 0;
    for (const nestchol_option *option; (option = nestchol_option_at(count)); count++) {
        assert_true(strlen(option->help) > 0);
        if (option->kind == NESTCHOL_OPTION_CHOICE)
            assert_takes_each_choice(solver, option);
        else
            assert_keeps_its_range(solver, option);
        assert_ok(nestchol_set(solver, option->name, option->fallback));
    }
    assert_at_most(19, count);
    assert_null(nestchol_option_at(-1));
    assert_ok(analyse(solver, poisson(5)));
    nestchol_destroy(solver);
}

static void messages_name_the_bad_text(void **state)
{
    (void)state;
    nestchol_solver *solver = solver_with("drop_tol=0.5 max_iterations=1e3");
    assert_refused(nestchol_set(solver, "tolerance", "1"), "\"tolerance\"");
    assert_refused(nestchol_set(solver, "to", "1"), "\"to\"");
    assert_refused(nestchol_set(solver, NULL, "1"), "no option");
    assert_refused(nestchol_set(solver, "tol", NULL), "must be a number");
    assert_refused(nestchol_set(solver, "tol", "0,5"), "\"0,5\"");
    assert_refused(nestchol_set(solver, "tol", "auto"), "\"auto\"");
    assert_refused(nestchol_set(solver, "leaves", "2.5"), "an integer");
    assert_refused(nestchol_set(solver, "method", "dro"), "\"dro\"");
    nestchol_destroy(solver);
}

static void a_refused_value_leaves_the_old_one(void **state)
{
    (void)state;
    nestchol_solver *solver = solver_with("leaves=3");
    assert_refused(nestchol_set(solver, "leaves", "0"), "not 0");
    assert_ok(analyse(solver, poisson(10)));
    assert_int_equal(finish(solver).leaves, 3);
}

static double *answer_under(const char *options)
{
    const matrix a = grid(25, 1, 1);
    double *x = NEW(double, a.n);
    nestchol_solver *solver = solver_with("%s", options);
    assert_ok(solve_system(solver, a, constant(a.n, 1), x));
    nestchol_destroy(solver);
    return x;
}

static void the_preset_is_the_published_configuration(void **state)
{
    (void)state;
    assert_same_bits(25 * 25, answer_under("preset=thesis workers=1"),
                     answer_under("method=drop kappa=5 drop-tol=1e-2 ordering=amd dissection=top "
                                  "split=1.25 stop=energy workers=1"));
}

static void what_is_set_wins_over_the_preset(void **state)
{
    nestchol_solver *solver = factored(poisson(10), "%s", (char *)*state);
    assert_string_equal(nestchol_get_report(solver)->method, "exact");
    nestchol_destroy(solver);
}

static void the_seed_changes_the_samples(void **state)
{
    (void)state;
    const double *first = answer_under("method=sample seed=1");
    assert_same_bits(25 * 25, answer_under("method=sample seed=1"), first);
    assert_true(error_of(25 * 25, answer_under("method=sample seed=2"), first) > 0);
}

static void calls_out_of_order_say_what_is_missing(void **state)
{
    (void)state;
    const matrix a = identity(1);
    double v = 1;
    nestchol_solver *solver = solver_with("method=auto");
    assert_refused(nestchol_factor(solver), "nestchol_analyse");
    assert_refused(update(solver, a, NESTCHOL_REFACTOR), "nestchol_analyse");
    assert_ok(analyse(solver, a));
    assert_refused(nestchol_solve(solver, 1, &v, NULL, 0, &v), "nestchol_factor");
    assert_refused(nestchol_apply(solver, 1, &v, &v), "nestchol_factor");
    assert_ok(nestchol_factor(solver));
    assert_ok(nestchol_solve(solver, 0, NULL, NULL, 0, NULL));
    assert_refused(nestchol_solve(solver, -1, &v, NULL, 0, &v), "-1");
    assert_refused(nestchol_solve(solver, 1, NULL, NULL, 0, &v), "NULL");
    assert_refused(nestchol_apply(solver, 1, &v, NULL), "NULL");
    assert_refused(nestchol_solve(solver, 1, &v, NULL, NAN, &v), "tol");
    assert_int_equal(nestchol_get_report(solver)->status, NESTCHOL_BAD_INPUT);
    assert_refused(update(solver, a, (nestchol_reuse)3), "reuse is 3");
    assert_refused(nestchol_report_json(solver, 0, NULL), "NULL");
    assert_refused(nestchol_describe(solver, NULL, NULL), "NULL");
    nestchol_destroy(solver);
}

static void a_null_solver_is_refused(void **state)
{
    (void)state;
    const char *json;
    const nestchol_status statuses[] = {nestchol_create(NULL),
                                        nestchol_set(NULL, "tol", "1"),
                                        nestchol_set_number(NULL, "tol", 1),
                                        nestchol_set_monitor(NULL, NULL, NULL),
                                        nestchol_set_partition(NULL, 0, NULL),
                                        nestchol_set_near_null_space(NULL, 0, 0, NULL),
                                        nestchol_set_coordinates(NULL, 0, 0, NULL),
                                        nestchol_analyse(NULL, NULL),
                                        nestchol_factor(NULL),
                                        nestchol_update(NULL, NULL, NESTCHOL_REFACTOR),
                                        nestchol_solve(NULL, 0, NULL, NULL, 0, NULL),
                                        nestchol_apply(NULL, 0, NULL, NULL),
                                        nestchol_report_json(NULL, 0, &json),
                                        nestchol_describe(NULL, NULL, &json),
                                        nestchol_write_trace(NULL, "")};
    for (int k = 0; k < COUNT(statuses); k++)
        assert_refused(statuses[k], "NULL");
    assert_null(nestchol_get_report(NULL));
    nestchol_cancel(NULL);
    nestchol_destroy(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_option_takes_what_its_row_says),
        TEST(messages_name_the_bad_text),
        TEST(a_refused_value_leaves_the_old_one),
        TEST(the_preset_is_the_published_configuration),
        TEST_WITH(what_is_set_wins_over_the_preset, "method=exact preset=thesis"),
        TEST_WITH(what_is_set_wins_over_the_preset, "preset=thesis method=exact"),
        TEST(the_seed_changes_the_samples),
        TEST(calls_out_of_order_say_what_is_missing),
        TEST(a_null_solver_is_refused),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
