/* Long work: spreading it over the cores, and saying how far it has come. */
#ifndef EDGEPROF_BASE_WORK_H
#define EDGEPROF_BASE_WORK_H

#include <stddef.h>

size_t worker_count(void);
/* Calls `task` once for each index, on up to worker_count() threads, and waits for all. */
void parallel_for(size_t count, void (*task)(void *context, size_t index), void *context);

/* The handler is called from any thread, but from one at a time. */
void on_progress(void (*handler)(const char *activity, const char *subject, double share));
void progress(const char *activity, const char *subject, double share);

#endif
