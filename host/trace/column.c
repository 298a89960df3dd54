#include "host/trace/column.h"

#include <string.h>

#include "host/base/work.h"

void column_reserve(struct column *column, size_t capacity)
{
    if (capacity <= column->capacity)
        return;
    column->capacity = MAX_OF(capacity, 2 * column->capacity);
    column->values = reallocate(column->values, column->capacity, column->wide ? 8 : 4);
}

static void widen(struct column *column)
{
    int64_t *wide = reallocate(NULL, column->capacity, sizeof *wide);
    column_read(column, 0, column->count, wide);
    free(column->values);
    column->values = wide;
    column->wide = true;
}

static void store(struct column *column, size_t row, int64_t value)
{
    column->has_holes |= !is_known(value);
    if (column->wide)
        ((int64_t *)column->values)[row] = value;
    else
        ((int32_t *)column->values)[row] =
            (int32_t)(is_known(value) ? value : INT32_MIN + (value - ABSENT));
}

void column_set_any(struct column *column, size_t row, int64_t value)
{
    column_reserve(column, row + 1);
    if (!column->wide && is_known(value) && !fits_narrow(value))
        widen(column);
    while (column->count < row)
        store(column, column->count++, ABSENT);
    store(column, row, value);
    column->count += row == column->count;
}

/* The loops have no branches, so that they vectorise. One that finds a misfit is done again. */
WIDE_VECTORS void column_add_many(struct column *column, const int64_t *values, size_t count)
{
    column_reserve(column, column->count + count);
    uint64_t misfits = 0;
    if (column->wide) {
        int64_t *out = (int64_t *)column->values + column->count;
        for (size_t i = 0; i < count; i++)
            misfits |= !is_known(out[i] = values[i]);
    } else if (count) {
        int32_t *out = (int32_t *)column->values + column->count;
        for (size_t i = 0; i < count; i++) {
            out[i] = (int32_t)values[i];
            misfits |=
                (((uint64_t)values[i] + 0x80000000U) | ((uint64_t)values[i] + 0x7FFFFFFEU)) >> 32;
        }
    }
    if (!misfits)
        column->count += count;
    for (size_t i = 0; misfits && i < count; i++)
        column_add(column, values[i]);
}

WIDE_VECTORS void column_read(const struct column *column, size_t first, size_t count, int64_t *out)
{
    size_t stored = first < column->count ? MIN_OF(count, column->count - first) : 0, done = 0;
    if (column->wide && stored) {
        memcpy(out, (const int64_t *)column->values + first, stored * sizeof *out);
        done = stored;
    } else if (!column->has_holes) {
        const int32_t *values = column->values;
        for (; done < stored; done++)
            out[done] = values[first + done];
    }
    for (; done < count; done++)
        out[done] = column_get(column, first + done);
}

size_t column_read_known(const struct column *column, size_t first, size_t count, int64_t *out)
{
    count = first < column->count ? MIN_OF(count, column->count - first) : 0;
    column_read(column, first, count, out);
    if (!column->has_holes)
        return count;
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        out[known] = out[i];
        known += is_known(out[i]);
    }
    return known;
}

void column_reorder(struct column *column, const size_t *order, size_t count)
{
    struct column reordered = {0};
    for (size_t row = 0; column->count && row < count; row++)
        column_add(&reordered, column_get(column, order[row]));
    column_free(column);
    *column = reordered;
}

void column_free(struct column *column)
{
    free(column->values);
    *column = (struct column){0};
}
