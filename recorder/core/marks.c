/* The events that every port builds from its simpler ones. */
#include <edgeprof/eprof.h>

#include "format/varint.h"

void eprof_mark_value(eprof_site *site, int64_t value)
{
    eprof_mark_id(site, zigzag(value));
}

/* A place other than 0 adds the frame to the current ones, where 0 would replace them. */
void eprof_mark_batch(eprof_site *site, const uint64_t *ids, size_t count)
{
    for (size_t place = 0; place < count; place++)
        eprof_mark_pair(site, ids[place], place);
}
