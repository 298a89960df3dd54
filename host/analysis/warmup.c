/* Are the first frames slower than the run ever is again? It errs towards "no": leaving out
 * frames that belong would hide a real tail. */
#include <math.h>

#include "host/analysis/questions.h"

enum { MIN_FRAMES = 10, MAX_WARMUP = 1000, REFERENCE_FRAMES = 2000 };
#define MIN_SLOWDOWN 0.2

static size_t count_at_least(const struct column *totals, struct rows rows, double least)
{
    size_t count = 0;
    for (size_t row = rows.first; row < rows.end; row++)
        count += is_known(column_get(totals, row)) && (double)column_get(totals, row) >= least;
    return count;
}

size_t find_warmup(const struct pipeline *pipeline)
{
    size_t most = MIN_OF(pipeline->rows / 4, MAX_WARMUP), end = 0, slow = 0;
    struct rows settled = {most, MIN_OF(pipeline->rows, most + REFERENCE_FRAMES)};
    struct summary normal = summarise_rows(&pipeline->totals, settled);
    if (pipeline->rows < MIN_FRAMES || !(normal.p50 > 0))
        return 0;
    double spread = normal.p95 - normal.p50, peak = 0;
    for (size_t row = 0; row <= most; row++) {
        int64_t total = column_get(&pipeline->totals, row);
        if (!is_known(total))
            continue;
        if ((double)total <= normal.p50 + fmax(spread, MIN_SLOWDOWN / 4 * normal.p50))
            break;
        peak = fmax(peak, (double)total);
        end = row + 1;
        slow++;
    }
    bool stands_out = peak > normal.p50 + fmax(3 * spread, MIN_SLOWDOWN * normal.p50);
    /* One slow frame is a stall that came early, if its like comes again. */
    bool recurs = slow == 1 && count_at_least(&pipeline->totals, (struct rows){end, settled.end},
                                              0.8 * peak) >= 2;
    return stands_out && !recurs && end <= most ? end : 0;
}

void describe_warmup(struct results *results, const struct pipeline_result *result)
{
    if (!result->frames.warmup || !result->total.all.count)
        return;
    const struct latency *slowest = &result->total;
    double largest = 0;
    for (const struct latency *stage = result->stages; stage < result->stages + result->stage_count;
         stage++) {
        double excess = mean_of_rows(stage->column, result->warmup_rows) -
                        (stage->all.count ? stage->all.mean : 0);
        /* A queue only passes on the slowness of the stage behind it. */
        if (excess > largest && !stage->stage->is_queue) {
            largest = excess;
            slowest = stage;
        }
    }
    struct finding finding = {"warmup",
                              result->pipeline->name,
                              slowest->name,
                              NULL,
                              result->frames.warmup,
                              summarise_rows(&result->pipeline->totals, result->warmup_rows).max,
                              result->total.all.p50};
    char *subject = finding.frames == 1 ? text_format("frame takes")
                                        : text_format("%zu frames take up to", finding.frames);
    finding.text =
        text_format("The first %s %.4g ms against a usual %.4g ms, most of the excess in %s. "
                    "Warm-up is left out; --warmup 0 keeps it.",
                    subject, in_ms(finding.worst), in_ms(finding.typical), finding.stage);
    free(subject);
    VEC_ADD(results->findings) = finding;
}
