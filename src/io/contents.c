#include "io/contents.h"

#include <string.h>

#include "io/formats.h"
#include "io/words.h"

#define CONVERT "make a plain one with 'nestchol convert'"

/* What a member's name says of it. The SuiteSparse collection packs NAME/NAME.mtx with
 * NAME/NAME_b.mtx, and with other data such as NAME/NAME_x.mtx. */
typedef enum role { MATRIX, RIGHT_HAND_SIDE, UNKNOWN, OTHER_DATA } role;

static role role_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    const size_t stem = dot ? (size_t)(dot - name) : strlen(name);
    const char *outer = slash ? memrchr(path, '/', (size_t)(slash - path)) : NULL;
    const char *folder = outer ? outer + 1 : path;
    const size_t folder_length = slash ? (size_t)(slash - folder) : 0;
    const bool named_for_folder = slash && strncmp(name, folder, folder_length) == 0;
    if (name[0] == '.' || nc_starts_with(name, "readme"))
        return OTHER_DATA;
    if (named_for_folder && stem == folder_length)
        return MATRIX;
    if (named_for_folder && name[folder_length] == '_' && stem != folder_length + strlen("_b"))
        return OTHER_DATA;
    if (stem > 0 && name[stem - 1] == 'b' && (stem == 1 || name[stem - 2] == '_'))
        return RIGHT_HAND_SIDE;
    return named_for_folder && name[folder_length] == '_' ? OTHER_DATA : UNKNOWN;
}

/* The window ends in zeros, so its first bytes can be compared however short the file is. */
static const nc_format *recognise(nc_input *in, bool matrix_wanted)
{
    static const nc_format *const formats[] = {&nc_petsc_binary, &nc_matrix_market,
                                               &nc_harwell_boeing};
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (memcmp(in->at, byte_order_mark, strlen(byte_order_mark)) == 0)
        in->at += strlen(byte_order_mark);
    for (size_t k = 0; k < sizeof formats / sizeof(const nc_format *); k++)
        if (formats[k]->recognise(in))
            return formats[k];
    return !matrix_wanted && nc_columns.recognise(in) ? &nc_columns : NULL;
}

static const char *why_unrecognised(const nc_input *in)
{
    if (in->at == in->end)
        return "the file is empty";
    if (memcmp(in->at, "\xff\xfe", 2) == 0 || memcmp(in->at, "\xfe\xff", 2) == 0)
        return "the text is in UTF-16: save it as UTF-8 or ASCII";
    if (nc_starts_with(in->at, "matlab") || nc_starts_with(in->at, "\x89hdf"))
        return "MATLAB and HDF5 files are not read: save it as Matrix Market";
    if (nc_columns.recognise(in))
        return "line 1: the format is not recognised; a Matrix Market file starts with a banner "
               "such as '%%MatrixMarket matrix coordinate real general'";
    return "the format is not Matrix Market, Harwell-Boeing or PETSc binary";
}

static bool has_old_line_ends(const nc_input *in)
{
    const size_t size = (size_t)(in->end - in->at);
    return nc_columns.recognise(in) && !memchr(in->at, '\n', size) && size > 0 &&
           memchr(in->at, '\r', size - 1);
}

static nestchol_status read_one(nc_input *in, bool matrix_wanted, nc_contents *contents)
{
    if (has_old_line_ends(in))
        return NC_BAD_LINE(1, "%s", "lines end in a lone CR: save the file with LF or CRLF");
    const nc_format *format = recognise(in, matrix_wanted);
    if (!format)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "%s", why_unrecognised(in));
    if (in->reducer && format == &nc_harwell_boeing)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "ranks cannot share a Harwell-Boeing file: " CONVERT);
    nc_table vectors = {0};
    NC_TRY(format->read(in, matrix_wanted ? &contents->matrix : NULL, &vectors));
    if (!matrix_wanted && !vectors.present)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "this %s file holds no vectors", format->name);
    if (vectors.present)
        contents->vectors = vectors;
    if (matrix_wanted || !contents->format)
        contents->format = format->name;
    return NESTCHOL_OK;
}

static nestchol_status read_member(nc_input *in, bool matrix_wanted, nc_contents *contents)
{
    const role named = role_of(in->member);
    const bool as_matrix = matrix_wanted && named != RIGHT_HAND_SIDE;
    if (named == OTHER_DATA || (named == MATRIX && !matrix_wanted) || !recognise(in, as_matrix))
        return NESTCHOL_OK;
    const nestchol_status status =
        (as_matrix ? contents->matrix : contents->vectors).present
            ? NC_FAIL(NESTCHOL_BAD_INPUT, "the archive holds another %s too: unpack the right one",
                      as_matrix ? "matrix" : "file of vectors")
            : read_one(in, as_matrix, contents);
    if (status != NESTCHOL_OK) {
        const nc_quote name = nc_quote_text(in->member, strchr(in->member, '\0'));
        nc_explain("%s: %s", name.text, nestchol_message());
    }
    return status;
}

static nestchol_status read_all(nc_input *in, bool matrix_wanted, nc_contents *contents)
{
    bool found = false;
    NC_TRY(nc_input_next_file(in, &found));
    if (!found)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the file is empty");
    if (in->reducer && in->size < 0)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "ranks can share only an uncompressed regular file: " CONVERT);
    if (!in->member)
        return read_one(in, matrix_wanted, contents);
    while (found) {
        NC_TRY(read_member(in, matrix_wanted, contents));
        NC_TRY(nc_input_next_file(in, &found));
    }
    const nc_table *matrix = &contents->matrix, *vectors = &contents->vectors;
    if (!(matrix_wanted ? matrix : vectors)->present)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the archive holds no %s",
                       matrix_wanted ? "matrix" : "right-hand side");
    if (matrix_wanted && vectors->present && vectors->rows != matrix->rows)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "the archive's matrix has %lld rows, but its right-hand side has %lld",
                       (long long)matrix->rows, (long long)vectors->rows);
    return NESTCHOL_OK;
}

/* Damage is the true cause of any other fault that a file shows. */
nestchol_status nc_read_contents(nc_input *in, bool matrix_wanted, nc_contents *contents)
{
    const nestchol_status status = read_all(in, matrix_wanted, contents);
    if (!in->reducer && (status == NESTCHOL_OK || status == NESTCHOL_BAD_INPUT))
        NC_TRY(nc_input_verify(in));
    return status;
}
