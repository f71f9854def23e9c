/* Files are replaced only when whole, and what is not a plain file stays what it is. */
#include "io/output.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

static nestchol_status write_text(FILE *stream, void *text)
{
    fputs(text, stream);
    return NESTCHOL_OK;
}

static nestchol_status give_up(FILE *stream, void *text)
{
    fputs(text, stream);
    return NESTCHOL_CANCELLED;
}

static void assert_gives(int descriptor, const char *expected)
{
    char text[16] = "";
    assert_int_equal(read(descriptor, text, sizeof text - 1), strlen(expected));
    assert_string_equal(text, expected);
    close(descriptor);
}

static void a_failed_write_leaves_the_old_file(void **state)
{
    (void)state;
    const char *path = file_of("old");
    glob_t found;
    assert_int_equal(nc_write_whole(path, give_up, "new"), NESTCHOL_CANCELLED);
    assert_gives(open(path, O_RDONLY), "old");
    assert_int_equal(glob(".nestchol-*", 0, NULL, &found), GLOB_NOMATCH);
    assert_int_equal(nc_write_whole("absent/x", write_text, "new"), NESTCHOL_WRITE_FAILED);
    assert_string_equal(nestchol_message(), "cannot write absent/x: No such file or directory");
}

static void links_and_permissions_stay(void **state)
{
    (void)state;
    struct stat file;
    assert_int_equal(mkdir("folder", 0700) | symlink("target", "folder/link"), 0);
    assert_int_equal(nc_write_whole("folder/link", write_text, "one"), NESTCHOL_OK);
    assert_int_equal(chmod("folder/target", 0640), 0);
    assert_int_equal(nc_write_whole("folder/link", write_text, "two"), NESTCHOL_OK);
    assert_gives(open("folder/target", O_RDONLY), "two");
    assert_int_equal(stat("folder/target", &file), 0);
    assert_int_equal(file.st_mode & ACCESSPERMS, 0640);
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_int_equal(nc_write_whole("loop", write_text, ""), NESTCHOL_WRITE_FAILED);
}

static void a_fifo_is_written_in_place(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("fifo", 0600), 0);
    const int descriptor = open("fifo", O_RDONLY | O_NONBLOCK);
    assert_int_equal(nc_write_whole("fifo", write_text, "through"), NESTCHOL_OK);
    assert_gives(descriptor, "through");
}

static void what_could_not_be_read_back_is_not_written(void **state)
{
    (void)state;
    const nestchol_matrix a = {1, (int32_t[]){0, 1}, (int32_t[]){0}, (double[]){1}, .base = 0};
    const nestchol_vectors one = {1, 1, (double[]){1}}, two = {2, 1, (double[]){1, NAN}};
    assert_int_equal(nestchol_write_file("x", 0, NULL, &two), NESTCHOL_BAD_INPUT);
    assert_string_equal(nestchol_message(), "entry 1 of vector 0 is nan");
    assert_int_equal(nestchol_write_file("x", NESTCHOL_MATRIX_MARKET, &a, &one),
                     NESTCHOL_BAD_INPUT);
    assert_int_equal(nestchol_write_file("x", NESTCHOL_PETSC_BINARY, &a, &two), NESTCHOL_BAD_INPUT);
    assert_int_equal(nestchol_write_file("x", 7, &a, NULL), NESTCHOL_BAD_INPUT);
    assert_int_equal(nestchol_write_file("x", 0, NULL, NULL), NESTCHOL_BAD_INPUT);
    assert_int_equal(access("x", F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_write_leaves_the_old_file),
        cmocka_unit_test(links_and_permissions_stay), cmocka_unit_test(a_fifo_is_written_in_place),
        cmocka_unit_test(what_could_not_be_read_back_is_not_written)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
