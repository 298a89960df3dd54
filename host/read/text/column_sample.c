#include "host/read/text/column_sample.h"

#include <math.h>

#include "host/read/text/stamp.h"

bool is_summary_row(const struct cells *cells)
{
    VEC_EACH(cell, *cells) {
        struct span name = *cell;
        name.end -= span_size(name) && name.end[-1] == ':';
        if (span_size(name))
            return span_is_one_of(
                name,
                "total|totals|grand "
                "total|sum|mean|average|avg|median|min|max|std|stddev|stdev|p50|p90|p95|p99|count");
    }
    return false;
}

static int by_size(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_size(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i]);
    qsort(values, count, sizeof *values, by_size);
    return count ? values[count / 2] : 0;
}

static void describe_numbers(struct column_sample *column, double *values)
{
    size_t count = column->numbers;
    if (!count)
        return;
    column->first = values[0];
    column->last = values[count - 1];
    size_t falls = 0, climbs = 0;
    double *steps = allocate(count, sizeof *steps);
    for (size_t i = 1; i < count; i++) {
        steps[i - 1] = values[i] - values[i - 1];
        falls += steps[i - 1] < 0;
        climbs += steps[i - 1] > 0;
    }
    column->rises = climbs > 4 * falls;
    column->always_rises = climbs + 1 == count;
    for (size_t i = 0; i < count; i++)
        column->mean += values[i] / (double)count;
    column->typical_step = median_size(steps, count - 1);
    column->typical = median_size(values, count);
    free(steps);
}

static void sample_cell(struct column_sample *column, struct span cell, char mark, double *values)
{
    struct decimal number;
    struct stamp stamp;
    struct span rest = cell;
    int unit = NO_UNIT;
    if (parse_cell_number(cell, mark, &number, &unit)) {
        column->cell_unit = column->numbers && column->cell_unit == NO_UNIT ? NO_UNIT : unit;
        double value = decimal_value(&number);
        column->has_fractions |= value != floor(value);
        column->fraction_digits =
            !column->numbers || column->fraction_digits == number.fraction_digits
                ? number.fraction_digits
                : -1;
        values[column->numbers++] = value;
    } else if (take_stamp(&rest, DATES_UNKNOWN, &stamp) && rest.at == rest.end) {
        column->stamps++;
    } else if (span_size(cell) && !means_no_value(cell)) {
        column->texts++;
    }
}

void sample_columns(struct dialect *dialect, struct span body, size_t most_rows)
{
    size_t width = dialect->columns.count;
    double *values = allocate(width * most_rows, sizeof *values);
    struct cells cells = {0};
    VEC_EACH(column, dialect->columns)
        column->cell_unit = NO_UNIT;
    for (size_t row = 0; row < most_rows && body.at < body.end; row++) {
        take_record(&body, dialect->separator, &cells);
        /* An unended last line may be cut off, and is judged against the others. */
        bool doubtful = row > 2 && is_unended(cells.raw, body);
        if (doubtful || cells.is_comment || cells_hold_nothing(&cells) ||
            dialect_is_header(dialect, &cells) || is_summary_row(&cells))
            continue;
        for (size_t i = 0; i < MIN_OF(width, cells.count); i++)
            sample_cell(&dialect->columns.items[i], cells.items[i], dialect->decimal,
                        values + i * most_rows);
    }
    for (size_t i = 0; i < width; i++)
        describe_numbers(&dialect->columns.items[i], values + i * most_rows);
    cells_free(&cells);
    free(values);
}
