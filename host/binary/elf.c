#include "host/binary/elf.h"

#include <string.h>

enum { HEADER_BYTES = 52, SEGMENT_BYTES = 32, PT_LOAD = 1 };

struct memory_range memory_from(struct memory_range range, uint64_t address)
{
    uint64_t skipped = address - range.address;
    return skipped < range.size
               ? (struct memory_range){range.bytes + skipped, address, range.size - skipped}
               : (struct memory_range){0};
}

bool is_elf(const uint8_t *bytes, size_t size)
{
    return size >= HEADER_BYTES && memcmp(bytes, "\177ELF", 4) == 0;
}

struct memory_range elf_memory_from(const uint8_t *file, size_t size, uint64_t address)
{
    if (!is_elf(file, size) || file[4] != 1 || file[5] != 1)
        return (struct memory_range){0};
    uint64_t at = load_u32(file + 28);
    for (uint32_t left = load_u32(file + 44) & 0xFFFF; left && at + SEGMENT_BYTES <= size;
         left--, at += SEGMENT_BYTES) {
        uint64_t offset = load_u32(file + at + 4), length = load_u32(file + at + 16);
        if (load_u32(file + at) != PT_LOAD || offset + length > size)
            continue;
        struct memory_range found = memory_from(
            (struct memory_range){file + offset, load_u32(file + at + 8), length}, address);
        if (found.size)
            return found;
    }
    return (struct memory_range){0};
}
