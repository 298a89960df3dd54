/* The core's port for a single Cortex-M core with a 32-bit up-counter. */
#ifndef EPROF_PORT_H
#define EPROF_PORT_H

#include <stdint.h>

#define EPROF_PORT_INLINE static inline __attribute__((always_inline))
#define EPROF_PORT_NOINLINE __attribute__((noinline))
#define EPROF_REGISTER(address) (*(volatile uint32_t *)(address))

/* Define EPROF_TICKS() to use a timer that the firmware has started, in place of the DWT. */
#ifdef EPROF_TICKS
#define eprof_port_start() ((void)0)
#else
#define EPROF_TICKS() EPROF_REGISTER(0xE0001004) /* DWT_CYCCNT */
EPROF_PORT_INLINE void eprof_port_start(void)
{
    EPROF_REGISTER(0xE000EDFC) |= 1U << 24;  /* DEMCR.TRCENA */
    EPROF_REGISTER(0xE0001FB0) = 0xC5ACCE55; /* DWT_LAR: an M7 starts locked */
    EPROF_REGISTER(0xE0001000) |= 1U;        /* DWT_CTRL.CYCCNTENA */
}
#endif

EPROF_PORT_INLINE uint32_t eprof_port_ticks(void)
{
    return EPROF_TICKS();
}

EPROF_PORT_INLINE uint32_t eprof_port_lock(void)
{
    uint32_t primask;
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(primask)::"memory");
    return primask;
}

EPROF_PORT_INLINE void eprof_port_unlock(uint32_t primask)
{
    __asm__ volatile("msr primask, %0" ::"r"(primask) : "memory");
}

EPROF_PORT_INLINE void eprof_port_barrier(void)
{
    __asm__ volatile("" ::: "memory");
}

#endif
