/* The capture as a file: who may write to it, and the pool that it holds while it is open. */
#ifndef EPROF_LINUX_CAPTURE_FILE_H
#define EPROF_LINUX_CAPTURE_FILE_H

#include "format/file_header.h"
#include "recorder/ports/linux/collect/system.h"

struct capture_file {
    struct held_file held;
    struct file_header header;
    bool fresh; /* it holds nothing of this run: eprof_capture_restart() comes next */
};

/* Opens `path` for run `run`, and returns with LOCK_SETUP held. A capture that is being written
 * with a pool inside, or that the same run wrote, is to be joined. A closed one of another run is
 * to be replaced. Anything else there is first moved to "path.old". EBUSY: it has a sole writer. */
int eprof_capture_open(struct capture_file *file, const char *path, uint64_t run);
bool eprof_capture_read_header(struct capture_file *file);
bool eprof_capture_has_writers(struct capture_file *file);
/* Leaves only the header. */
int eprof_capture_restart(struct capture_file *file);
int eprof_capture_write_header(struct capture_file *file);
uint64_t eprof_capture_size(struct capture_file *file);

/* Adds real, zeroed space at the file's end, unless the disk is nearly full. */
int eprof_capture_add_pool(struct capture_file *file);
/* Moves the packets that lie after the pool up to those before it, which end at `packets_end`. */
int eprof_capture_remove_pool(struct capture_file *file, uint64_t packets_end, uint64_t file_end);

/* Makes a range durable without writing the pool's pages back. */
void eprof_sync_range(int fd, uint64_t from, uint64_t to);
void eprof_sync_folder_of(const char *path);

#endif
