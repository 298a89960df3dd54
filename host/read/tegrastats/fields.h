/* Splits the body of a tegrastats line into readings. Every JetPack version has other names, so
 * a field is known by its shape alone. */
#ifndef EDGEPROF_READ_TEGRASTATS_FIELDS_H
#define EDGEPROF_READ_TEGRASTATS_FIELDS_H

#include "host/read/text/span.h"
#include "host/trace/trace.h"

enum { FIELD_NAME_BYTES = 48 };

struct field {
    char name[FIELD_NAME_BYTES];
    enum sensor_kind kind;
    const char *unit;
    double value;
    bool is_part;
};

struct line_fields {
    struct field *items;
    size_t count, capacity;
};

/* Where "RAM used/totalMB" starts, which opens every line's body; NULL if it is not there. */
const char *find_tegrastats_body(struct span line);
/* Replaces what `fields` held. What is off, or of no known shape, gives no field. */
void split_tegrastats_fields(struct span body, struct line_fields *fields);

#endif
