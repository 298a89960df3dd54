/* On the mps2-an521, one core hands frames to the other. Prints the least and the most that the
 * crossings can have taken in all, by its own readings of the shared counter. */
#include "common.h"

#define COUNTER REGISTER(0x50302018)
enum { FRAMES = 30 };

static volatile uint32_t sent, done, before_sent, after_sent, least, most;

static void second_core(void)
{
    for (;;) {
        while (done == sent)
            __asm__ volatile("wfe");
        board_spin(50000);
        least += COUNTER - after_sent;
        EPROF_DEQUEUE("to_core_1", done);
        most += COUNTER - before_sent;
        EPROF_STAGE("infer");
        board_spin(300000);
        EPROF_FRAME_END();
        done++;
    }
}

int main(void)
{
    static uint32_t events[512], stack[256];
    __attribute__((aligned(1024))) static const struct {
        void *stack;
        void (*entry)(void);
    } vectors = {stack + 256, second_core};
    static const struct eprof_config config = {.buffer = events,
                                               .buffer_bytes = sizeof events,
                                               .clock_hz = BOARD_HZ,
                                               .counter = &COUNTER,
                                               .emulated = 1};
    eprof_start(&config);
    REGISTER(0x50021114) = (uintptr_t)&vectors;
    REGISTER(0x50021118) = 0;
    while (sent < FRAMES) {
        EPROF_FRAME_BEGIN("dual", sent);
        EPROF_STAGE("pre");
        board_spin(100000);
        before_sent = COUNTER;
        EPROF_ENQUEUE("to_core_1", sent);
        after_sent = COUNTER;
        sent++;
        do {
            send_bytes();
            __asm__ volatile("wfe");
        } while (done != sent);
    }
    eprof_stop();
    send_bytes();
    board_print("least", least);
    board_print("most", most);
    return 0;
}
