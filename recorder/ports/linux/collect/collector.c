#include "recorder/ports/linux/collect/collector.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "recorder/ports/linux/collect/clock.h"

enum {
    POLL_MS = 10,
    BUSY_POLL_MS = 2, /* chunks are then reused while they are still in the cache */
    BUSY_CHUNKS = 32,
    SYNC_EVERY_MS = 500,
    CLOSE_PATIENCE_MS = 5000
};

static bool pool_is_inside(const struct collector *collector)
{
    return collector->file.header.pool_bytes != 0;
}

/* Returns false once the collector is told to stop. */
static bool rest(struct collector *collector, int milliseconds)
{
    int64_t until = clock_ns(CLOCK_MONOTONIC) + (int64_t)milliseconds * 1000000;
    const struct timespec deadline = {(time_t)(until / 1000000000), (long)(until % 1000000000)};
    pthread_mutex_lock(&collector->mutex);
    if (!collector->stopping)
        pthread_cond_timedwait(&collector->wake, &collector->mutex, &deadline);
    bool stopping = collector->stopping;
    pthread_mutex_unlock(&collector->mutex);
    return !stopping;
}

static void count_cpu(struct collector *collector, int64_t *counted_ns)
{
    int64_t used = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    ADD(collector->cpu_ns, (uint64_t)(used - *counted_ns));
    *counted_ns = used;
}

static int drain(struct collector *collector, enum drain_depth depth, uint32_t leaving_slot)
{
    int fd = eprof_held_fd(&collector->file.held);
    bool shared = pool_is_inside(collector);
    int error = shared ? eprof_lock(fd, LOCK_DRAIN, depth == DRAIN_DUE ? 0 : CLOSE_PATIENCE_MS) : 0;
    if (error)
        return error;
    const struct drain_request request = {
        depth, fd, shared ? fd : collector->outside_pool_fd, leaving_slot,
        __atomic_exchange_n(&collector->cpu_ns, 0, __ATOMIC_RELAXED)};
    error = eprof_drain(collector->drainer, &request);
    if (shared)
        eprof_unlock(fd, LOCK_DRAIN);
    if (!collector->write_error)
        collector->write_error = error;
    return error;
}

static void *keep_draining(void *argument)
{
    struct collector *collector = argument;
    struct pool *pool = collector->view.pool;
    pthread_setname_np(pthread_self(), "eprof-drain");
    uint64_t tickets_seen = 0;
    int64_t counted_ns = 0;
    for (int pause = BUSY_POLL_MS; rest(collector, pause);) {
        uint64_t tickets = LOAD(pool->tickets);
        pause = tickets - tickets_seen >= BUSY_CHUNKS ? BUSY_POLL_MS : POLL_MS;
        if (tickets == tickets_seen &&
            clock_ns(CLOCK_MONOTONIC) < LOAD(pool->collector.flush_due_ns))
            continue;
        tickets_seen = tickets;
        drain(collector, DRAIN_DUE, POOL_RUN_SLOT);
        count_cpu(collector, &counted_ns);
    }
    return NULL;
}

/* After pthread_exit() in main, a process ends with its last thread. These must not count. */
static void exit_if_program_is_done(const struct collector *collector)
{
    struct own_status status = eprof_own_status();
    if (status.main_thread_gone && status.threads <= collector->thread_count + 1)
        exit(0);
}

static void *keep_syncing(void *argument)
{
    struct collector *collector = argument;
    struct pool_collector_state *state = &collector->view.pool->collector;
    pthread_setname_np(pthread_self(), "eprof-sync");
    int64_t counted_ns = 0;
    for (bool first = true; rest(collector, SYNC_EVERY_MS); first = false) {
        int fd = eprof_held_fd(&collector->sync_file);
        uint64_t from = LOAD(state->synced_end), to = LOAD(state->file_end);
        if (first) {
            eprof_sync_range(fd, 0, FILE_HEADER_BYTES);
            eprof_sync_folder_of(collector->sync_file.path);
        }
        if (from < to) {
            eprof_sync_range(fd, from, to);
            STORE(state->synced_end, to);
        }
        count_cpu(collector, &counted_ns);
        exit_if_program_is_done(collector);
    }
    return NULL;
}

int eprof_collector_prepare(struct collector *collector)
{
    collector->sync_file = collector->file.held;
    collector->sync_file.fd = -1;
    collector->write_error = collector->thread_count = 0;
    collector->cpu_ns = 0;
    collector->drainer = eprof_drainer_new(&collector->view);
    return collector->drainer ? 0 : ENOMEM;
}

/* The threads take none of the program's signals, and not its real-time priority. */
static int start_thread(struct collector *collector, void *(*run)(void *))
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t *thread = &collector->threads[collector->thread_count];
    int error = pthread_create(thread, NULL, run, collector);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error) {
        pthread_setschedparam(*thread, SCHED_OTHER, &(struct sched_param){0});
        collector->thread_count++;
    }
    return error;
}

int eprof_collector_start(struct collector *collector)
{
    pthread_condattr_t on_monotonic;
    pthread_condattr_init(&on_monotonic);
    pthread_condattr_setclock(&on_monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&collector->wake, &on_monotonic);
    pthread_condattr_destroy(&on_monotonic);
    pthread_mutex_init(&collector->mutex, NULL);
    collector->stopping = false;
    eprof_held_fd(&collector->sync_file);

    pthread_mutex_lock(&collector->mutex);
    int error = start_thread(collector, keep_draining);
    if (!error)
        error = start_thread(collector, keep_syncing);
    pthread_mutex_unlock(&collector->mutex);
    return error;
}

void eprof_collector_stop(struct collector *collector)
{
    if (!collector->thread_count)
        return;
    pthread_mutex_lock(&collector->mutex);
    collector->stopping = true;
    pthread_cond_broadcast(&collector->wake);
    pthread_mutex_unlock(&collector->mutex);
    for (int i = 0; i < collector->thread_count; i++)
        if (!pthread_equal(collector->threads[i], pthread_self()))
            pthread_join(collector->threads[i], NULL);
    collector->thread_count = 0;
}

static void mark_closed(struct collector *collector)
{
    collector->file.header.closed = true;
    eprof_capture_write_header(&collector->file);
    fdatasync(eprof_held_fd(&collector->file.held));
    eprof_sync_folder_of(collector->file.held.path);
}

/* If the disk refuses the last packets, the pool stays in the file, and a reader recovers it. */
static void leave_inside_pool(struct collector *collector, uint32_t leaving_slot)
{
    int fd = eprof_held_fd(&collector->file.held);
    if (eprof_lock(fd, LOCK_SETUP, CLOSE_PATIENCE_MS) != 0)
        return;
    const struct pool *pool = collector->view.pool;
    if (drain(collector, DRAIN_ALL, leaving_slot) == 0 && !eprof_pool_has_processes(pool) &&
        drain(collector, DRAIN_CLOSE, leaving_slot) == 0) {
        struct pool_collector_state state = pool->collector;
        eprof_pool_unmap(&collector->view);
        if (eprof_capture_remove_pool(&collector->file, state.end_before_pool, state.file_end) == 0)
            mark_closed(collector);
    }
    eprof_unlock(fd, LOCK_SETUP);
}

uint64_t eprof_collector_finish(struct collector *collector, uint32_t leaving_slot)
{
    if (pool_is_inside(collector)) {
        leave_inside_pool(collector, leaving_slot);
        return 0;
    }
    uint64_t unsaved =
        drain(collector, DRAIN_CLOSE, leaving_slot) ? eprof_unsaved_events(&collector->view) : 0;
    collector->file.header.unsaved_events += unsaved;
    mark_closed(collector);
    return unsaved;
}

void eprof_collector_release(struct collector *collector)
{
    eprof_pool_unmap(&collector->view);
    eprof_let_go(&collector->file.held);
    if (collector->drainer)
        eprof_let_go(&collector->sync_file);
    free(collector->drainer);
    collector->drainer = NULL;
    collector->thread_count = 0;
}
