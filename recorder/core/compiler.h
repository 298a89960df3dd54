/* All that the freestanding recorder needs of a compiler beyond C99. The ports' few instructions
 * are in their own port.h. */
#ifndef EPROF_CORE_COMPILER_H
#define EPROF_CORE_COMPILER_H

#if defined(__GNUC__) || defined(__clang__)
#define EPROF_INLINE static inline __attribute__((always_inline, unused))
#define EPROF_NOINLINE __attribute__((noinline))
#define EPROF_ASM __asm__ volatile
#else
#define EPROF_INLINE static inline
#define EPROF_NOINLINE
#define EPROF_ASM __asm volatile /* IAR takes GCC's operand syntax in this spelling */
#endif

#ifndef EPROF_REGISTER
#define EPROF_REGISTER(address) (*(volatile uint32_t *)(address))
#endif

#endif
