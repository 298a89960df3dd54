/* What each input format provides. */
#ifndef EDGEPROF_READ_READER_H
#define EDGEPROF_READ_READER_H

#include "host/read/read.h"
#include "host/read/source.h"
#include "host/read/text/lines.h"

struct captures;

struct reading_job {
    struct trace *trace;
    const struct read_options *options;
    struct problem *problem;
    struct source *source;
    struct span head;          /* the source's first bytes; for text, whole lines */
    struct captures *captures; /* replayed together, once all are read */
};

struct reader {
    const char *description;
    bool is_text;
    bool (*recognises)(struct span head);
    bool (*read)(struct reading_job *job);
};

extern const struct reader capture_reader, tegrastats_reader, table_reader;

#endif
