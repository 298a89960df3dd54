/* What the test firmwares share. */
#ifndef TESTS_FIRMWARE_COMMON_H
#define TESTS_FIRMWARE_COMMON_H

#include "board.h"
#include "eprof.h"

static inline void start_recording(void)
{
    static uint32_t events[512];
    static const struct eprof_config config = {
        .buffer = events, .buffer_bytes = sizeof events, .clock_hz = BOARD_HZ, .emulated = 1};
    eprof_start(&config);
}

static inline void send_bytes(void)
{
    uint8_t bytes[20];
    for (size_t size; (size = eprof_pull(bytes, sizeof bytes)) != 0;)
        board_uart_write(bytes, size);
}

static inline int put_line(const char *line)
{
    while (*line)
        board_uart_write(line++, 1);
    board_uart_write("\r\n", 2);
    return 0;
}

/* Stages of 100,000 instructions, and of 2,500,000 or more, which spans several of SysTick's wraps.
 */
static inline void run_frame(uint32_t number)
{
    EPROF_FRAME_BEGIN("kws", UINT64_C(1) << 40 | number);
    EPROF_STAGE("pre");
    board_spin(100000);
    EPROF_STAGE("infer");
    EPROF_VALUE("level", -(int32_t)number);
    EPROF_LAYER_BEGIN(eprof_layer_site("net", 3, "CONV"));
    board_spin(2500000 + number % 10 * 100000);
    EPROF_LAYER_END();
    EPROF_FRAME_END();
}

#endif
