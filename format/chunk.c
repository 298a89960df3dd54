#include "format/chunk.h"

#include <string.h>

enum {
    MAX_EVENT_BYTES = 3 + 6 + 1 + 3 * VARINT_MAX_BYTES,
    /* A thread is named in its first packet, and again now and then in case that one is lost. */
    THREAD_NAME_EVERY = 16
};

/* Deltas flip between one and two bytes at random, so that choice is made without a branch. */
static inline uint8_t *put_small(uint8_t *out, uint64_t value)
{
    if (value >= 1U << 14)
        return varint_put(out, value);
    unsigned more = value >= 0x80;
    out[0] = (uint8_t)(value | more << 7);
    out[1] = (uint8_t)(value >> 7);
    return out + 1 + more;
}

static uint8_t *put_thread(const struct chunk *chunk, uint8_t *note)
{
    char name[CHUNK_NAME_BYTES + 1] = "";
    memcpy(name, chunk->thread_name, CHUNK_NAME_BYTES);
    uint8_t *out = eprof_put_number(eprof_note_begin(note, WIRE_NOTE_THREAD), chunk->thread_id);
    return eprof_note_end(note, eprof_put_text(out, name, CHUNK_NAME_BYTES));
}

uint8_t *eprof_chunk_encode_events(const struct chunk *chunk, uint32_t used, struct chunk_position *position, uint64_t sequence, uint8_t *out)
{
    const uint64_t *first = chunk->words + position->words, *word = first, *end = chunk->words + used;
    uint64_t previous = *word >> EVENT_TICKS_SHIFT;
    const struct packet_header header = {chunk->boot, sequence, chunk->stream, chunk->first_event + position->events, chunk->dropped, chunk->base_ticks + previous};
    uint8_t *at = eprof_packet_begin(out, &header);
    if (position->words == 0 && (chunk->first_event == 0 || chunk->ticket % THREAD_NAME_EVERY == 0))
        at = put_thread(chunk, at);

    const uint8_t *full = out + WIRE_MAX_PACKET - WIRE_CRC_BYTES - MAX_EVENT_BYTES;
    uint32_t arg_words = 0;
    while (word < end && at < full) {
        uint64_t event = *word++;
        uint64_t ticks = event >> EVENT_TICKS_SHIFT, site = event & WIRE_MAX_SITE;
        /* Counters of two cores can disagree by a few ticks. */
        ticks = ticks < previous ? previous : ticks;
        uint64_t delta = ticks - previous;
        previous = ticks;
        if (site == 0) {
            at = put_small(at, WIRE_HEAD(WIRE_CLOSE, delta));
        } else if (event_arg_count(event) == 0) {
            at = put_small(put_small(at, WIRE_HEAD(WIRE_MARK, site)), delta);
        } else {
            uint32_t count = event_arg_count(event);
            count = count < end - word ? count : (uint32_t)(end - word);
            at = put_small(put_small(at, WIRE_HEAD(WIRE_MARK_ARGS, site)), delta);
            *at++ = (uint8_t)count;
            for (arg_words += count; count; count--)
                at = varint_put(at, *word++);
        }
    }
    position->words = (uint16_t)(word - chunk->words);
    position->events = (uint16_t)(position->events + (word - first) - arg_words);
    return eprof_packet_end(out, at);
}

uint8_t *eprof_encode_notes(uint32_t boot, uint64_t sequence, const void *notes, size_t size, uint8_t *out)
{
    const struct packet_header header = {boot, sequence, WIRE_NOTE_STREAM, 0, 0, 0};
    uint8_t *at = eprof_packet_begin(out, &header);
    memcpy(at, notes, size);
    return eprof_packet_end(out, at + size);
}

struct chunk_position eprof_chunk_walk(const struct chunk *chunk, struct chunk_position position, uint32_t used)
{
    const uint64_t salt_mask = (uint64_t)63 << EVENT_SALT_SHIFT;
    while (position.words < used) {
        uint64_t event = chunk->words[position.words];
        uint32_t next = position.words + 1 + event_arg_count(event);
        if ((event & salt_mask) != chunk_salt(chunk->ticket) || next > used)
            break;
        position.words = (uint16_t)next;
        position.events++;
    }
    return position;
}
