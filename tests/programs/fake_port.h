/* Runs the freestanding recorder and the Cortex-M clock on the host, against fake registers. */
#ifndef TESTS_FAKE_PORT_H
#define TESTS_FAKE_PORT_H

#define eprof_port_clock template_port_clock
#define eprof_port_lock template_port_lock
#include "recorder/ports/template/port.h"
#undef eprof_port_clock
#undef eprof_port_lock
#include "recorder/ports/cortex-m/clock.h"

void fake_instruction(void);
#define eprof_port_lock() (fake_instruction(), template_port_lock())
volatile uint32_t *fake_register(uint32_t address);
#undef EPROF_REGISTER
#define EPROF_REGISTER(address) (*fake_register(address))
#define EPROF_PORT_CORTEX_M 1

#endif
