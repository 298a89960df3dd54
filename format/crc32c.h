/* CRC-32C (Castagnoli): the CRC for which both x86-64 and ARMv8 have an instruction. */
#ifndef EPROF_FORMAT_CRC32C_H
#define EPROF_FORMAT_CRC32C_H

#include <stddef.h>
#include <stdint.h>

uint32_t eprof_crc32c(const uint8_t *bytes, size_t size);

#endif
