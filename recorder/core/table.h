/* What the on-device table's two halves share. */
#ifndef EPROF_CORE_TABLE_H
#define EPROF_CORE_TABLE_H

#include "recorder/core/ring.h"

/* The least number of ticks in a bin. */
uint64_t eprof_table_bin_start(const struct eprof_row *row, uint32_t bin);

#endif
