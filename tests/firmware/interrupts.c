/* Two levels of interrupt record at every point of the main loop's recording and pulling. The
 * upper one starts frames, which the main loop finishes between its own. */
#include "common.h"

static volatile uint32_t timers, lowers, in_lower, nested, started, stopping = 1;

static void lower(void)
{
    in_lower = 1;
    EPROF_INTERRUPT_BEGIN("lower");
    EPROF_ZONE_BEGIN("in lower");
    board_spin(lowers % 4 ? 200 : 26000);
    EPROF_ZONE_END();
    lowers++;
    EPROF_INTERRUPT_END();
    in_lower = 0;
}

static void timer(void)
{
    BOARD_KEEP_TIME();
    if (stopping)
        return;
    EPROF_INTERRUPT_BEGIN("timer");
    nested += in_lower;
    if (++timers % 8 == 0) {
        EPROF_FRAME_BEGIN("sensor", started);
        EPROF_STAGE("dma");
        EPROF_ENQUEUE("to_main", started);
        started++;
    }
    EPROF_INTERRUPT_END();
    if (timers % 5 == 0)
        board_raise(lower);
}

int main(void)
{
    uint32_t finished = 0;
    board_timer_start(BOARD_HZ / 40000, timer);
    start_recording();
    for (uint32_t id = 0; id < 1500; id++) {
        stopping = id == 1499;
        EPROF_FRAME_BEGIN("main", id);
        EPROF_STAGE("work");
        for (uint32_t i = 0; i < 5; i++) {
            EPROF_ZONE_BEGIN("in main");
            board_spin(1000 + 2 * (id % 97));
            EPROF_ZONE_END();
        }
        EPROF_FRAME_END();
        for (; finished < started; finished++) {
            EPROF_DEQUEUE("to_main", finished);
            EPROF_FRAME_END();
        }
        send_bytes();
    }
    eprof_stop();
    send_bytes();
    board_print("timer", timers);
    board_print("lower", lowers);
    board_print("nested", nested);
    board_print("sensor", started);
    return 0;
}
