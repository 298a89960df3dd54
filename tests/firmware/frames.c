/* 40 frames of known length, through the transport that TRANSPORT names. */
#include "common.h"

enum { BYTES, TEXT, SEMIHOSTING, RTT, DUMP, TABLE, RESET };
#ifndef TRANSPORT
#define TRANSPORT BYTES
#endif

static const int transport = TRANSPORT;
static struct eprof_row rows[4];
static struct eprof_table table = {.rows = rows, .row_count = 4};

static void drain(void)
{
    if (transport == BYTES || transport == RESET) {
        send_bytes();
    } else if (transport == TEXT) {
        put_line("\x1B[32m[00:01.5] <inf> app: 12, 34, 56\x1B[0m");
        eprof_print(put_line);
    } else if (transport == SEMIHOSTING) {
        eprof_semihost_drain("semihosted.eprof");
    } else if (transport == RTT) {
        eprof_rtt_drain();
    } else if (transport == TABLE) {
        eprof_table_update(&table);
    }
}

/* The emulator leaves RAM that the image does not cover as it is. */
static void reset_once(void)
{
    volatile uint32_t *has_reset = &REGISTER((uintptr_t)ram_end + 4096);
    if (*has_reset)
        return;
    *has_reset = 1;
    EPROF_FRAME_BEGIN("kws", 0);
    EPROF_STAGE("pre");
    drain();
    REGISTER(0xE000ED0C) = 0x05FA0004;
    for (;;)
        continue;
}

int main(void)
{
    static uint8_t rtt[4096];
    board_timer_start(BOARD_HZ / 1000, BOARD_KEEP_TIME);
    start_recording();
    if (transport == RTT)
        eprof_rtt_start(rtt, sizeof rtt);
    if (transport == DUMP)
        eprof_flight_recorder();
    for (uint32_t number = 0; number < 40; number++) {
        run_frame(number);
        drain();
    }
    if (transport == RESET)
        reset_once();
    if (transport != DUMP)
        eprof_stop();
    drain();
    if (transport == TABLE)
        eprof_table_print(&table, put_line);
    if (transport == DUMP || transport == RTT)
        board_save("ram.bin", ram_start, (size_t)(ram_end - ram_start));
    return 0;
}
