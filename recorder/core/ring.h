/* The freestanding recorder's ring, shared by the side that records and the side that pulls.
 *
 * An entry is a pair of words: a site's address and the clock. The address's low two bits count
 * the 64-bit arguments that follow, a pair each. Arguments may wrap around the ring's end. */
#ifndef EPROF_CORE_RING_H
#define EPROF_CORE_RING_H

#include <edgeprof/device.h>

struct ring_entry {
    uintptr_t what;
    uint32_t ticks;
};

/* In place of a site: a zone's end; and a gap, whose second word counts the drops so far. */
enum { RING_CLOSE = 0, RING_GAP = 4, RING_ARG_MASK = 3 };

struct ring {
    struct ring_entry *volatile head;
    struct ring_entry *limit; /* below it, an entry needs no further check */
    struct ring_entry *volatile tail;
    struct ring_entry *begin, *end;
    uint32_t dropped, dropped_marked;
};

extern struct ring eprof_ring;

static inline struct ring_entry *ring_after(struct ring_entry *entry)
{
    return entry + 1 == eprof_ring.end ? eprof_ring.begin : entry + 1;
}

#endif
