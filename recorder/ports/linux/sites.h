/* The process's sites. Each distinct kind and name gets one id and its own copy of the text, so
 * that nothing points into a library that may be unloaded. The caller holds the process's lock. */
#ifndef EPROF_LINUX_SITES_H
#define EPROF_LINUX_SITES_H

#include <edgeprof/eprof.h>

#include "recorder/ports/linux/collect/pool_use.h"

struct site_key {
    uint8_t kind;
    const char *name;
    const char *model; /* this and `index` are for layers */
    uint32_t index;
};

/* NULL when ids or memory have run out. The site's own `id` is set once it is published. */
eprof_site *eprof_sites_find(const struct site_key *key);
/* Puts the names that the pool lacks into it. False if it is too full for them. */
bool eprof_sites_publish(struct pool_view *view);
/* For a forked child, whose pool has none of them. */
void eprof_sites_unpublish(void);
bool eprof_sites_all_published(void);

#endif
