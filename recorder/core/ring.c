/* The recording side. Stamping and reserving happen under one lock, so that an interrupt cannot
 * put entries out of order. */
#include "recorder/core/ring.h"

#include "eprof_port.h"

int eprof_active;
struct ring eprof_ring;

static struct ring_entry *put(struct ring_entry *entry, uintptr_t what, uint32_t ticks)
{
    entry->what = what;
    entry->ticks = ticks;
    return ring_after(entry);
}

/* One entry stays empty, so that a full ring differs from an empty one. */
static size_t free_entries(const struct ring *ring, const struct ring_entry *head)
{
    ptrdiff_t ahead = ring->tail - head - 1;
    return (size_t)(ahead < 0 ? ahead + (ring->end - ring->begin) : ahead);
}

static void record_checked(const eprof_site *site, const uint64_t *args, size_t count)
{
    struct ring *ring = &eprof_ring;
    uint32_t saved = eprof_port_lock();
    struct ring_entry *head = ring->head;
    size_t room = free_entries(ring, head), needed = count + 2;
    if (room < needed) {
        ring->dropped++;
        ring->limit = ring->begin;
    } else {
        if (ring->dropped != ring->dropped_marked)
            head = put(head, RING_GAP, ring->dropped_marked = ring->dropped);
        head = put(head, (uintptr_t)site | count, eprof_port_ticks());
        for (size_t i = 0; i < count; i++)
            head = put(head, (uint32_t)args[i], (uint32_t)(args[i] >> 32));
        size_t before_end = (size_t)(ring->end - head) - 1;
        ring->limit = head + (room - needed < before_end ? room - needed : before_end);
        ring->head = head;
    }
    eprof_port_unlock(saved);
}

void eprof_mark(eprof_site *site)
{
    uint32_t saved = eprof_port_lock();
    struct ring_entry *head = eprof_ring.head;
    if (head < eprof_ring.limit) {
        head->what = (uintptr_t)site;
        head->ticks = eprof_port_ticks();
        eprof_ring.head = head + 1;
        eprof_port_unlock(saved);
        return;
    }
    eprof_port_unlock(saved);
    record_checked(site, NULL, 0);
}

void eprof_close(void)
{
    eprof_mark(NULL);
}

void eprof_mark_id(eprof_site *site, uint64_t id)
{
    record_checked(site, &id, 1);
}

void eprof_mark_pair(eprof_site *site, uint64_t first, uint64_t second)
{
    const uint64_t args[2] = {first, second};
    record_checked(site, args, 2);
}
