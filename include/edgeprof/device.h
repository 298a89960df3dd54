/* Starting the freestanding recorder, and taking its bytes out. Linux programs need none of it. */
#ifndef EDGEPROF_DEVICE_H
#define EDGEPROF_DEVICE_H

#include <edgeprof/eprof.h>

#define EPROF_PULL_MIN_BYTES 128

#if EPROF_ENABLED
#ifdef __cplusplus
extern "C" {
#endif

/* Records into `buffer` from now on. `boot` should differ from one reset to the next. */
void eprof_start(uint32_t *buffer, size_t words, uint32_t clock_hz, uint32_t boot);

/* Writes the next packet and returns its size, or 0 when nothing waits or `capacity` is below
 * EPROF_PULL_MIN_BYTES. Call it from one context, at least once for each half wrap of the clock. */
size_t eprof_pull(uint8_t *packet, size_t capacity);

/* Stops recording. The pulls that follow empty the buffer and close the capture. */
void eprof_stop(void);

#ifdef __cplusplus
}
#endif
#else
#define eprof_start(buffer, words, clock_hz, boot) \
    ((void)sizeof(buffer), (void)sizeof((words) + (clock_hz) + (boot)))
#define eprof_pull(packet, capacity) ((void)sizeof(packet), (void)sizeof(capacity), (size_t)0)
#define eprof_stop() ((void)0)
#endif

#endif
