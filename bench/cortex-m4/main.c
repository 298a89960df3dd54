/* Counts the instructions that the freestanding core spends on zones 1,000 ticks apart, then
 * records frames of known length and overfills the ring, for the tests to read back. */
#include <edgeprof/device.h>

#include "board.h"

enum { ROUNDS = 10, PAIRS = 500, FRAMES = 50, OVERFILL_PAIRS = 1500, PACKET_BYTES = 128 };

static uint32_t ring[4096];
static uint8_t wire[16384];
static uint32_t wire_bytes, pull_ticks;

/* Two instructions a turn. */
static void spin(uint32_t ticks)
{
    uint32_t turns = ticks * BOARD_INSTRUCTIONS_PER_TICK / 2;
    __asm__ volatile("1: subs %0, #1\n\tbne 1b" : "+r"(turns)::"cc");
}

static void drain(void)
{
    size_t used = 0, size;
    uint32_t start = EPROF_TICKS();
    while ((size = eprof_pull(wire + used, PACKET_BYTES)) != 0)
        used += size;
    pull_ticks += EPROF_TICKS() - start;
    wire_bytes += used;
    board_save(wire, used);
}

__attribute__((noinline)) static uint32_t time_bare(void)
{
    uint32_t start = EPROF_TICKS();
    for (int i = 0; i < PAIRS; i++) {
        spin(1000);
        spin(1000);
    }
    return EPROF_TICKS() - start;
}

__attribute__((noinline)) static uint32_t time_zones(void)
{
    uint32_t start = EPROF_TICKS();
    for (int i = 0; i < PAIRS; i++) {
        EPROF_ZONE_BEGIN("kernel");
        spin(1000);
        EPROF_ZONE_END();
        spin(1000);
    }
    return EPROF_TICKS() - start;
}

static void record_frames(void)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        EPROF_FRAME_BEGIN("kws", UINT64_C(1) << 40 | (uint64_t)frame);
        EPROF_STAGE("pre");
        spin(2500);
        EPROF_VALUE("level", -frame);
        EPROF_STAGE("infer");
        spin(10000);
        EPROF_FRAME_END();
        drain();
    }
}

static void overfill(void)
{
    for (int i = 0; i < OVERFILL_PAIRS; i++) {
        EPROF_ZONE_BEGIN("flood");
        spin(100);
        EPROF_ZONE_END();
    }
    drain();
    EPROF_VALUE("after the flood", 1);
}

int main(void)
{
    eprof_start(ring, sizeof ring / sizeof *ring, BOARD_CLOCK_HZ, 0xC0FFEE42);
    uint32_t record_ticks = 0;
    for (int round = 0; round < ROUNDS; round++) {
        record_ticks += time_zones() - time_bare();
        drain();
    }
    board_print("pairs", ROUNDS * PAIRS);
    board_print("record_instructions", record_ticks * BOARD_INSTRUCTIONS_PER_TICK);
    board_print("pull_instructions", pull_ticks * BOARD_INSTRUCTIONS_PER_TICK);
    board_print("wire_bytes", wire_bytes);

    record_frames();
    overfill();
    eprof_stop();
    drain();
    return 0;
}
