/* A packet a line, in base64, for a console that carries only text. */
#include <edgeprof/device.h>

#include "format/wire.h"

void eprof_print(eprof_put_line *put_line)
{
    static const char marker[] = WIRE_LINE_MARKER, digits[] = WIRE_LINE_DIGITS;
    uint8_t packet[EPROF_PACKET_MIN_BYTES];
    char line[sizeof marker + (sizeof packet * 8 + 5) / 6];
    for (size_t size; (size = eprof_pull_packet(packet, sizeof packet)) != 0;) {
        char *out = line;
        for (const volatile char *letter = marker; *letter;)
            *out++ = *letter++;
        for (size_t bit = 0; bit < 8 * size; bit += 6) {
            unsigned pair =
                (unsigned)packet[bit / 8] << 8 | (bit / 8 + 1 < size ? packet[bit / 8 + 1] : 0);
            *out++ = digits[pair >> (10 - bit % 8) & 63];
        }
        *out = '\0';
        put_line(line);
    }
}
