#include "format/scan.h"

#include "format/crc32c.h"

enum packet_status eprof_packet_parse(const uint8_t *bytes, size_t size, struct packet *packet)
{
    if ((size > 0 && bytes[0] != WIRE_SYNC_0) || (size > 1 && bytes[1] != WIRE_SYNC_1))
        return PACKET_MALFORMED;
    if (size < WIRE_PREFIX_BYTES)
        return PACKET_INCOMPLETE;
    packet->version = bytes[2];
    packet->size = bytes[3] | (size_t)bytes[4] << 8;
    if (packet->size < WIRE_MIN_PACKET || packet->size > WIRE_MAX_PACKET)
        return PACKET_MALFORMED;
    if (size < packet->size)
        return PACKET_INCOMPLETE;

    const uint8_t *crc = bytes + packet->size - WIRE_CRC_BYTES;
    if (load_u32(crc) != eprof_crc32c(bytes, (size_t)(crc - bytes)))
        return PACKET_MALFORMED;
    if (packet->version != WIRE_VERSION)
        return PACKET_WHOLE;

    struct fields fields = {bytes + WIRE_PREFIX_BYTES, crc};
    packet->header.boot = fields_number(&fields);
    packet->header.sequence = fields_number(&fields);
    packet->header.stream = fields_number(&fields);
    packet->header.first_event = fields_number(&fields);
    packet->header.dropped = fields_number(&fields);
    packet->header.ticks = fields_number(&fields);
    packet->records = fields;
    return fields.at ? PACKET_WHOLE : PACKET_MALFORMED;
}

bool eprof_packet_has_end(const struct packet *packet)
{
    if (packet->version != WIRE_VERSION || packet->header.stream != WIRE_NOTE_STREAM)
        return false;
    struct fields records = packet->records;
    for (struct record record; record_next(&records, &record);)
        if (record.form == WIRE_NOTE && record.operand == WIRE_NOTE_END)
            return true;
    return false;
}
