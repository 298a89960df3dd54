/* Describes what each column of a table holds, from its first rows. */
#ifndef EDGEPROF_READ_TEXT_COLUMN_SAMPLE_H
#define EDGEPROF_READ_TEXT_COLUMN_SAMPLE_H

#include "host/read/text/dialect.h"

void sample_columns(struct dialect *dialect, struct span body, size_t most_rows);
/* A row such as "total,1200,345" or "mean,12,3" under the frames. */
bool is_summary_row(const struct cells *cells);

#endif
