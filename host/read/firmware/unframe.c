#include "host/read/firmware/unframe.h"

#include <string.h>

enum { MARKER_BYTES = sizeof WIRE_LINE_MARKER - 1 };

/* Sets `*used` to the characters that the packet took. */
static enum packet_status parse_line(const uint8_t *text, size_t size, uint8_t *bytes,
                                     struct packet *packet, size_t *used)
{
    static const char digits[] = WIRE_LINE_DIGITS;
    if (memcmp(text, WIRE_LINE_MARKER, MIN_OF(size, MARKER_BYTES)) != 0)
        return PACKET_MALFORMED;
    size_t count = 0;
    uint32_t bits = 0, bit_count = 0;
    for (*used = MARKER_BYTES; *used < size;) {
        const char *digit = memchr(digits, text[(*used)++], sizeof digits - 1);
        if (!digit)
            return PACKET_MALFORMED;
        bits = bits << 6 | (uint32_t)(digit - digits);
        if ((bit_count += 6) < 8)
            continue;
        bytes[count++] = (uint8_t)(bits >> (bit_count -= 8));
        enum packet_status status = eprof_packet_parse(bytes, count, packet);
        if (status != PACKET_INCOMPLETE)
            return status;
    }
    return PACKET_INCOMPLETE;
}

/* A damaged length would otherwise hold back the good packets behind it. */
static bool holds_later_packet(const uint8_t *bytes, size_t size)
{
    struct packet packet;
    for (size_t at = 1; at < size; at++)
        if (bytes[at] == WIRE_SYNC_0 &&
            eprof_packet_parse(bytes + at, size - at, &packet) == PACKET_WHOLE)
            return true;
    return false;
}

static void take_waiting(struct unframer *unframer, bool at_end)
{
    size_t at = 0;
    while (at < unframer->count) {
        const uint8_t *from = unframer->waiting + at;
        uint8_t decoded[WIRE_MAX_PACKET];
        struct packet packet;
        size_t used = 0;
        bool is_line = *from == (uint8_t)WIRE_LINE_MARKER[0];
        enum packet_status status =
            is_line ? parse_line(from, unframer->count - at, decoded, &packet, &used)
                    : eprof_packet_parse(from, unframer->count - at, &packet);
        if (status == PACKET_INCOMPLETE && !at_end &&
            !holds_later_packet(from, unframer->count - at))
            break;
        if (status == PACKET_WHOLE) {
            unframer->on_packet(unframer->context, is_line ? decoded : from, &packet);
            unframer->after_line = is_line;
            at += is_line ? used : packet.size;
            continue;
        }
        if (unframer->on_other && !(unframer->after_line && (*from == '\r' || *from == '\n')))
            unframer->on_other(unframer->context, *from);
        unframer->after_line &= *from == '\r';
        at++;
    }
    unframer->count -= at;
    memmove(unframer->waiting, unframer->waiting + at, unframer->count);
}

void unframe(struct unframer *unframer, const uint8_t *bytes, size_t size)
{
    for (size_t piece; size; bytes += piece, size -= piece) {
        piece = MIN_OF(size, sizeof unframer->waiting - unframer->count);
        memcpy(unframer->waiting + unframer->count, bytes, piece);
        unframer->count += piece;
        take_waiting(unframer, false);
    }
}

void unframe_end(struct unframer *unframer)
{
    take_waiting(unframer, true);
}
