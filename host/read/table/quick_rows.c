/* The fast path for a table's rows: unsigned decimals between single separators, eight digits at
 * a time, straight to integer nanoseconds. It gives up on a row at the first surprise. */
#include "host/read/table/slice.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static const uint64_t powers_of_ten[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000};

struct digit_run {
    uint64_t digits; /* a byte each, the first in the lowest, and zeros after the last */
    unsigned count;
};

static inline struct digit_run load_digits(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    word ^= EACH_BYTE('0');
    uint64_t others = ((word + EACH_BYTE(0x76)) | word) & EACH_BYTE(0x80);
    if (!others)
        return (struct digit_run){word, 8};
    return (struct digit_run){word & ((others ^ (others - 1)) >> 8), (unsigned)__builtin_ctzll(others) / 8};
}

/* Pairs, then fours, then all eight: three multiplications. */
static inline uint64_t value_of_eight(uint64_t digits)
{
    digits = (digits * (1 + (10 << 8)) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return digits * (1 + (UINT64_C(10000) << 32)) >> 32;
}

static inline uint64_t value_of_run(struct digit_run run)
{
    return value_of_eight(run.digits << (64 - 8 * run.count));
}

/* For long whole parts, such as timestamps'. Returns NULL past 19 digits. */
static const char *take_more_digits(const char *at, uint64_t *whole)
{
    for (int count = 8; is_digit(*at); at++) {
        if (++count > 19)
            return NULL;
        *whole = *whole * 10 + (uint64_t)(*at - '0');
    }
    return at;
}

/* Returns the byte after the number, or NULL. `unit` is 0, 3, 6 or 9. */
static inline const char *take_number(const char *at, char mark, int unit, uint64_t limit, int64_t *out)
{
    struct digit_run run = load_digits(at);
    if (!run.count)
        return NULL;
    uint64_t value = value_of_run(run);
    at += run.count;
    if (run.count == 8 && (at = take_more_digits(at, &value)) == NULL)
        return NULL;
    if (value >= limit)
        return NULL;
    value *= powers_of_ten[unit];
    if (*at == mark) {
        run = load_digits(at + 1);
        at += 1 + run.count;
        uint64_t eight = value_of_eight(run.digits);
        if (unit == 6) {
            value += (eight + 50) / 100;
        } else {
            uint64_t next_two = run.count == 8 ? value_of_eight(load_digits(at).digits) / 1000000 : 0;
            value += unit == 9 ? (eight * 100 + next_two + 5) / 10 : unit == 3 ? (eight + 50000) / 100000 : eight >= 50000000;
        }
        if (run.count == 8)
            while (is_digit(*at))
                at++;
        else if (!run.count)
            return NULL;
    }
    *out = (int64_t)value;
    return at;
}

/* Quotes, comments and control characters are left to the forgiving path. */
static inline const char *skip_cell(const char *at, char separator)
{
    for (; *at != separator && *at != '\n' && *at != '\r'; at++)
        if (*at == '"' || *at == '#' || (uint8_t)*at < ' ')
            return NULL;
    return at;
}

static inline const char *take_row(const struct slice *slice, const char *at, int64_t *out)
{
    /* A number of whole units below which a duration is certainly in range, and a start. */
    static const uint64_t duration_limits[] = {UINT64_C(1) << 51, UINT64_C(1) << 41, UINT64_C(1) << 31, UINT64_C(1) << 21};
    static const uint64_t start_limits[] = {UINT64_C(4000000000000000000), UINT64_C(4000000000000000), UINT64_C(4000000000000), UINT64_C(4000000000)};
    const struct table_plan *plan = slice->plan;
    const char separator = plan->dialect.separator, mark = plan->dialect.decimal;
    const struct planned_column *column = plan->columns, *last = column + plan->width - 1;
    for (;; column++, out += slice->stride, at++) {
        at += *at == ' ' && separator != ' ';
        if (column->role >= ROLE_STAGE)
            at = take_number(at, mark, column->unit, duration_limits[column->unit / 3], out);
        else if (column->role == ROLE_NONE)
            at = skip_cell(at, separator);
        else if (column->role == ROLE_ID)
            at = take_number(at, mark, 0, start_limits[0], out);
        else
            at = take_number(at, mark, column->unit, start_limits[column->unit / 3], out);
        if (!at || column == last)
            break;
        if (*at != separator)
            return NULL;
    }
    if (!at)
        return NULL;
    at += *at == '\r';
    return *at == '\n' ? at + 1 : NULL;
}

void slice_take_plain_rows(struct slice *slice, struct span *rest)
{
    const struct table_plan *plan = slice->plan;
    bool has_stamps = plan->start < plan->width && plan->columns[plan->start].is_stamp;
    if (has_stamps || plan->dialect.separator == plan->dialect.decimal || plan->dialect.separator == SEPARATOR_WIDE_BLANKS)
        return;
    size_t rows = slice->rows;
    const char *at = rest->at;
    for (const char *next; rows < slice->stride && at < rest->end && (next = take_row(slice, at, slice->values + rows)) != NULL; rows++)
        at = next;
    slice->lines += rows - slice->rows;
    slice->rows = rows;
    rest->at = at;
}
