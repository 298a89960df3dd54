/* How many frames took longer than the deadline, and how many in a row? A frame with no total
 * neither misses nor ends a run of misses. */
#include <math.h>

#include "host/analysis/questions.h"

void count_deadline_misses(struct pipeline_result *result, int64_t deadline_ns)
{
    struct deadline *deadline = &result->deadline;
    *deadline = (struct deadline){
        .limit = deadline_ns ? (double)deadline_ns : NAN, .miss_share = NAN, .longest_run_at = NAN};
    if (!deadline_ns || !result->total.all.count)
        return;
    size_t run = 0, run_start = 0, longest_start = 0;
    for (size_t row = result->rows.first; row < result->rows.end; row++) {
        int64_t total = column_get(result->total.column, row);
        if (total <= deadline_ns) {
            run = is_known(total) ? 0 : run;
            continue;
        }
        deadline->misses++;
        run_start = run++ ? run_start : row;
        if (run > deadline->longest_run) {
            deadline->longest_run = run;
            longest_start = run_start;
        }
    }
    deadline->miss_share = (double)deadline->misses / (double)result->total.all.count;
    if (deadline->misses)
        deadline->longest_run_at = (double)pipeline_start(result->pipeline, longest_start);
}
