/* Sites for names that are known only at run time. There is no heap, so they come from a fixed
 * pool, and the text is not copied. */
#include "recorder/core/ring.h"

#ifndef EPROF_NAMED_SITES
#define EPROF_NAMED_SITES 32
#endif

static struct layer_site site_pool[EPROF_NAMED_SITES];

static eprof_site *pooled_site(uint8_t kind, const char *name, const char *model, uint32_t index)
{
    /* The host counts events of kind 0 as lost. */
    static eprof_site unstorable = {"", NULL, 0, 0};
    for (struct layer_site *entry = site_pool; entry < site_pool + EPROF_NAMED_SITES; entry++) {
        uint32_t state = eprof_port_lock();
        if (!entry->site.kind) {
            entry->site.kind = kind;
            entry->site.name = name;
            entry->model = model;
            entry->index = index;
        }
        eprof_port_unlock(state);
        if (entry->site.kind == kind && entry->index == index &&
            same_text(entry->site.name, name) && same_text(entry->model, model))
            return &entry->site;
    }
    return &unstorable;
}

eprof_site *eprof_named_site(enum eprof_kind kind, const char *name)
{
    return pooled_site((uint8_t)kind, name ? name : "", "", 0);
}

eprof_site *eprof_layer_site(const char *model, uint32_t index, const char *op)
{
    return pooled_site(EPROF_KIND_LAYER, op ? op : "", model ? model : "", index);
}
