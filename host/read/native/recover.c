/* After a kill the pool in a file is exact. After a power cut its pages are of different ages, so
 * only what a chunk says of itself is trusted. Events that are also in packets are skipped later,
 * by their numbers. */
#include "format/pool.h"
#include "host/read/native/captures.h"

static uint8_t *room_for_packet(struct capture *capture)
{
    if (capture->recovered.capacity - capture->recovered.count < WIRE_MAX_PACKET) {
        capture->recovered.capacity = 2 * capture->recovered.capacity + WIRE_MAX_PACKET;
        capture->recovered.items =
            reallocate(capture->recovered.items, capture->recovered.capacity, 1);
    }
    return capture->recovered.items + capture->recovered.count;
}

static void keep_packet(struct capture *capture, const uint8_t *end)
{
    capture->recovered.count = (size_t)(end - capture->recovered.items);
}

static void recover_chunk(struct capture *capture, const struct chunk *chunk)
{
    if (chunk->kind == CHUNK_NOTES && chunk->used <= CHUNK_NOTE_BYTES)
        keep_packet(capture, eprof_encode_notes(chunk->boot, 0, chunk->words, chunk->used,
                                                room_for_packet(capture)));
    if (chunk->kind != CHUNK_EVENTS || chunk->used > CHUNK_WORDS ||
        chunk->stream == WIRE_NOTE_STREAM)
        return;
    struct chunk_position position = {0, 0};
    uint32_t sound = eprof_chunk_walk(chunk, position, chunk->used).words;
    while (position.words < sound)
        keep_packet(capture, eprof_chunk_encode_events(chunk, sound, &position, 0,
                                                       room_for_packet(capture)));
}

static void recover_losses(struct capture *capture, const struct pool *pool)
{
    for (const struct pool_process *process = pool->processes;
         process < pool->processes + POOL_PROCESSES; process++) {
        uint8_t note[NOTE_HEAD_BYTES + VARINT_MAX_BYTES];
        size_t size =
            (size_t)(eprof_put_number_note(note, WIRE_NOTE_LOSS, process->dropped) - note);
        if (process->boot && process->dropped)
            keep_packet(capture,
                        eprof_encode_notes(process->boot, 0, note, size, room_for_packet(capture)));
    }
}

bool capture_recover_pool(struct capture *capture)
{
    uint64_t offset = capture->header.pool_offset, bytes = capture->header.pool_bytes;
    if (offset > capture->source.size ||
        bytes > POOL_CONTROL_BYTES + (uint64_t)POOL_MAX_CHUNKS * CHUNK_BYTES)
        return false;
    struct pool *pool = allocate(1, sizeof *pool);
    source_read(&capture->source, offset, pool, sizeof *pool);
    /* Without the magic, either the pool never reached the disk or packets have moved into its
     * place. Both are read rightly as packets. */
    bool is_pool = pool->magic == POOL_MAGIC;
    if (is_pool)
        recover_losses(capture, pool);
    free(pool);

    struct chunk chunk;
    for (uint64_t at = POOL_CONTROL_BYTES;
         is_pool && at + CHUNK_BYTES <= bytes &&
         source_read(&capture->source, offset + at, &chunk, sizeof chunk) == sizeof chunk;
         at += CHUNK_BYTES)
        recover_chunk(capture, &chunk);
    return is_pool;
}

void capture_add_recovered(struct capture *capture, struct trace *trace)
{
    struct packet packet;
    for (size_t at = 0; at < capture->recovered.count &&
                        eprof_packet_parse(capture->recovered.items + at,
                                           capture->recovered.count - at, &packet) == PACKET_WHOLE;
         at += packet.size)
        capture_add_packet(capture, trace, &packet,
                           (struct packet_place){.offset = at, .recovered = true});
}
