/* Mends the timestamps of text files: coarse ones, and those of a clock that gets set mid-run. */
#ifndef EDGEPROF_READ_CLOCK_REPAIR_H
#define EDGEPROF_READ_CLOCK_REPAIR_H

#include <stdbool.h>
#include <stddef.h>

#include "host/base/units.h"

/* Boards boot in 1970, and then NTP arrives. */
static inline bool is_clock_being_set(int64_t before, int64_t after)
{
    return before < CLOCK_IS_SET_NS && after >= CLOCK_IS_SET_NS && after - before > NS_PER_DAY;
}

/* Spreads each run of equal times evenly over the stamps' step, and returns that step. The first
 * and last runs are only parts of a step, so they take their neighbours' pace. `times` are in
 * order, and not all equal. */
int64_t spread_repeated_stamps(int64_t *times, size_t count);

#endif
