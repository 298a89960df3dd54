/* What did the sensors and the program's own values read? */
#include <math.h>

#include "host/analysis/questions.h"

static const struct series_result nothing = {0, NAN, NAN, NAN};

/* Until finished(), `mean` holds the sum. */
static void include(struct series_result *result, double value)
{
    result->mean = result->count++ ? result->mean + value : value;
    result->min = fmin(result->min, value);
    result->max = fmax(result->max, value);
}

static struct series_result finished(struct series_result result)
{
    result.mean /= (double)result.count;
    return result;
}

struct series_result summarise_readings(const struct sensor *sensor, struct interval window)
{
    const struct reading *readings = sensor->readings.items;
    size_t low = 0, high = sensor->readings.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (domain_to_timeline(sensor->domain, readings[middle].time) < window.from)
            low = middle + 1;
        else
            high = middle;
    }
    struct series_result result = nothing;
    for (; low < sensor->readings.count &&
           domain_to_timeline(sensor->domain, readings[low].time) < window.to;
         low++)
        include(&result, readings[low].value);
    return finished(result);
}

void summarise_series(struct results *results, struct interval window)
{
    VEC_EACH(sensor, results->trace->sensors)
        VEC_ADD(results->sensors) =
            (struct sensor_result){*sensor, summarise_readings(*sensor, window)};
    VEC_EACH(series, results->trace->values) {
        struct series_result result = nothing;
        struct selection selection;
        int64_t values[SAMPLE_BLOCK];
        for (selection_start(&selection, &(*series)->when, results, window);
             selection_next(&selection);)
            for (size_t i = 0, count = selection_read(&selection, &(*series)->values, values);
                 i < count; i++)
                include(&result, (double)values[i]);
        if (result.count)
            VEC_ADD(results->values) = (struct value_result){*series, finished(result)};
    }
}
