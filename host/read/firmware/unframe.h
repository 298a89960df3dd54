/* Picks whole packets out of a device's output, whether they came as bytes or as lines of text.
 * It takes the output in pieces of any size, so a saved log and a live link share it. */
#ifndef EDGEPROF_READ_FIRMWARE_UNFRAME_H
#define EDGEPROF_READ_FIRMWARE_UNFRAME_H

#include "format/scan.h"
#include "host/base/memory.h"

/* Set the callbacks and their context, and zero the rest. */
struct unframer {
    void (*on_packet)(void *context, const uint8_t *bytes, const struct packet *packet);
    void (*on_other)(void *context, uint8_t byte); /* may be NULL */
    void *context;
    uint8_t waiting[4 * WIRE_MAX_PACKET];
    size_t count;
    bool after_line; /* the ending of a packet's line is not other output */
};

void unframe(struct unframer *unframer, const uint8_t *bytes, size_t size);
/* No more will come, or none that belongs with what came before. */
void unframe_end(struct unframer *unframer);

#endif
