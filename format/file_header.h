/* The first packet of a capture made on Linux. Its size is fixed, so that it can be rewritten in
 * place: that works on a full disk too. */
#ifndef EPROF_FORMAT_FILE_HEADER_H
#define EPROF_FORMAT_FILE_HEADER_H

#include "format/scan.h"

struct file_header {
    uint64_t run;         /* tells a process of the same run from a new run */
    uint64_t pool_offset; /* where the pool lies, while the file holds one */
    uint64_t pool_bytes;
    uint64_t unsaved_events; /* recorded, but the disk did not take them */
    uint64_t closed;
};

enum {
    FILE_HEADER_FIELDS = 5,
    FILE_HEADER_BYTES =
        WIRE_MIN_PACKET + 6 + NOTE_HEAD_BYTES + FILE_HEADER_FIELDS * VARINT_MAX_BYTES
};

void eprof_file_header_encode(const struct file_header *header, uint8_t out[FILE_HEADER_BYTES]);
bool eprof_file_header_decode(const uint8_t *bytes, size_t size, struct file_header *header);

#endif
