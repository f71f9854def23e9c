#include "sparse/sell.h"

#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "base/numbers.h"

/* Lines are sorted by length within windows, which keeps neighbours in the cache together. */
enum { ROW_WINDOW = 256, COLUMN_WINDOW = 65536, LENGTH_CLASSES = 128 };

/* What a slice costs beside its steps, in steps. */
enum { SLICE_COST = 2 };

/* Give lines first..end-1 the earliest waves from `floor` on that their dependencies allow.
 * ready[i] is the first wave in which unknown i is final. Returns the next free wave. */
static int32_t assign_waves(const nc_packing *job, int32_t first, int32_t end, int32_t floor,
                            int32_t *ready)
{
    const nc_rows lines = *job->lines;
    int32_t past = floor;
    for (int32_t k = first; k < end; k++) {
        const int32_t next = NC_MAX(ready[job->pivot[k]], floor) + 1;
        job->wave[k] = next - 1;
        past = NC_MAX(past, next);
        for (int64_t p = lines.start[k]; p < lines.start[k + 1]; p++)
            ready[lines.index[p]] = NC_MAX(ready[lines.index[p]], next);
    }
    return past;
}

static int32_t length_class(const nc_rows *lines, int32_t k)
{
    const int64_t length = nc_row_length(lines, k), half = LENGTH_CLASSES / 2;
    const int64_t class = length < half ? length : half + (length - half) / 8;
    return LENGTH_CLASSES - 1 - (int32_t)NC_MIN(class, LENGTH_CLASSES - 1);
}

/* Two counting sorts put a window in order of wave, and within a wave longest first. */
static void sort_window(const nc_packing *job, int32_t first, int32_t end, int32_t floor,
                        int32_t past, int32_t *by_length, int32_t *wave_start)
{
    int32_t class_start[LENGTH_CLASSES + 1] = {0};
    memset(wave_start, 0, (size_t)(past - floor + 1) * sizeof *wave_start);
    for (int32_t k = first; k < end; k++) {
        class_start[length_class(job->lines, k) + 1]++;
        wave_start[job->wave[k] - floor + 1]++;
    }
    for (int32_t c = 0; c < LENGTH_CLASSES; c++)
        class_start[c + 1] += class_start[c];
    for (int32_t w = 0; w < past - floor; w++)
        wave_start[w + 1] += wave_start[w];
    for (int32_t k = first; k < end; k++)
        by_length[class_start[length_class(job->lines, k)]++] = k;
    for (int32_t t = 0; t < end - first; t++)
        job->order[first + wave_start[job->wave[by_length[t]] - floor]++] = by_length[t];
}

static nestchol_status order_lines(const nc_packing *job, nc_arena *scratch)
{
    const int32_t window = job->pivot ? COLUMN_WINDOW : ROW_WINDOW, n = job->lines->n;
    int32_t *by_length = NC_NEW(scratch, int32_t, window);
    int32_t *wave_start = NC_NEW(scratch, int32_t, window + 1);
    int32_t *ready = NC_ZEROS(scratch, int32_t, job->pivot ? job->size : 0);
    NC_CHECK(scratch);
    for (int32_t first = 0, floor = 0; first < n; first += window) {
        const int32_t end = NC_MIN(first + window, n);
        const int32_t past = job->pivot ? assign_waves(job, first, end, floor, ready) : 1;
        sort_window(job, first, end, floor, past, by_length, wave_start);
        floor = job->pivot ? past : 0;
    }
    return NESTCHOL_OK;
}

/* Cut the ordered lines into slices. Lines go side by side unless they are cheaper one by one. */
static void cut_slices(const nc_packing *job, nc_sell *slices)
{
    int32_t *steps = slices->steps;
    const int32_t n = job->lines->n;
    for (int32_t t = 0; t < n; t += job->taken[slices->count++]) {
        const int32_t wave = job->wave[job->order[t]];
        const int64_t head = nc_row_length(job->lines, job->order[t]);
        int64_t longest = 0, apart = 0;
        int32_t count = 0;
        for (; count < NC_LANES && t + count < n; count++) {
            const int32_t k = job->order[t + count];
            const int64_t length = nc_row_length(job->lines, k);
            if (job->wave[k] != wave || length > 2 * head + NC_LANES)
                break;
            longest = NC_MAX(longest, length);
            apart += (length + NC_LANES - 1) / NC_LANES + SLICE_COST;
        }
        const bool lone = head > 0 && longest + SLICE_COST > apart;
        job->taken[slices->count] = lone ? 1 : count;
        steps[slices->count] = (int32_t)(lone ? -((head + NC_LANES - 1) / NC_LANES) : longest);
        slices->total_steps += abs(steps[slices->count]);
    }
}

NC_INLINE void put_index(void *index, bool wide, int64_t at, int32_t i)
{
    if (wide)
        ((int32_t *)index)[at] = i;
    else
        ((uint16_t *)index)[at] = (uint16_t)i;
}

NC_INLINE void put_value(void *value, nc_precision precision, int64_t at, double v)
{
    if (precision == NC_DOUBLE)
        ((double *)value)[at] = v;
    else if (precision == NC_FLOAT)
        ((float *)value)[at] = (float)v;
    else
        ((uint8_t *)value)[at] = (uint8_t)((float)v + 0.5F); // NOLINT: v is never negative
}

NC_INLINE void fill_slices(const nc_packing *job, const nc_sell *slices, bool wide_index,
                           nc_precision precision)
{
    const nc_rows lines = *job->lines;
    const double multiplier = job->multiplier;
    void *const index = slices->index, *const value = slices->value;
    const int32_t *line = job->order, *const place = job->place;
    const int32_t *const name = job->pivot ? job->pivot : place;
    int64_t at = 0; /* in the values; the indices are ahead by the pivots so far */
    for (int64_t s = 0; s < slices->count; line += job->taken[s++]) {
        const bool lone = slices->steps[s] < 0;
        const int64_t room = (int64_t)abs(slices->steps[s]) * NC_LANES, ahead = (s + 1) * NC_LANES;
        int32_t pivot[NC_LANES];
        for (int lane = 0; lane < NC_LANES && line + 2 * NC_LANES + lane < job->order + lines.n;
             lane++) {
            const int64_t soon = lines.start[line[2 * NC_LANES + lane]];
            __builtin_prefetch(&lines.index[soon]);
            __builtin_prefetch(&lines.value[soon]);
            __builtin_prefetch(&lines.value[soon] + 7);
        }
        for (int lane = 0; lane < NC_LANES; lane++) {
            const int32_t k = lane < job->taken[s] ? line[lane] : -1;
            pivot[lane] = k < 0 ? job->size + lane : name ? name[k] : k;
            slices->diagonal[s * NC_LANES + lane] = k < 0 ? 0 : lines.diagonal[k];
            if (precision == NC_BYTE)
                slices->gain[s * NC_LANES + lane] = k < 0 ? 0 : job->gain[k];
        }
        for (int64_t q = -NC_LANES; q < room; q += NC_LANES)
            for (int lane = 0; lane < NC_LANES; lane++)
                put_index(index, wide_index, ahead + at + q + lane, pivot[lane]);
        for (int64_t q = 0; q < room; q++)
            put_value(value, precision, at + q, 0);
        for (int lane = 0; lane < job->taken[s]; lane++) {
            const int32_t k = line[lane];
            const int64_t first = lines.start[k], length = nc_row_length(&lines, k),
                          stride = lone ? 1 : NC_LANES;
            for (int64_t t = 0, q = at + lane; t < length; t++, q += stride) {
                /* A's own rows are sorted, so from the diagonal on the next entry is meant. */
                const int64_t p = first + t + (lines.with_diagonal && lines.index[first + t] >= k);
                put_index(index, wide_index, ahead + q,
                          place ? place[lines.index[p]] : lines.index[p]);
                put_value(value, precision, q,
                          precision == NC_BYTE ? lines.value[p] : multiplier * lines.value[p]);
            }
        }
        at += room;
    }
}

static size_t index_size(const nc_sell *slices)
{
    return slices->wide_index ? sizeof(int32_t) : sizeof(uint16_t);
}

NC_INLINE void fill_at_precision(const nc_packing *job, const nc_sell *slices,
                                 nc_precision precision)
{
    if (slices->wide_index)
        fill_slices(job, slices, true, precision);
    else
        fill_slices(job, slices, false, precision);
}

void nc_arrange_sell(nc_sell *sell, nc_layout *layout)
{
    const int64_t lanes = sell->count * NC_LANES, room = sell->total_steps * NC_LANES;
    sell->steps = NC_ARRAY(layout, int32_t, sell->count);
    sell->diagonal = NC_ARRAY(layout, double, lanes);
    sell->gain = NC_ARRAY_IF(sell->precision == NC_BYTE, layout, float, lanes);
    sell->index = nc_next_array(layout, lanes + room, index_size(sell));
    sell->value = nc_next_array(layout, room, sell->precision);
}

static nestchol_status plan(nc_packing *job, nc_precision precision, nc_arena *scratch)
{
    const int32_t n = job->lines->n;
    job->wave = NC_ZEROS(scratch, int32_t, n);
    job->order = NC_NEW(scratch, int32_t, n);
    job->taken = NC_NEW(scratch, int32_t, n);
    job->sizes = (nc_sell){.steps = NC_NEW(scratch, int32_t, n),
                           .entries = job->lines->start[n] - (job->lines->with_diagonal ? n : 0),
                           .wide_index = job->size + NC_LANES > UINT16_MAX,
                           .precision = precision};
    NC_TRY(order_lines(job, scratch));
    cut_slices(job, &job->sizes);
    return NESTCHOL_OK;
}

nestchol_status nc_plan_rows(const nc_rows *rows, double multiplier, const int32_t *place,
                             nc_arena *scratch, nc_packing *packing)
{
    bool narrow = true;
    for (int64_t p = 0; narrow && p < rows->start[rows->n]; p++)
        narrow = (double)(float)(multiplier * rows->value[p]) == multiplier * rows->value[p];
    *packing =
        (nc_packing){.lines = rows, .size = rows->n, .place = place, .multiplier = multiplier};
    return plan(packing, narrow ? NC_FLOAT : NC_DOUBLE, scratch);
}

nestchol_status nc_plan_columns(const nc_rows *columns, const int32_t *pivot, int32_t size,
                                nc_precision precision, const float *gain, nc_arena *scratch,
                                nc_packing *packing)
{
    *packing = (nc_packing){.lines = columns, pivot, gain, size, .multiplier = 1};
    return plan(packing, precision, scratch);
}

void nc_pack(const nc_packing *packing, const nc_sell *sell)
{
    const nc_packing job = *packing; /* copies, which no store to the arrays can change */
    const nc_sell slices = *sell;
    memcpy(slices.steps, job.sizes.steps, (size_t)slices.count * sizeof *slices.steps);
    if (slices.precision == NC_BYTE)
        fill_at_precision(&job, &slices, NC_BYTE);
    else if (slices.precision == NC_FLOAT)
        fill_at_precision(&job, &slices, NC_FLOAT);
    else
        fill_at_precision(&job, &slices, NC_DOUBLE);
}

nc_line *nc_find_lines(const nc_sell *slices, int32_t n, nc_arena *arena)
{
    const nc_sell s = *slices;
    nc_line *lines = NC_ZEROS(arena, nc_line, n);
    for (int64_t t = 0, at = 0; lines && t < s.count; at += (int64_t)abs(s.steps[t++]) * NC_LANES)
        for (int lane = 0; lane < NC_LANES; lane++) {
            nc_line line = {t * NC_LANES + lane, at + lane, s.steps[t], NC_LANES};
            const int32_t i = nc_line_index(&s, line, -1);
            if (i >= n)
                break;
            if (s.steps[t] < 0)
                line = (nc_line){line.lane, at, -s.steps[t] * NC_LANES, 1};
            for (; line.length > 0; line.length--) {
                const int32_t last = nc_line_index(&s, line, line.length - 1);
                if (last != i && last < n)
                    break;
            }
            lines[i] = line;
        }
    return lines;
}

nestchol_status nc_unpack_rows(const nc_sell *slices, int32_t n, nc_arena *arena, nc_rows *rows)
{
    NC_TRY(nc_rows_create(n, slices->entries, arena, rows));
    const nc_mark mark = nc_arena_mark(arena);
    const nc_line *lines = nc_find_lines(slices, n, arena);
    NC_CHECK(arena);
    const nc_sell s = *slices;
    const nc_rows out = *rows;
    for (int64_t i = 0, p = 0; i < n; out.start[++i] = p) {
        const nc_line line = lines[i];
        out.diagonal[i] = line.stride ? s.diagonal[line.lane] : 0;
        for (int32_t k = 0; k < line.length; k++, p++) {
            out.index[p] = nc_line_index(&s, line, k);
            out.value[p] = nc_line_value(&s, line, k);
        }
    }
    nc_arena_rewind(arena, mark);
    return NESTCHOL_OK;
}

int64_t nc_sell_bytes(const nc_sell *slices)
{
    const size_t line =
        sizeof(double) + index_size(slices) + (slices->precision == NC_BYTE ? sizeof(float) : 0);
    const size_t entry = index_size(slices) + slices->precision;
    return NC_LANES * (slices->count * (int64_t)line + slices->total_steps * (int64_t)entry);
}
