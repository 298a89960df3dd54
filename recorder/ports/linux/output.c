#include "recorder/ports/linux/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recorder/ports/linux/collect/collector.h"
#include "recorder/ports/linux/collect/run_notes.h"

static struct {
    enum { TO_RECORD, TO_FILE, TO_FOLDER } kind;
    char path[PATH_MAX];
    uint64_t run;
    struct collector collector;
} output = {.collector.file.held.fd = -1};

enum { RUN_PID_SHIFT = 40 };

/* Stays the same across exec, and differs after a reboot. */
static uint64_t own_identity(const struct own_status *status)
{
    const uint64_t parts[] = {(uint64_t)getpid(), status->start_time};
    return parts[0] << RUN_PID_SHIFT |
           eprof_hash(eprof_kernel_boot(), parts, sizeof parts) >> (64 - RUN_PID_SHIFT);
}

/* A run is named after its first process. Children learn the name from the environment, so that
 * they add to the capture even when their parent has closed it. */
static void choose_run(void)
{
    const char *inherited = getenv("EPROF_RUN");
    struct own_status status = eprof_own_status();
    output.run = inherited ? strtoull(inherited, NULL, 16) : own_identity(&status);
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, output.run);
    /* setenv could crash another thread's getenv. */
    if (!inherited && status.threads <= 1)
        setenv("EPROF_RUN", text, 0);
}

bool eprof_output_configure(void)
{
    const char *pool = secure_getenv("EPROF_POOL"), *path = secure_getenv("EPROF_OUT");
    if (pool && *pool) {
        output.kind = TO_RECORD;
        snprintf(output.path, sizeof output.path, "%s", pool);
        return true;
    }
    if (!path || !*path)
        return false;

    char folder[PATH_MAX] = "";
    bool relative = *path != '/' && getcwd(folder, sizeof folder);
    if (snprintf(output.path, sizeof output.path, "%s%s%s", folder, relative ? "/" : "", path) >=
        (int)sizeof output.path) {
        eprof_warn("not recording: the path in EPROF_OUT is too long");
        return false;
    }
    choose_run();
    /* A child in another working folder must find the same file. */
    if (relative && getenv("EPROF_RUN") && eprof_own_status().threads <= 1)
        setenv("EPROF_OUT", output.path, 1);
    if (output.path[strlen(output.path) - 1] == '/')
        mkdir(output.path, 0777);
    struct stat status;
    output.kind = stat(output.path, &status) == 0 && S_ISDIR(status.st_mode) ? TO_FOLDER : TO_FILE;
    return true;
}

/* The mapping keeps the open file, and so the slot's lock, for as long as the process can write:
 * closing descriptors does not end it, and exec and any kind of death do. */
static int join_pool(struct pool_view *view, const char *path, uint64_t offset, uint64_t bytes)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);
    struct stat status;
    if (fd < 0)
        return errno;
    int error = fstat(fd, &status) == 0 ? 0 : errno;
    if (!error && offset + bytes > (uint64_t)status.st_size)
        error = EPROTO;
    if (!error)
        error = eprof_pool_map(view, fd, offset, bytes ? bytes : (uint64_t)status.st_size);
    if (!error)
        error = eprof_pool_join(view, fd);
    if (error)
        eprof_pool_unmap(view);
    close(fd);
    return error;
}

static void run_suffix(char suffix[32])
{
    snprintf(suffix, 32, "-%08" PRIx32 ".eprof", (uint32_t)output.run);
}

static int create_in_folder(char path[PATH_MAX])
{
    char suffix[32];
    run_suffix(suffix);
    for (int number = 0;; number++) {
        if (snprintf(path, PATH_MAX, "%s/%.64s-%d-%d%s", output.path, program_invocation_short_name,
                     getpid(), number, suffix) >= PATH_MAX)
            return ENAMETOOLONG;
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0)
            return close(fd) == 0 ? 0 : errno;
        if (errno != EEXIST)
            return errno;
    }
}

/* Where the file cannot hold a pool, a private one still records, but a kill loses its events. */
static int create_pool(struct collector *collector)
{
    struct capture_file *file = &collector->file;
    uint64_t end = eprof_capture_size(file);
    int error = eprof_capture_add_pool(file);
    if (!error) {
        error = eprof_pool_map(&collector->view, file->held.fd, file->header.pool_offset,
                               file->header.pool_bytes);
    } else {
        eprof_warn("%s cannot hold the event buffer (%s): only this process is recorded, and a "
                   "crash would lose its last events",
                   file->held.path, strerror(error));
        eprof_lock(file->held.fd, LOCK_SOLE_WRITER, 0);
        error = eprof_pool_map(&collector->view, -1, 0,
                               pool_bytes(eprof_pool_wanted_chunks(UINT64_MAX)));
    }
    if (error)
        return error;
    eprof_pool_format(&collector->view);
    struct pool_collector_state *state = &collector->view.pool->collector;
    state->end_before_pool = end;
    state->file_end = state->synced_end =
        file->header.pool_bytes ? file->header.pool_offset + file->header.pool_bytes : end;
    eprof_describe_run(&collector->view, NULL);
    file->header.closed = false;
    return eprof_capture_write_header(file);
}

static int map_existing_pool(struct collector *collector)
{
    const struct file_header *header = &collector->file.header;
    if (header->pool_offset + header->pool_bytes > eprof_capture_size(&collector->file))
        return EPROTO;
    return eprof_pool_map(&collector->view, collector->file.held.fd, header->pool_offset,
                          header->pool_bytes);
}

static int join_file(struct pool_view *view, struct collector *collector)
{
    const struct file_header *header = &collector->file.header;
    int error = collector->file.fresh ? eprof_capture_restart(&collector->file) : 0;
    if (!error)
        error = header->pool_bytes ? map_existing_pool(collector) : create_pool(collector);
    if (!error)
        error = eprof_collector_prepare(collector);
    if (error)
        return error;
    if (header->pool_bytes)
        return join_pool(view, collector->file.held.path, header->pool_offset, header->pool_bytes);
    *view = collector->view;
    return eprof_pool_join(view, -1);
}

static void warn_if_undrained(int error)
{
    if (error)
        eprof_warn("no thread can drain the event buffer (%s): once it is full, events are dropped",
                   strerror(error));
}

static int open_file(struct pool_view *view, const char *path)
{
    struct collector *collector = &output.collector;
    collector->outside_pool_fd = -1;
    int error = eprof_capture_open(&collector->file, path, output.run);
    if (error)
        return error;
    error = join_file(view, collector);
    eprof_unlock(collector->file.held.fd, LOCK_SETUP);
    if (error) {
        eprof_collector_release(collector);
        return error;
    }
    warn_if_undrained(eprof_collector_start(collector));
    return 0;
}

bool eprof_output_open(struct pool_view *view)
{
    char path[PATH_MAX];
    memcpy(path, output.path, sizeof path);
    int error = output.kind == TO_FOLDER ? create_in_folder(path) : 0;
    if (!error)
        error = output.kind == TO_RECORD ? join_pool(view, path, 0, 0) : open_file(view, path);
    if (error == EUSERS)
        eprof_warn("process %d is not recorded: %d others are recording at once", getpid(),
                   POOL_PROCESSES - 1);
    else if (error && output.kind == TO_RECORD)
        eprof_warn("process %d is not recorded: it cannot reach `edgeprof record` (%s)", getpid(),
                   strerror(error));
    else if (error)
        eprof_warn("process %d is not recorded: %s: %s. Point EPROF_OUT at a file or folder that "
                   "it can write",
                   getpid(), path,
                   error == EBUSY ? "another recorder is writing it" : strerror(error));
    return !error;
}

static void close_if_abandoned(const char *path)
{
    struct collector *collector = &output.collector;
    struct capture_file *file = &collector->file;
    /* The lock keeps out a process that is between making its pool and joining it. */
    if (eprof_hold(&file->held, path, 0) == 0 && eprof_lock(file->held.fd, LOCK_SETUP, 0) == 0 &&
        eprof_capture_read_header(file) && file->header.pool_bytes &&
        !eprof_capture_has_writers(file) && map_existing_pool(collector) == 0 &&
        eprof_collector_prepare(collector) == 0)
        eprof_collector_finish(collector, POOL_RUN_SLOT);
    eprof_collector_release(collector);
}

/* A process that ends by exec or _exit leaves its pool in its file. The run's first one tidies up.
 */
static void close_abandoned_files(void)
{
    DIR *folder = output.run >> RUN_PID_SHIFT == (uint64_t)getpid() ? opendir(output.path) : NULL;
    if (!folder)
        return;
    char suffix[32], path[PATH_MAX + NAME_MAX + 2];
    run_suffix(suffix);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        snprintf(path, sizeof path, "%s/%s", output.path, entry->d_name);
        if (strstr(entry->d_name, suffix))
            close_if_abandoned(path);
    }
    closedir(folder);
}

void eprof_output_close(const struct pool_view *view)
{
    if (output.kind == TO_RECORD)
        return;
    struct collector *collector = &output.collector;
    eprof_collector_stop(collector);
    if (!eprof_collector_hold_open(collector))
        return;
    bool is_private = view->pool == collector->view.pool;
    /* Threads that are still running must not write where the pool's space is about to go. */
    if (!is_private &&
        mmap(view->pool, (size_t)pool_bytes(view->chunk_count), PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED)
        return;
    eprof_collector_finish(collector, view->slot);
    if (collector->write_error)
        eprof_warn("%s could not be written in full (%s); `edgeprof report` counts what was lost",
                   collector->file.held.path, strerror(collector->write_error));
    if (is_private)
        collector->view.pool = NULL;
    eprof_collector_release(collector);
    if (output.kind == TO_FOLDER)
        close_abandoned_files();
}

void eprof_output_pause(void)
{
    if (output.kind != TO_RECORD)
        eprof_collector_pause(&output.collector);
}

void eprof_output_resume(void)
{
    int error = output.kind == TO_RECORD ? 0 : eprof_collector_resume(&output.collector);
    warn_if_undrained(error);
}

void eprof_output_disown(struct pool_view *view)
{
    if (view->pool == output.collector.view.pool)
        view->pool = NULL;
    eprof_pool_unmap(view);
    eprof_collector_release(&output.collector);
}
