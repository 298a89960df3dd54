#include "board.h"

enum {
    SYS_OPEN = 1,
    SYS_WRITE0 = 4,
    SYS_WRITE = 5,
    SYS_EXIT = 0x18,
    MODE_WRITE_BINARY = 5,
    EXIT_NORMAL = 0x20026
};

int main(void);
void reset(void);
extern char stack_top[];

static uintptr_t capture;

static uintptr_t semihost(uintptr_t operation, uintptr_t argument)
{
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

void board_save(const void *bytes, size_t size)
{
    const uintptr_t call[] = {capture, (uintptr_t)bytes, size};
    semihost(SYS_WRITE, (uintptr_t)call);
}

void board_print(const char *label, uint32_t value)
{
    char text[13], *at = text + sizeof text;
    *--at = '\0';
    *--at = '\n';
    do
        *--at = (char)('0' + value % 10);
    while (value /= 10);
    *--at = ' ';
    semihost(SYS_WRITE0, (uintptr_t)label);
    semihost(SYS_WRITE0, (uintptr_t)at);
}

void reset(void)
{
    static const char name[] = "m4.eprof";
    const uintptr_t call[] = {(uintptr_t)name, MODE_WRITE_BINARY, sizeof name - 1};
    capture = semihost(SYS_OPEN, (uintptr_t)call);
    BOARD_TIMER[2] = UINT32_MAX; /* reload */
    BOARD_TIMER[1] = 100000;     /* so that the clock wraps early in the run */
    BOARD_TIMER[0] = 1;
    main();
    semihost(SYS_EXIT, EXIT_NORMAL);
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*entry)(void);
} vectors = {stack_top, reset};
