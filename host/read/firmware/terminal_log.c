/* The reader for saved terminal logs that hold a device's packets as lines of text. */
#include "host/read/firmware/unframe.h"
#include "host/read/reader.h"

static void note_packet(void *found, const uint8_t *bytes, const struct packet *packet)
{
    (void)bytes, (void)packet;
    *(bool *)found = true;
}

static bool recognises(struct reading_job *job)
{
    bool found = false;
    struct unframer unframer = {.on_packet = note_packet, .context = &found};
    const char *marker = span_find(job->head, WIRE_LINE_MARKER);
    if (marker)
        unframe(&unframer, (const uint8_t *)marker, (size_t)(job->head.end - marker));
    return found;
}

static void save_packet(void *spool, const uint8_t *bytes, const struct packet *packet)
{
    fwrite(bytes, 1, packet->size, spool);
}

static bool read_log(struct reading_job *job)
{
    FILE *spool = source_spool(job->source, job->problem);
    if (!spool)
        return false;
    struct unframer unframer = {.on_packet = save_packet, .context = spool};
    uint8_t bytes[WIRE_MAX_PACKET];
    for (uint64_t offset = 0, size;
         (size = source_read(job->source, offset, bytes, sizeof bytes)) != 0; offset += size)
        unframe(&unframer, bytes, (size_t)size);
    unframe_end(&unframer);
    return source_replace(job->source, spool, job->problem) && read_packets(job, "terminal log");
}

const struct reader terminal_log_reader = {"terminal logs with " WIRE_LINE_MARKER " lines", true,
                                           recognises, read_log};
