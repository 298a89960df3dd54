#include "board.h"

enum {
    SYS_OPEN = 1,
    SYS_WRITE0 = 4,
    SYS_WRITE = 5,
    SYS_EXIT = 0x18,
    MODE_WRITE_BINARY = 5,
    EXIT_NORMAL = 0x20026
};

void board_print(const char *label, uint32_t value)
{
    char text[13], *at = text + sizeof text;
    *--at = '\0';
    *--at = '\n';
    do
        *--at = (char)('0' + value % 10);
    while (value /= 10);
    *--at = ' ';
    board_semihost(SYS_WRITE0, (uintptr_t)label);
    board_semihost(SYS_WRITE0, (uintptr_t)at);
}

void board_save(const char *path, const void *bytes, size_t size)
{
    uintptr_t call[] = {(uintptr_t)path, MODE_WRITE_BINARY, 0};
    while (path[call[2]])
        call[2]++;
    call[0] = board_semihost(SYS_OPEN, (uintptr_t)call);
    call[1] = (uintptr_t)bytes;
    call[2] = size;
    board_semihost(SYS_WRITE, (uintptr_t)call);
}

void board_exit(void)
{
    board_semihost(SYS_EXIT, EXIT_NORMAL);
}

/* Compilers call these even in freestanding code. */
void *memset(void *to, int byte, size_t size)
{
    while (size--)
        ((volatile char *)to)[size] = (char)byte;
    return to;
}

void *memcpy(void *to, const void *from, size_t size)
{
    while (size--)
        ((volatile char *)to)[size] = ((const char *)from)[size];
    return to;
}
