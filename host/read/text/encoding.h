/* Makes a source's text ASCII-compatible. Latin-1 needs no step here: names are mended as they
 * are interned. */
#ifndef EDGEPROF_READ_TEXT_ENCODING_H
#define EDGEPROF_READ_TEXT_ENCODING_H

#include "host/read/source.h"
#include "host/read/text/span.h"

/* Turns UTF-16 into UTF-8, and leaves out a byte-order mark and a zero-filled tail. */
bool decode_text(struct source *source, struct span head, struct texts *warnings,
                 struct problem *problem);
bool looks_binary(struct span head);

#endif
