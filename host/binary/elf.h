/* What a 32-bit little-endian ELF file loads, by address. */
#ifndef EDGEPROF_BINARY_ELF_H
#define EDGEPROF_BINARY_ELF_H

#include "format/scan.h"
#include "host/base/memory.h"

/* Bytes that stood at an address on a device. */
struct memory_range {
    const uint8_t *bytes;
    uint64_t address, size;
};

/* The part of `range` from `address` on; empty if that is outside it. */
struct memory_range memory_from(struct memory_range range, uint64_t address);
bool is_elf(const uint8_t *bytes, size_t size);
/* The same for the loaded segment that holds `address`; empty too for a damaged file. */
struct memory_range elf_memory_from(const uint8_t *file, size_t size, uint64_t address);

#endif
