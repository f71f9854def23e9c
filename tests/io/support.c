#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = P_tmpdir "/nestchol-XXXXXX";

int enter_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file;
    (void)kind;
    (void)place;
    return remove(path);
}

int leave_folder(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *file_of(const char *text)
{
    FILE *stream = fopen("input", "w");
    assert_non_null(stream);
    fputs(text, stream);
    assert_int_equal(fclose(stream), 0);
    return "input";
}

nestchol_file *must_read(reader read, const char *path)
{
    nestchol_file *file = NULL;
    if (read(NULL, path, &file) != NESTCHOL_OK)
        fail_msg("%s", nestchol_message());
    return file;
}

void must_refuse(reader read, const char *path, nestchol_status status, const char *cause)
{
    nestchol_file *file = NULL;
    if (read(NULL, path, &file) != status || !strstr(nestchol_message(), cause))
        fail_msg("expected \"%s\", got \"%s\"", cause, file ? "a file" : nestchol_message());
    assert_null(file);
}

void assert_same_bits(const double *found, const double *expected, int64_t count)
{
    assert_memory_equal(found, expected, (size_t)count * sizeof *found);
}

void assert_same_matrix(const nestchol_matrix *found, const nestchol_matrix *expected)
{
    const int64_t n = expected->n, entries = ((const int64_t *)expected->offsets)[n];
    assert_int_equal(found->n, n);
    assert_int_equal(found->offset_bits, 64);
    assert_memory_equal(found->offsets, expected->offsets, (size_t)(n + 1) * sizeof(int64_t));
    assert_memory_equal(found->indices, expected->indices, (size_t)entries * sizeof(int32_t));
    assert_same_bits(found->values, expected->values, entries);
}
