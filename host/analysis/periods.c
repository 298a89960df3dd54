/* Is the last minute like the first? A run of under two minutes is cut in half instead. */
#include <math.h>

#include "host/analysis/questions.h"

void compare_periods(struct pipeline_result *result, const struct trace *trace)
{
    result->period = NAN;
    if (result->total.all.count < 2)
        return;
    const struct pipeline *pipeline = result->pipeline;
    int64_t from = pipeline_start(pipeline, result->rows.first), to = time_add(pipeline_start(pipeline, result->rows.end - 1), 1);
    int64_t period = MIN_OF(NS_PER_MINUTE, (to - from) / 2);
    if (period <= 0)
        return;
    result->period = (double)period;
    struct interval first = {from, from + period}, last = {to - period, to};
    for (size_t i = 0; i <= result->stage_count; i++) {
        struct latency *latency = latency_at(result, i);
        latency->first_period = summarise_rows(latency->column, rows_within(result, first));
        latency->last_period = summarise_rows(latency->column, rows_within(result, last));
    }
    VEC_EACH(sensor, trace->sensors)
        VEC_ADD(result->changes) = (struct sensor_change){*sensor, summarise_readings(*sensor, first).mean, summarise_readings(*sensor, last).mean};
}
