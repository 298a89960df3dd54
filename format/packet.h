/* Writing packets and notes. Freestanding: the caller provides the room. */
#ifndef EPROF_FORMAT_PACKET_H
#define EPROF_FORMAT_PACKET_H

#include "format/varint.h"
#include "format/wire.h"

/* In the order of the wire. */
struct packet_header {
    uint64_t boot;        /* one life of one recorder: a process, or a device between resets */
    uint64_t sequence;    /* packets of this boot before this one */
    uint64_t stream;      /* a thread or a core */
    uint64_t first_event; /* events of this stream in earlier packets */
    uint64_t dropped;     /* events that this stream dropped before this packet's first */
    uint64_t ticks;       /* the time that the first event's delta counts from */
};

/* Each returns the byte after what it wrote. */
uint8_t *eprof_packet_begin(uint8_t *packet, const struct packet_header *header);
uint8_t *eprof_packet_end(uint8_t *packet, uint8_t *records_end);
uint8_t *eprof_put_number(uint8_t *out, uint64_t value);
/* Cuts the text at `limit` bytes, between UTF-8 characters. */
uint8_t *eprof_put_text(uint8_t *out, const char *text, size_t limit);

/* A note's fields go between these two calls. */
#define NOTE_HEAD_BYTES 3
uint8_t *eprof_note_begin(uint8_t *note, enum wire_note type);
uint8_t *eprof_note_end(uint8_t *note, uint8_t *fields_end);
/* A whole note of one number. */
uint8_t *eprof_put_number_note(uint8_t *note, enum wire_note type, uint64_t value);

#endif
