#include "format/crc32c.h"

/* Four bits at a time: a byte table would take half of a microcontroller core's flash budget. */
static uint32_t crc_by_table(uint32_t crc, const uint8_t *bytes, size_t size)
{
    static const uint32_t table[16] = {
        0x00000000, 0x105EC76F, 0x20BD8EDE, 0x30E349B1, 0x417B1DBC, 0x5125DAD3,
        0x61C69362, 0x7198540D, 0x82F63B78, 0x92A8FC17, 0xA24BB5A6, 0xB21572C9,
        0xC38D26C4, 0xD3D3E1AB, 0xE330A81A, 0xF36E6F75,
    };
    /* Tested at the bottom, which -Os would not do by itself. */
    const uint8_t *end = bytes + size;
    if (size)
        do {
            crc ^= *bytes++;
            crc = crc >> 4 ^ table[crc & 15];
            crc = crc >> 4 ^ table[crc & 15];
        } while (bytes != end);
    return crc;
}

#if defined(__GNUC__) && defined(__x86_64__)
#define CRC_TARGET __attribute__((target("sse4.2")))
#define CRC_WORD(crc, word) ((crc) = (uint32_t)__builtin_ia32_crc32di(crc, word))
#define CRC_AVAILABLE() (__builtin_cpu_init(), __builtin_cpu_supports("sse4.2"))
#elif defined(__GNUC__) && defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#define CRC_TARGET
#define CRC_WORD(crc, word) \
    __asm__(".arch_extension crc\n\tcrc32cx %w0, %w0, %1" : "+r"(crc) : "r"(word))
#define CRC_AVAILABLE() (getauxval(AT_HWCAP) & HWCAP_CRC32)
#endif

#ifdef CRC_WORD
CRC_TARGET static uint32_t crc_by_instruction(uint32_t crc, const uint8_t *bytes, size_t size)
{
    for (; size >= 8; size -= 8, bytes += 8) {
        uint64_t word;
        __builtin_memcpy(&word, bytes, sizeof word);
        CRC_WORD(crc, word);
    }
    return crc_by_table(crc, bytes, size);
}
#endif

uint32_t eprof_crc32c(const uint8_t *bytes, size_t size)
{
#ifdef CRC_WORD
    if (CRC_AVAILABLE())
        return ~crc_by_instruction(UINT32_MAX, bytes, size);
#endif
    return ~crc_by_table(UINT32_MAX, bytes, size);
}
