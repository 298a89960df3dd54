/* Counts the instructions that the freestanding core spends on zones 1,000 ticks apart. QEMU has no
 * cycle counter, so the clock is a register of the board that is read in the same way. */
#include "board.h"
#include "eprof.h"

#define COUNTER REGISTER(0x40028018)
enum {
    ROUNDS = 10,
    PAIRS = 500,
    INSTRUCTIONS_A_TICK = 1000000000 / BOARD_HZ,
    APART = 1000 * INSTRUCTIONS_A_TICK
};

static uint32_t ring[4096];
static uint8_t wire[8192];
static uint32_t wire_bytes, pull_ticks;

static void drain(void)
{
    size_t used = 0, size;
    uint32_t start = COUNTER;
    while ((size = eprof_pull_packet(wire + used, EPROF_PACKET_MIN_BYTES)) != 0)
        used += size;
    pull_ticks += COUNTER - start;
    wire_bytes += used;
    board_uart_write(wire, used);
}

__attribute__((noinline)) static uint32_t time_bare(void)
{
    uint32_t start = COUNTER;
    for (int i = 0; i < PAIRS; i++) {
        board_spin(APART);
        board_spin(APART);
    }
    return COUNTER - start;
}

__attribute__((noinline)) static uint32_t time_zones(void)
{
    uint32_t start = COUNTER;
    for (int i = 0; i < PAIRS; i++) {
        EPROF_ZONE_BEGIN("kernel");
        board_spin(APART);
        EPROF_ZONE_END();
        board_spin(APART);
    }
    return COUNTER - start;
}

int main(void)
{
    static const struct eprof_config config = {.buffer = ring,
                                               .buffer_bytes = sizeof ring,
                                               .clock_hz = BOARD_HZ,
                                               .counter = &COUNTER,
                                               .boot = 0xC0FFEE42,
                                               .emulated = 1};
    eprof_start(&config);
    uint32_t record_ticks = 0;
    for (int round = 0; round < ROUNDS; round++) {
        record_ticks += time_zones() - time_bare();
        drain();
    }
    board_print("pairs", ROUNDS * PAIRS);
    board_print("record_instructions", record_ticks * INSTRUCTIONS_A_TICK);
    board_print("pull_instructions", pull_ticks * INSTRUCTIONS_A_TICK);
    board_print("wire_bytes", wire_bytes);

    /* So that the sizes include all that a pipeline uses. */
    EPROF_FRAME_BEGIN("sizes", 0);
    EPROF_VALUE("sizes", 0);
    eprof_heartbeat();
    eprof_stop();
    drain();
    return 0;
}
