/* A file on the debugger's computer. Each call halts the core, and faults if no debugger is there.
 */
#include "recorder/core/port.h"

#ifdef EPROF_PORT_SEMIHOSTS

int eprof_semihost_drain(const char *path)
{
    enum { OPEN = 1, WRITE = 5, MODE_WRITE_BINARY = 5 };
    static uintptr_t handle; /* a valid one is not 0 */
    uint8_t packet[2 * EPROF_PACKET_MIN_BYTES];
    if (!handle) {
        uintptr_t call[3] = {(uintptr_t)path, MODE_WRITE_BINARY, 0};
        while (((const volatile char *)path)[call[2]])
            call[2]++;
        uintptr_t opened = eprof_port_semihost(OPEN, call);
        if (opened == UINTPTR_MAX)
            return -1;
        handle = opened;
    }
    for (size_t size; (size = eprof_pull_packet(packet, sizeof packet)) != 0;) {
        const uintptr_t call[3] = {handle, (uintptr_t)packet, size};
        if (eprof_port_semihost(WRITE, call) != 0)
            return -1;
    }
    return 0;
}

#endif
