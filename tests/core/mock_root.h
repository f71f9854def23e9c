/* A folder that stands in for / with files such as proc/meminfo. */
#ifndef NC_TESTS_CORE_MOCK_ROOT_H
#define NC_TESTS_CORE_MOCK_ROOT_H

/* A test's set-up and tear-down. In between, *state is the folder's name. */
int make_root(void **state);
int remove_root(void **state);
#define TEST_IN_ROOT(f) cmocka_unit_test_setup_teardown(f, make_root, remove_root)

/* Write root/path, and make the folders that lead to it. */
void mock_file(const char *root, const char *path, const char *text);

#endif
