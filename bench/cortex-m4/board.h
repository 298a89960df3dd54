/* The little that the firmware needs of QEMU's mps2-an386: a timer, and files by semihosting. */
#ifndef BENCH_BOARD_H
#define BENCH_BOARD_H

#include <stddef.h>
#include <stdint.h>

/* With -icount shift=0 an instruction takes a virtual nanosecond, and the timers tick at 25 MHz. */
#define BOARD_CLOCK_HZ 25000000
#define BOARD_INSTRUCTIONS_PER_TICK 40
#define BOARD_TIMER ((volatile uint32_t *)0x40000000)
#define EPROF_TICKS() (~BOARD_TIMER[1]) /* it counts down */

void board_save(const void *bytes, size_t size); /* appends to m4.eprof */
void board_print(const char *label, uint32_t value);

#endif
