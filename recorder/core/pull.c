/* The pulling side: turns ring entries into packets, numbers the sites, and sends their names. */
#include "eprof_port.h"
#include "format/packet.h"
#include "recorder/core/ring.h"

enum {
    EVENT_STREAM = 1,
    MAX_EVENT_BYTES = 3 + 5 + 1 + 2 * VARINT_MAX_BYTES,
    MAX_NAME_BYTES = 48, /* with the largest header, a name still fits the smallest packet */
    MAX_SITE_NOTE_BYTES = NOTE_HEAD_BYTES + 5 + MAX_NAME_BYTES,
    /* After this many packets every name is sent again, for a host that attached late. */
    REPEAT_EVERY = 256
};

static struct {
    uint64_t ticks; /* the last event's time, widened */
    uint64_t events;
    eprof_site *sites;  /* newest first */
    eprof_site *unsent; /* where the current round of names goes on */
    uint32_t boot, clock_hz, sequence, dropped;
    uint16_t site_count;
    uint8_t rounds; /* rounds of notes that are owed */
    uint8_t ended;
} link;

void eprof_start(uint32_t *buffer, size_t words, uint32_t clock_hz, uint32_t boot)
{
    struct ring *ring = &eprof_ring;
    eprof_active = 0;
    ring->begin = ring->limit = ring->head = ring->tail = (struct ring_entry *)(void *)buffer;
    ring->end = ring->begin + words * sizeof *buffer / sizeof *ring->begin;
    ring->dropped = ring->dropped_marked = link.dropped = link.sequence = link.ended = 0;
    link.events = 0;
    link.boot = boot;
    link.clock_hz = clock_hz;
    link.rounds = 2;
    eprof_port_start();
    link.ticks = eprof_port_ticks();
    eprof_active = ring->end > ring->begin;
}

void eprof_stop(void)
{
    eprof_active = 0;
}

static uint8_t *begin_packet(uint8_t *packet, uint32_t stream)
{
    const struct packet_header header = {link.boot,   link.sequence, stream,
                                         link.events, link.dropped,  link.ticks};
    if (++link.sequence % REPEAT_EVERY == 0 && !link.rounds)
        link.rounds = 1;
    return eprof_packet_begin(packet, &header);
}

static uint8_t *put_notes(uint8_t *out, const uint8_t *end)
{
    if (!link.unsent) {
        link.rounds--;
        link.unsent = link.sites;
        out = eprof_put_number_note(out, WIRE_NOTE_CLOCK, link.clock_hz);
    }
    for (; link.unsent && end - out >= MAX_SITE_NOTE_BYTES; link.unsent = link.unsent->next) {
        uint8_t *note = out;
        out = eprof_put_number(eprof_note_begin(note, WIRE_NOTE_SITE), link.unsent->id);
        *out++ = link.unsent->kind;
        out = eprof_note_end(note, eprof_put_text(out, link.unsent->name, MAX_NAME_BYTES));
    }
    return out;
}

static eprof_site *site_of(const struct ring_entry *entry)
{
    return (eprof_site *)(entry->what & ~(uintptr_t)RING_ARG_MASK);
}

/* Numbers all the waiting sites at once, so that their names share packets. */
static void number_new_sites(struct ring_entry *entry, const struct ring_entry *head)
{
    while (entry != head) {
        eprof_site *site = site_of(entry);
        if (entry->what > RING_GAP && !site->id) {
            site->id = ++link.site_count;
            site->next = link.sites;
            link.sites = site;
        }
        for (size_t skip = (entry->what & RING_ARG_MASK) + 1; skip; skip--)
            entry = ring_after(entry);
    }
    link.rounds = 2;
}

/* A 64-bit shift costs several instructions on these cores. */
EPROF_PORT_INLINE uint8_t *put_u32(uint8_t *out, uint32_t value)
{
    if (value >= 0x80)
        do
            *out++ = (uint8_t)(value | 0x80);
        while ((value >>= 7) >= 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Stops before a gap or an unnamed site: each needs another packet first. */
EPROF_PORT_NOINLINE static uint8_t *put_events(uint8_t *out, const uint8_t *full,
                                               const struct ring_entry *head)
{
    struct ring_entry *entry = eprof_ring.tail;
    uint64_t ticks = link.ticks;
    uint32_t events = 0;
    do {
        uintptr_t what = entry->what;
        uint32_t delta = entry->ticks - (uint32_t)ticks, count = what & RING_ARG_MASK;
        if (what == RING_CLOSE) {
            out = delta >> 30 ? eprof_put_number(out, WIRE_HEAD(WIRE_CLOSE, (uint64_t)delta))
                              : put_u32(out, WIRE_HEAD(WIRE_CLOSE, delta));
        } else if (what == RING_GAP || !site_of(entry)->id) {
            break;
        } else if (!count) {
            out = put_u32(put_u32(out, WIRE_HEAD(WIRE_MARK, site_of(entry)->id)), delta);
        } else {
            out = eprof_put_number(out, WIRE_HEAD(WIRE_MARK_ARGS, site_of(entry)->id));
            out = eprof_put_number(out, delta);
            for (*out++ = (uint8_t)count; count; count--) {
                entry = ring_after(entry);
                out = eprof_put_number(out, (uint64_t)entry->ticks << 32 | entry->what);
            }
        }
        ticks += delta;
        events++;
        entry = ring_after(entry);
    } while (entry != head && out < full);
    link.ticks = ticks;
    link.events += events;
    eprof_port_barrier();
    eprof_ring.tail = entry;
    return out;
}

size_t eprof_pull(uint8_t *packet, size_t capacity)
{
    struct ring *ring = &eprof_ring;
    if (capacity < EPROF_PULL_MIN_BYTES || !ring->begin)
        return 0;
    uint8_t *out,
        *end = packet + (capacity < WIRE_MAX_PACKET ? capacity : WIRE_MAX_PACKET) - WIRE_CRC_BYTES;
    uint32_t now = eprof_port_ticks();
    const struct ring_entry *head = ring->head;
    eprof_port_barrier();
    if (ring->tail != head && ring->tail->what == RING_GAP) {
        link.dropped = ring->tail->ticks;
        ring->tail = ring_after(ring->tail);
    }
    if (ring->tail != head && ring->tail->what != RING_CLOSE && !site_of(ring->tail)->id)
        number_new_sites(ring->tail, head);

    if (link.rounds || link.unsent) {
        out = put_notes(begin_packet(packet, WIRE_NOTE_STREAM), end);
    } else if (ring->tail != head) {
        out = put_events(begin_packet(packet, EVENT_STREAM), end - MAX_EVENT_BYTES, head);
    } else if (!eprof_active && !link.ended) {
        link.ended = 1;
        out = eprof_put_number_note(begin_packet(packet, WIRE_NOTE_STREAM), WIRE_NOTE_LOSS,
                                    ring->dropped);
        out = eprof_note_end(out, eprof_note_begin(out, WIRE_NOTE_END));
    } else {
        /* An empty pull keeps the widened time current across wraps that no event sees. */
        link.ticks += (uint32_t)(now - (uint32_t)link.ticks);
        return 0;
    }
    return (size_t)(eprof_packet_end(packet, out) - packet);
}
