#include "format/packet.h"

#include "format/crc32c.h"

uint8_t *eprof_put_number(uint8_t *out, uint64_t value)
{
    return varint_put(out, value);
}

uint8_t *eprof_packet_begin(uint8_t *packet, const struct packet_header *header)
{
    packet[0] = WIRE_SYNC_0;
    packet[1] = WIRE_SYNC_1;
    packet[2] = WIRE_VERSION;
    /* A loop over the fields takes half the flash of a call for each. */
    uint8_t *out = packet + WIRE_PREFIX_BYTES;
    for (size_t at = 0; at < sizeof *header; at += sizeof(uint64_t))
        out = eprof_put_number(out, *(const uint64_t *)(const void *)((const char *)header + at));
    return out;
}

uint8_t *eprof_packet_end(uint8_t *packet, uint8_t *records_end)
{
    size_t covered = (size_t)(records_end - packet);
    packet[3] = (uint8_t)(covered + WIRE_CRC_BYTES);
    packet[4] = (uint8_t)((covered + WIRE_CRC_BYTES) >> 8);
    uint32_t crc = eprof_crc32c(packet, covered);
    for (int i = 0; i < WIRE_CRC_BYTES; i++, crc >>= 8)
        *records_end++ = (uint8_t)crc;
    return records_end;
}

uint8_t *eprof_put_text(uint8_t *out, const char *text, size_t limit)
{
    size_t size = 0;
    while (size < limit && text[size])
        size++;
    while (size && ((uint8_t)text[size] & 0xC0) == 0x80)
        size--;
    out = eprof_put_number(out, size);
    while (size--)
        *out++ = (uint8_t)*text++;
    return out;
}

uint8_t *eprof_note_begin(uint8_t *note, enum wire_note type)
{
    note[0] = (uint8_t)WIRE_HEAD(WIRE_NOTE, type);
    return note + NOTE_HEAD_BYTES;
}

/* The length always takes two bytes, so that the fields need not move. */
uint8_t *eprof_note_end(uint8_t *note, uint8_t *fields_end)
{
    size_t size = (size_t)(fields_end - note) - NOTE_HEAD_BYTES;
    note[1] = (uint8_t)(size | 0x80);
    note[2] = (uint8_t)(size >> 7);
    return fields_end;
}

uint8_t *eprof_put_number_note(uint8_t *note, enum wire_note type, uint64_t value)
{
    return eprof_note_end(note, eprof_put_number(eprof_note_begin(note, type), value));
}
