/* A device's ring, which a host reads from a RAM dump.
 *
 * An entry is a pair of words: a site's address, and the low half of the time. The address's low
 * two bits count the 64-bit arguments that follow, an entry each. They may wrap around the end. */
#ifndef EPROF_FORMAT_RING_ENTRIES_H
#define EPROF_FORMAT_RING_ENTRIES_H

/* In place of a site. The last two have one argument: the drops so far, and above them the high
 * half of the time. A break also says that the clock lost count before it. */
enum { RING_ARG_MASK = 3, RING_CLOSE = 0, RING_SYNC = 4 | 1, RING_BREAK = 8 | 1 };

/* The two words that open the flight recorder's anchor: "EPRFLGT1". */
#define FLIGHT_MAGIC_0 0x46525045U
#define FLIGHT_MAGIC_1 0x3154474CU

#endif
