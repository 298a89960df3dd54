#include "format/chunk.h"

#include <stdbool.h>
#include <string.h>

enum {
    RUN = 32,
    MAX_EVENT_BYTES = 3 + 6 + 1 + 3 * VARINT_MAX_BYTES,
    /* A thread is named in its first packet, and again now and then in case that one is lost. */
    THREAD_NAME_EVERY = 16
};

struct encoder {
    const uint64_t *word;
    uint8_t *out;
    uint64_t ticks;
};

/* The varint of a number below 2^14, as a little-endian word; `more` is all ones if it has two
 * bytes. */
static inline uint32_t small_varint(uint32_t value, uint32_t *more)
{
    *more = (int32_t)value >= 0x80 ? UINT32_MAX : 0;
    return value + (value & 0x3F80) + (*more & 0x80);
}

/* Where a burst of zones spends its time: RUN events that are close together and have no
 * arguments. The first loop has no branch, so that it vectorises. Like the pool, this is for
 * little-endian machines. Returns NULL for any other run. `words[-1]` is the event before. */
static inline __attribute__((always_inline)) uint8_t *put_run_inline(const uint64_t *words,
                                                                     uint8_t *out)
{
    uint32_t bytes[RUN], sizes[RUN];
    uint64_t misfits = 0;
    for (int i = 0; i < RUN; i++) {
        uint64_t ticks = (words[i] >> EVENT_TICKS_SHIFT) - (words[i - 1] >> EVENT_TICKS_SHIFT);
        uint64_t site_and_args = words[i] & ((1U << EVENT_SALT_SHIFT) - 1);
        misfits |= ticks | site_and_args;
        uint32_t site = (uint32_t)site_and_args, delta = (uint32_t)ticks, long_head, long_delta;
        uint32_t closes = site ? 0 : UINT32_MAX;
        uint32_t head = small_varint((WIRE_HEAD(WIRE_CLOSE, delta) & closes) |
                                         (WIRE_HEAD(WIRE_MARK, site) & ~closes),
                                     &long_head);
        uint32_t tail = small_varint(delta, &long_delta) << 8;
        bytes[i] = head | (tail << 8 & long_head) | (tail & ~long_head);
        sizes[i] = 1 - long_head + ((1 - long_delta) & ~closes);
    }
    if (misfits >> 12)
        return NULL;
    for (int i = 0; i < RUN; i++) {
        memcpy(out, &bytes[i], sizeof *bytes);
        out += sizes[i];
    }
    return out;
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static uint8_t *put_run_avx2(const uint64_t *words, uint8_t *out)
{
    return put_run_inline(words, out);
}
#endif

static uint8_t *put_run(const uint64_t *words, uint8_t *out)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return put_run_avx2(words, out);
#endif
    return put_run_inline(words, out);
}

static inline struct encoder put_any(struct encoder at, const uint64_t *end)
{
    uint64_t event = *at.word++, ticks = event >> EVENT_TICKS_SHIFT, site = event & WIRE_MAX_SITE;
    /* Counters of two cores can disagree by a few ticks. */
    uint64_t delta = ticks < at.ticks ? 0 : ticks - at.ticks;
    uint32_t count = event_arg_count(event);
    count = count < end - at.word ? count : (uint32_t)(end - at.word);
    at.ticks += delta;
    if (site == 0) {
        at.out = varint_put(at.out, WIRE_HEAD(WIRE_CLOSE, delta));
        return at;
    }
    at.out =
        varint_put(varint_put(at.out, WIRE_HEAD(count ? WIRE_MARK_ARGS : WIRE_MARK, site)), delta);
    if (count)
        *at.out++ = (uint8_t)count;
    while (count--)
        at.out = varint_put(at.out, *at.word++);
    return at;
}

static uint8_t *put_thread(const struct chunk *chunk, uint8_t *note)
{
    char name[CHUNK_NAME_BYTES + 1] = "";
    memcpy(name, chunk->thread_name, CHUNK_NAME_BYTES);
    uint8_t *out = eprof_put_number(eprof_note_begin(note, WIRE_NOTE_THREAD), chunk->thread_id);
    return eprof_note_end(note, eprof_put_text(out, name, CHUNK_NAME_BYTES));
}

uint8_t *eprof_chunk_encode_events(const struct chunk *chunk, uint32_t used,
                                   struct chunk_position *position, uint64_t sequence, uint8_t *out)
{
    const uint64_t *first = chunk->words + position->words, *end = chunk->words + used;
    struct encoder at = {first, out, *first >> EVENT_TICKS_SHIFT};
    const struct packet_header header = {chunk->boot,    sequence,
                                         chunk->stream,  chunk->first_event + position->events,
                                         chunk->dropped, chunk->base_ticks + at.ticks};
    at.out = eprof_packet_begin(out, &header);
    if (position->words == 0 && (chunk->first_event == 0 || chunk->ticket % THREAD_NAME_EVERY == 0))
        at.out = put_thread(chunk, at.out);

    const uint8_t *full = out + WIRE_MAX_PACKET - WIRE_CRC_BYTES - MAX_EVENT_BYTES;
    ptrdiff_t arg_words = 0;
    /* The first few go singly, so that a full chunk ends with a whole run. */
    const uint64_t *singly_to = first + 1 + (end - first - 1) % RUN;
    for (const uint64_t *plain = NULL; at.word < end && at.out < full;) {
        bool may_run = at.word >= singly_to && at.word - 1 == plain && end - at.word >= RUN &&
                       (full - at.out) / 4 >= RUN;
        uint8_t *run_end =
            may_run && *plain >> EVENT_TICKS_SHIFT == at.ticks ? put_run(at.word, at.out) : NULL;
        if (run_end) {
            plain = at.word + RUN - 1;
            at = (struct encoder){plain + 1, run_end, *plain >> EVENT_TICKS_SHIFT};
            continue;
        }
        if (may_run)
            singly_to = at.word + RUN;
        plain = at.word;
        at = put_any(at, end);
        arg_words += at.word - plain - 1;
    }
    position->words = (uint16_t)(at.word - chunk->words);
    position->events = (uint16_t)(position->events + (at.word - first) - arg_words);
    return eprof_packet_end(out, at.out);
}

uint8_t *eprof_encode_notes(uint32_t boot, uint64_t sequence, const void *notes, size_t size,
                            uint8_t *out)
{
    const struct packet_header header = {boot, sequence, WIRE_NOTE_STREAM, 0, 0, 0};
    uint8_t *at = eprof_packet_begin(out, &header);
    memcpy(at, notes, size);
    return eprof_packet_end(out, at + size);
}

struct chunk_position eprof_chunk_walk(const struct chunk *chunk, struct chunk_position position,
                                       uint32_t used)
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
