/* How often does a frame come out? Only real timestamps can say. */
#include <math.h>

#include "host/analysis/questions.h"

static size_t collect_ends(const struct pipeline_result *result, int64_t *ends)
{
    size_t count = 0;
    int64_t starts[SAMPLE_BLOCK], totals[SAMPLE_BLOCK];
    for (size_t row = result->rows.first; row < result->rows.end; row += SAMPLE_BLOCK) {
        size_t size = MIN_OF(result->rows.end - row, SAMPLE_BLOCK);
        column_read(&result->pipeline->starts, row, size, starts);
        column_read(&result->pipeline->totals, row, size, totals);
        for (size_t i = 0; i < size; i++) {
            if (is_known(totals[i]))
                ends[count++] = time_add(starts[i], totals[i]);
        }
    }
    sort_times(ends, count);
    return count;
}

/* When a frame may have come out unseen. One that a loss cut can end a whole latency later. */
static struct interval *blind_times(const struct pipeline_result *result, size_t *count)
{
    const struct pipeline *pipeline = result->pipeline;
    int64_t longest = (int64_t)fmin(fmax(result->total.all.max, 0), (double)MAX_TIME_NS);
    VEC(struct interval) blind = {0};
    VEC_EACH(gap, pipeline->blind)
        VEC_ADD(blind) = (struct interval){gap->from, time_add(gap->to, longest)};
    /* A table's row with no total did finish, at some unknown time. */
    for (size_t row = result->rows.first;
         result->total.all.count < result->frames.complete && row < result->rows.end; row++) {
        int64_t start = column_get(&pipeline->starts, row);
        if (!is_known(column_get(&pipeline->totals, row)))
            VEC_ADD(blind) = (struct interval){start, time_add(start, longest)};
    }
    VEC_SORT(blind, interval_by_start);
    *count = blind.count;
    return blind.items;
}

static void measure_intervals(struct pipeline_result *result)
{
    struct cadence *cadence = &result->cadence;
    int64_t *times = reallocate(NULL, result->total.all.count, sizeof *times), longest = -1,
            blind_until = INT64_MIN;
    size_t ends = collect_ends(result, times), count = 0, blind_count, next_blind = 0;
    struct interval *blind = blind_times(result, &blind_count);
    /* The intervals take the place of the ends, which they never overtake. */
    for (size_t i = 1; i < ends; i++) {
        int64_t from = times[i - 1], to = times[i];
        for (; next_blind < blind_count && blind[next_blind].from < to; next_blind++)
            blind_until = MAX_OF(blind_until, blind[next_blind].to);
        if (blind_until >= from)
            continue;
        times[count++] = to - from;
        if (to - from > longest) {
            longest = to - from;
            cadence->longest_gap_at = (double)domain_to_timeline(result->pipeline->domain, from);
        }
    }
    cadence->intervals = summarise_array(times, count);
    cadence->frames_per_second = cadence->intervals.mean > 0 ? 1e9 / cadence->intervals.mean : NAN;
    free(times);
    free(blind);
}

void measure_cadence(struct pipeline_result *result)
{
    const struct pipeline *pipeline = result->pipeline;
    struct cadence *cadence = &result->cadence;
    *cadence = (struct cadence){NAN, NAN, summary_of_nothing(), NAN};
    if (!result->total.all.count)
        return;
    int64_t first = pipeline_start(pipeline, result->rows.first);
    int64_t last_start = pipeline_start(pipeline, result->rows.end - 1);
    cadence->span = (double)(pipeline_end(pipeline, result->rows.end - 1) - first);
    if (pipeline->placement == PLACED_BY_STAMPS)
        measure_intervals(result);
    else if (pipeline->placement != PLACED_END_TO_END && last_start > first)
        cadence->frames_per_second = 1e9 * (double)(result->rows.end - result->rows.first - 1) /
                                     (double)(last_start - first);
}
