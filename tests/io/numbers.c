/* The decimal converters against the C library. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "io/number.h"
#include "support.h"

enum { TRIALS = 100000, TEXT_BYTES = 1024 };

static double any_double(uint64_t k)
{
    const uint64_t bits = nc_mix(k);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return isfinite(value) ? value : 1;
}

static void check_parse(const char *number)
{
    char text[TEXT_BYTES + NC_READ_AHEAD] = "";
    snprintf(text, TEXT_BYTES, "%s", number);
    double value = 0;
    const double expected = strtod(text, NULL);
    assert_ptr_equal(nc_parse_real(text, &value), text + strlen(text));
    if (value != expected || !signbit(value) != !signbit(expected))
        fail_msg("%s gave %a, not %a", text, value, expected);
}

static void parses_like_strtod(void **state)
{
    (void)state;
    char text[TEXT_BYTES];
    for (uint64_t k = 0; k < TRIALS; k++) {
        snprintf(text, sizeof text, "%.*e", (int)(k % 26), any_double(k));
        check_parse(text);
        snprintf(text, sizeof text, "%.*f", (int)(k % 31), pow(10, 30 * nc_uniform(1, k) - 15));
        check_parse(text);
    }
}

/* A long double holds the midpoint of two doubles, and printf gives its digits exactly. */
static void rounds_ties_and_near_ties(void **state)
{
    (void)state;
    static const int digits[] = {16, 17, 18, 19, 20, 24, 40, 790};
    char text[TEXT_BYTES];
    for (uint64_t k = 0; k < TRIALS; k++) {
        const double value = any_double(k);
        const long double tie = ((long double)value + nextafter(value, 0)) / 2;
        snprintf(text, sizeof text, "%.*Le", digits[k % LENGTH(digits)], tie);
        check_parse(text);
        strchr(text, 'e')[-1] = '1';
        check_parse(text);
    }
}

static void parses_the_ends_of_the_range(void **state)
{
    (void)state;
    static const char *const edges[] = {"-0",
                                        "+.5",
                                        "5.",
                                        "1e309",
                                        "1e-400",
                                        "2.4703282292062328e-324",
                                        "0e99999999999999999999",
                                        "1e-99999999999999999999",
                                        "1.7976931348623158e308",
                                        "9007199254740993",
                                        "18446744073709551616",
                                        "0.000000000000000000000000"};
    static const char faults[][16] = {"", "-", ".", "e5", "1e", "1e+", "nan", "--1"};
    double value = 0;
    for (size_t k = 0; k < LENGTH(edges); k++)
        check_parse(edges[k]);
    for (size_t k = 0; k < LENGTH(faults); k++)
        assert_null(nc_parse_real(faults[k], &value));
}

static void check_print(double value, const char *expected)
{
    char text[NC_NUMBER_BYTES] = "";
    nc_print_real(text, value);
    const double back = strtod(text, NULL);
    assert_same_bits(&back, &value, 1);
    if (expected)
        assert_string_equal(text, expected);
}

static void prints_what_reads_back(void **state)
{
    (void)state;
    for (uint64_t k = 0; k < TRIALS; k++) {
        check_print(any_double(k), NULL);
        check_print(pow(10, 30 * nc_uniform(2, k) - 10), NULL);
    }
    for (int e = -1074; e <= 1023; e++) {
        check_print(ldexp(1, e), NULL);
        check_print(nextafter(ldexp(1, e), 0), NULL);
    }
    check_print(DBL_MAX, "1.7976931348623157e+308");
    check_print(-0.0, "-0");
    check_print(0.1, "0.1");
    check_print(-12.75, "-12.75");
    check_print(1e-8, "1e-8");
    check_print(1e22, "1e+22");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parses_like_strtod), cmocka_unit_test(rounds_ties_and_near_ties),
        cmocka_unit_test(parses_the_ends_of_the_range), cmocka_unit_test(prints_what_reads_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
