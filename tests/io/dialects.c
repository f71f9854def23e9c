/* Small files as people write them: each gives the right values, or its true cause. */
#include "support.h"

#define BOEING "title\n 4 1 1 2 0\nRSA 2 2 3 0\n"
#define BOEING_WITH_SIDES "title\n 4 1 1 1 1\nRSA 2 2 3 0\n(3I1) (3I1) (3F4.1) (2F4.1)\n"

/* Each is ((2, -1), (-1, 2.5)). */
static const char *const spellings[] = {
    SYMMETRIC "2 2 3\n1 1 2\n2 1 -1\n2 2 2.5\n",
    SYMMETRIC "2 2 3\n2 2 2.5\n1 2 -1\n1 1 2",
    SYMMETRIC "2 2 4\n2 2 2.5\n1 2 -1\n2 1 0\n1 1 2",
    GENERAL "2 2 6\n2 2 2\n1 2 -1\n2 1 -1\n1 1 2\n2 2 .5\n1 1 0\n",
    GENERAL "2 2 4\n1.0e0 1. 0.2D+01\n+1 2 -1 % note\n% note\n\n2\t1\t-1\n2 2 25d-1\n\n",
    "\xef\xbb\xbf\r\n %MatrixMarket MATRIX Array Double Symmetric\r\n\r\n 2 "
    "2\r\n2\r\n-1\r\n2.5\r\n",
    ARRAY "2 2\n2\n-1\n-1\n2.5\n",
    BOEING "(3I1) (3I1) (2E8.1)\n134\n122\n 2.0E 00-1.0+000\n 0.25D+1\n",
    BOEING "(3I5) (3(I5)) (1P,3F20.2)\r\n1 3 4\r\n1 2 2\r\n20.0 -10.0 2.5E0\r\n",
};

static const struct {
    const char *text, *cause;
} bad_matrices[] = {
    {"", "the file is empty"},
    {"1 1 2\n", "starts with a banner"},
    {"\xff\xfe%", "UTF-16"},
    {"%%MatrixMarket matrix array real general\r1 1\r1\r", "lone CR"},
    {"%%MatrixMarket matrix coordinate real symetric\n", "line 1: the banner has 'symetric'"},
    {"%%MatrixMarket matrix coordinate complex general\n", "complex"},
    {"%%MatrixMarket matrix coordinate pattern general\n", "pattern-only"},
    {GENERAL "% only a comment\n", "ends before its line of sizes"},
    {GENERAL "2 3 0\n", "rectangular (2 x 3)"},
    {GENERAL "2 2\n", "line 2: the number of entries is missing"},
    {GENERAL "-2 2 1\n", "line 2: the number of rows is '-2'"},
    {GENERAL "9 9 3000000000\n1 1 1\n", "ends after 1 of the 3000000000 entries"},
    {GENERAL "2000000000 2000000000 1\n1 1 1\n", "2000000000 rows for only 1 entries"},
    {GENERAL "2 2 1\n1 1 1\n\n2 2 1\n", "line 5: there are more entries than the 1"},
    {GENERAL "2 2 1\n0 1 1\n", "line 3: the row index 0 is out of range"},
    {GENERAL "2 2 1\n1 18446744073709551617 1\n", "too large"},
    {GENERAL "2 2 1\n1 1\n", "line 3: a value is missing"},
    {GENERAL "2 2 1\n1 1 2,5\n", "line 3: '2,5' has a comma"},
    {GENERAL "2 2 1\n1 1 -NaN\n", "line 3: '-NaN' is not finite"},
    {GENERAL "2 2 1\n1 1 1e999\n", "too large for double precision"},
    {GENERAL "2 2 1\n1 1 1 \033[0m\n", "line 3: '\\x1b[0m' follows the value"},
    {SYMMETRIC "2 2 2\n1 2 -1\n2 1 -1\n", "both (2, 1) and (1, 2) are given"},
    {BOEING, "ends within its header"},
    {"t\n1 1 1 1\nRSE 2 2 3 0\n", "elemental"},
    {BOEING "(3I1) (3I1)\n", "line 4: a Fortran format"},
    {BOEING "(3I1) (3I1) (3A8)\n", "line 4: the Fortran format '(3a8)'"},
    {BOEING "(3I1) (3I1) (3F3.0)\n134\n", "ends after 0 of the 3 row indices"},
    {BOEING "(3I1) (3I1) (3F3.0)\n133\n122\n1 1 1\n", "line 5: 3 is out of range"},
    {BOEING "(3I1) (3I1) (3F3.0)\n134\n132\n1 1 1\n", "line 6: 3 is out of range"},
    {BOEING "(3I1) (3I1) (3F3.1)\n134\n122\n1 1 1\n", "line 7: '1' is ambiguous"},
};

/* Each is the columns (1, 2.5) and (0, -4). */
static const char *const vector_spellings[] = {
    ARRAY "2 2\n1\n2.5\n0\n-4\n",
    GENERAL "2 2 4\n2 2 -3\n1 1 1\n2 1 2.5\n2 2 -1\n",
    "1 0\n2.5 -4",
    "# note\nb1,b2\r\n1,0\r\n\r\n2.5, -4\r\n",
    "1;0;\n2.5;-4;\n",
    "1.000,0\n2.500,-4\n",
    "1 , 0 # 1;2\n2.5 ,-4,\n",
    BOEING_WITH_SIDES "F 2 0\n134\n122\n 1.0 1.0 1.0\n 1.0 2.5\n 0.0-4.0\n",
    BOEING_WITH_SIDES "MNN 2 3\n134\n122\n 1.0 1.0 1.0\n134\n122\n 1.0 2.5\n-4.0\n",
};

static void reads_each_spelling_of_a_matrix(void **state)
{
    (void)state;
    const nestchol_matrix expected = {2, (int64_t[]){0, 2, 4}, (int32_t[]){0, 1, 0, 1},
                                      (double[]){2, -1, -1, 2.5}, .offset_bits = 64};
    for (size_t k = 0; k < LENGTH(spellings); k++) {
        nestchol_file *file = must_read(nestchol_read_matrix, file_of(spellings[k]));
        assert_same_matrix(&file->matrix, &expected);
        assert_int_equal(file->vectors.count, 0);
        nestchol_free_file(file);
    }
}

static void mirrors_a_skew_matrix_with_its_sign(void **state)
{
    (void)state;
    const nestchol_matrix expected = {2, (int64_t[]){0, 1, 2}, (int32_t[]){1, 0}, (double[]){-3, 3},
                                      .offset_bits = 64};
    nestchol_file *file = must_read(
        nestchol_read_matrix, file_of("%%MatrixMarket matrix array real skew-symmetric\n2 2\n3\n"));
    assert_same_matrix(&file->matrix, &expected);
    nestchol_free_file(file);
}

static void refuses_bad_matrices(void **state)
{
    (void)state;
    for (size_t k = 0; k < LENGTH(bad_matrices); k++)
        must_refuse(nestchol_read_matrix, file_of(bad_matrices[k].text), NESTCHOL_BAD_INPUT,
                    bad_matrices[k].cause);
    must_refuse(nestchol_read_matrix, file_of(GENERAL "3000000000 3000000000 1\n"),
                NESTCHOL_TOO_LARGE, "past the limit of 2146435072");
    must_refuse(nestchol_read_matrix, "absent", NESTCHOL_BAD_INPUT, "absent: No such file");
    must_refuse(nestchol_read_matrix, ".", NESTCHOL_BAD_INPUT, "a folder");
    must_refuse(nestchol_read_matrix, NULL, NESTCHOL_BAD_INPUT, "path is NULL");
}

static void reads_each_spelling_of_vectors(void **state)
{
    (void)state;
    for (size_t k = 0; k < LENGTH(vector_spellings); k++) {
        nestchol_file *file = must_read(nestchol_read_vectors, file_of(vector_spellings[k]));
        assert_int_equal(file->vectors.n, 2);
        assert_int_equal(file->vectors.count, 2);
        assert_same_bits(file->vectors.values, (double[]){1, 2.5, 0, -4}, 4);
        nestchol_free_file(file);
    }
}

static void refuses_bad_vectors(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"# v1.0\n1,5\n2,25\n", "line 2: '1,5' has a comma"},
        {"-1.854,403;0,02\n2.001,5;0,03\n", "line 1: '-1.854,403;0,02' has a comma"},
        {"1.854,403\t0,02\n", "line 1: '1.854,403' has a comma"},
        {"1.854,403\n0,02\n", "line 1: '1.854,403' has a comma"},
        {"1,854.403\n2,001.5\n", "line 1: '1,854.403' has a comma"},
        {"1,854.403;2,001.5\n", "line 1: '1,854.403;2,001.5' has a comma"},
        {"1.5;2\n1,5\n", "line 2: '1,5' has a comma"},
        {"1,5 2,5\n1.000,5 2,5\n", "line 1: '1,5' has a comma"},
        {"1 854.4;2 001.5\n", "line 1: '1 854.4;2' may be one number or two"},
        {"1 854.4\n2 001.5\n", "line 2: '2 001.5' may be one number or two"},
        {"1,854.4,2,001.5\n", "line 1: '2,001.5' may be one number or two"},
        {"1'854.4\n", "has a thousands separator"},
        {"1.854.403\n", "has a thousands separator"},
        {"b\n#DIV/0!\n2\n", "line 2: '#DIV/0!' is not a number"},
        {"1\n#N/A\n2\n", "line 2: '#N/A' is not a number"},
        {"n/a\n2\n", "line 1: 'n/a' is not a number"},
        {"1 2\n3\n", "line 2: the count of numbers is 1"},
        {"inf\n1\n", "line 1: 'inf' is not finite"},
        {"title\n", "no numbers"},
        {GENERAL "1 1 2\n1 1 1e308\n1 1 1e308\n", "overflow"},
        {GENERAL "100000 100000 0\n", "matrix, not vectors"},
        {BOEING "(3I1) (3I1) (3F3.0)\n134\n122\n1 1 1\n", "holds no vectors"},
    };
    for (size_t k = 0; k < LENGTH(cases); k++)
        must_refuse(nestchol_read_vectors, file_of(cases[k][0]), NESTCHOL_BAD_INPUT, cases[k][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_each_spelling_of_a_matrix),
                                       cmocka_unit_test(mirrors_a_skew_matrix_with_its_sign),
                                       cmocka_unit_test(refuses_bad_matrices),
                                       cmocka_unit_test(reads_each_spelling_of_vectors),
                                       cmocka_unit_test(refuses_bad_vectors)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
