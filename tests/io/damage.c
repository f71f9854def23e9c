/* Small compressed files with each bit flipped, and cut at each length. */
#include <archive.h>
#include <archive_entry.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support.h"

/* Nothing in these two forms shows that a digit or a row is wrong, and nothing needs their end. */
#define COLUMN "1.25\n-3.5\n1.25\n7\n"
#define BOEING "title\n 4 1 1 2 0\nRSA 1 1 1 0\n(2I1) (1I1) (1F5.2)\n12\n1\n 1.25\n"

static const double values[] = {1.25, -3.5, 1.25, 7, 1.25, -3.5, 1.25, 7};

typedef struct packed {
    size_t size;
    char bytes[1 << 15];
} packed;

static void add_member(struct archive *writer, const char *name, const void *data, size_t size)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    assert_int_equal(archive_write_header(writer, entry), ARCHIVE_OK);
    assert_int_equal(archive_write_data(writer, data, size), size);
    archive_entry_free(entry);
}

/* An archive gets a member after this one. libarchive's zstd has no checksum, so it is not used. */
static packed pack(const char *format, const char *filter, const void *data, size_t size)
{
    packed file = {0};
    struct archive *writer = archive_write_new();
    assert_int_equal(archive_write_set_format_by_name(writer, format), ARCHIVE_OK);
    if (filter)
        assert_int_equal(archive_write_add_filter_by_name(writer, filter), ARCHIVE_OK);
    if (filter && strcmp(filter, "gzip") != 0)
        archive_write_set_options(writer, "xz:compression-level=0,bzip2:compression-level=1,"
                                          "lz4:block-size=4");
    archive_write_set_bytes_in_last_block(writer, 1);
    archive_write_open_memory(writer, file.bytes, sizeof file.bytes, &file.size);
    add_member(writer, "data", data, size);
    if (strcmp(format, "raw") != 0)
        add_member(writer, "README", "notes\n", strlen("notes\n"));
    assert_int_equal(archive_write_free(writer), ARCHIVE_OK);
    return file;
}

/* COLUMN, alone or in an archive. */
static packed column_in(const char *format, const char *filter)
{
    static const char zstd[] = "\x28\xb5\x2f\xfd\x04\x58\x89\x00\x00" COLUMN "\xde\x59\x8f\x3c";
    if (!filter || strcmp(filter, "zstd") != 0)
        return pack(format, filter, COLUMN, strlen(COLUMN));
    packed file = {.size = sizeof zstd - 1};
    memcpy(file.bytes, zstd, file.size);
    return file;
}

static packed twice(packed file)
{
    memcpy(file.bytes + file.size, file.bytes, file.size);
    file.size *= 2;
    return file;
}

/* Whether the first `size` bytes are read. If so, they must give `count` of the values. */
static bool is_read(reader read, const packed *file, size_t size, int64_t count)
{
    char path[32];
    const int descriptor = memfd_create("packed", 0);
    assert_int_equal(write(descriptor, file->bytes, size), size);
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    nestchol_file *found = NULL;
    const nestchol_status status = read(NULL, path, &found);
    close(descriptor);
    assert_null(strchr(nestchol_message(), '\n'));
    if (status != NESTCHOL_OK)
        return false;
    const bool matrix = read == nestchol_read_matrix;
    assert_int_equal(matrix ? found->matrix.n : found->vectors.n, count);
    assert_same_bits(matrix ? found->matrix.values : found->vectors.values, values, count);
    nestchol_free_file(found);
    return true;
}

/* Some bits, such as those of a date, mean nothing. All others must bring a refusal. */
static void flip_each_bit(reader read, packed file, int64_t count)
{
    assert_true(is_read(read, &file, file.size, count));
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        unsigned char *byte = (unsigned char *)&file.bytes[bit / 8];
        *byte ^= 1U << bit % 8;
        is_read(read, &file, file.size, count);
        *byte ^= 1U << bit % 8;
    }
}

static const char *const filters[] = {"gzip", "bzip2", "xz", "lz4", "zstd"};
enum { WRITABLE = LENGTH(filters) - 1 };

static void no_flipped_bit_changes_what_is_read(void **state)
{
    (void)state;
    for (size_t k = 0; k < LENGTH(filters); k++)
        flip_each_bit(nestchol_read_vectors, twice(column_in("raw", filters[k])), 8);
    for (size_t k = 0; k < WRITABLE; k++)
        flip_each_bit(nestchol_read_vectors, column_in("ustar", filters[k]), 4);
    flip_each_bit(nestchol_read_vectors, column_in("zip", NULL), 4);
    flip_each_bit(nestchol_read_matrix, pack("raw", "gzip", BOEING, strlen(BOEING)), 1);
    flip_each_bit(nestchol_read_matrix, pack("zip", NULL, BOEING, strlen(BOEING)), 1);
}

/* Between two members, a cut leaves a whole file. */
static void a_cut_file_is_refused(void **state)
{
    (void)state;
    for (size_t k = 0; k < LENGTH(filters); k++) {
        const packed file = twice(column_in("raw", filters[k]));
        for (size_t size = 0; size < file.size; size++)
            assert_int_equal(is_read(nestchol_read_vectors, &file, size, 4), 2 * size == file.size);
    }
    for (size_t k = 0; k < WRITABLE; k++) {
        const packed file = column_in("ustar", filters[k]);
        for (size_t size = 0; size < file.size; size++)
            assert_false(is_read(nestchol_read_vectors, &file, size, 4));
    }
}

/* The reader has all that it wants long before the checksum. */
static void a_checksum_far_past_the_data_is_verified(void **state)
{
    (void)state;
    static char text[6 << 20] = BOEING;
    memset(text + strlen(BOEING), '\n', sizeof text - strlen(BOEING));
    static const char *const formats[] = {"raw", "ustar"};
    for (size_t k = 0; k < LENGTH(formats); k++) {
        packed file = pack(formats[k], "gzip", text, sizeof text);
        assert_true(is_read(nestchol_read_matrix, &file, file.size, 1));
        file.bytes[file.size - 8] ^= 1;
        assert_false(is_read(nestchol_read_matrix, &file, file.size, 1));
        assert_non_null(strstr(nestchol_message(), "damaged"));
    }
    packed file = pack("zip", NULL, text, sizeof text);
    assert_true(is_read(nestchol_read_matrix, &file, file.size, 1));
    for (char *p = file.bytes; p < file.bytes + file.size; p++) /* both copies of a checksum */
        if (memcmp(p, "PK\7\10", 4) == 0 || memcmp(p, "PK\1\2", 4) == 0)
            p[p[2] == 7 ? 4 : 16] ^= 1;
    assert_false(is_read(nestchol_read_matrix, &file, file.size, 1));
}

static void damage_is_named_before_the_bad_line_that_it_made(void **state)
{
    (void)state;
    static char text[6 << 20] = GENERAL "1 1 1\n1 1 x\n";
    memset(text + strlen(text), '\n', sizeof text - strlen(text));
    packed file = pack("raw", "gzip", text, sizeof text);
    assert_false(is_read(nestchol_read_matrix, &file, file.size, 1));
    assert_non_null(strstr(nestchol_message(), "line 3"));
    file.bytes[file.size - 8] ^= 1;
    assert_false(is_read(nestchol_read_matrix, &file, file.size, 1));
    assert_non_null(strstr(nestchol_message(), "damaged"));
}

static void padding_and_repeated_compression_are_read(void **state)
{
    (void)state;
    for (size_t k = 0; k < 3; k++) {
        const packed file = column_in("raw", filters[k]);
        assert_true(is_read(nestchol_read_vectors, &file, file.size + 512, 4));
        for (size_t outer = 0; outer < WRITABLE; outer++) {
            const packed again = pack("raw", filters[outer], file.bytes, file.size);
            assert_true(is_read(nestchol_read_vectors, &again, again.size, 4));
        }
    }
    const packed file = column_in("raw", "compress");
    assert_true(is_read(nestchol_read_vectors, &file, file.size, 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_flipped_bit_changes_what_is_read),
        cmocka_unit_test(a_cut_file_is_refused),
        cmocka_unit_test(a_checksum_far_past_the_data_is_verified),
        cmocka_unit_test(damage_is_named_before_the_bad_line_that_it_made),
        cmocka_unit_test(padding_and_repeated_compression_are_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
