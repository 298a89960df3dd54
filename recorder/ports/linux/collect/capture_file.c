#include "recorder/ports/linux/collect/capture_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "recorder/ports/linux/collect/pool_use.h"

enum {
    SETUP_PATIENCE_MS = 5000,
    MIN_FILE_POOL_CHUNKS = 256,
    SLIDE_STEP_BYTES = 256 * 1024,
    /* Past this, the file system is asked to drop the pool's blocks, which copies nothing. */
    SLIDE_MAX_BYTES = 1024 * 1024
};

bool eprof_capture_read_header(struct capture_file *file)
{
    uint8_t bytes[FILE_HEADER_BYTES];
    ssize_t size = pread(eprof_held_fd(&file->held), bytes, sizeof bytes, 0);
    return size > 0 && eprof_file_header_decode(bytes, (size_t)size, &file->header);
}

bool eprof_capture_has_writers(struct capture_file *file)
{
    return eprof_locked_by_another(eprof_held_fd(&file->held), LOCK_FIRST_PROCESS, POOL_PROCESSES);
}

/* A device's capture has no header. */
static bool ends_with_end_packet(const struct capture_file *file, off_t size)
{
    uint8_t tail[128];
    ssize_t count = pread(file->held.fd, tail, sizeof tail,
                          size > (off_t)sizeof tail ? size - (off_t)sizeof tail : 0);
    struct packet packet;
    for (ssize_t at = 0; at < count; at++)
        if (eprof_packet_parse(tail + at, (size_t)(count - at), &packet) == PACKET_WHOLE &&
            packet.size == (size_t)(count - at))
            return eprof_packet_has_end(&packet);
    return false;
}

/* EAGAIN: the name now stands for another file, or none. */
static int judge(struct capture_file *file, uint64_t run)
{
    struct stat status;
    if (stat(file->held.path, &status) != 0 || status.st_ino != file->held.inode)
        return EAGAIN;
    if (S_ISREG(status.st_mode) && eprof_locked_by_another(file->held.fd, LOCK_SOLE_WRITER, 1))
        return EBUSY;
    bool empty = !S_ISREG(status.st_mode) || status.st_size == 0;
    bool is_capture = !empty && eprof_capture_read_header(file);
    file->fresh = !is_capture || (file->header.run != run &&
                                  !(file->header.pool_bytes && eprof_capture_has_writers(file)));
    if (!file->fresh)
        return 0;
    if (empty || (is_capture ? file->header.closed : ends_with_end_packet(file, status.st_size))) {
        file->header = (struct file_header){.run = run};
        return 0;
    }
    /* Perhaps the only record of a crash, which a restarted service must not destroy. */
    char aside[PATH_MAX + 8];
    snprintf(aside, sizeof aside, "%s.old", file->held.path);
    if (rename(file->held.path, aside) != 0)
        return errno;
    eprof_warn("%s was not a closed capture, so it is kept as %s", file->held.path, aside);
    return EAGAIN;
}

int eprof_capture_open(struct capture_file *file, const char *path, uint64_t run)
{
    int error = EAGAIN;
    for (int attempt = 0; attempt < 8 && error == EAGAIN; attempt++) {
        error = eprof_hold(&file->held, path, O_CREAT);
        if (!error)
            error = eprof_lock(file->held.fd, LOCK_SETUP, SETUP_PATIENCE_MS);
        if (!error)
            error = judge(file, run);
        if (error)
            eprof_let_go(&file->held);
    }
    return error;
}

int eprof_capture_write_header(struct capture_file *file)
{
    uint8_t bytes[FILE_HEADER_BYTES];
    eprof_file_header_encode(&file->header, bytes);
    return eprof_write_at(eprof_held_fd(&file->held), bytes, sizeof bytes, 0) == sizeof bytes
               ? 0
               : errno;
}

int eprof_capture_restart(struct capture_file *file)
{
    /* EINVAL: a device, which has nothing to cut. */
    if (ftruncate(eprof_held_fd(&file->held), 0) != 0 && errno != EINVAL)
        return errno;
    return eprof_capture_write_header(file);
}

uint64_t eprof_capture_size(struct capture_file *file)
{
    struct stat status;
    bool known =
        fstat(eprof_held_fd(&file->held), &status) == 0 && status.st_size > FILE_HEADER_BYTES;
    return known ? (uint64_t)status.st_size : FILE_HEADER_BYTES;
}

static uint64_t page_floor(uint64_t offset)
{
    return offset - offset % (uint64_t)sysconf(_SC_PAGESIZE);
}

int eprof_capture_add_pool(struct capture_file *file)
{
    int fd = eprof_held_fd(&file->held);
    struct statvfs disk;
    if (fstatvfs(fd, &disk) != 0)
        return errno;
    uint64_t size = eprof_capture_size(file),
             offset = page_floor(size - 1) + (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize, limit = eprof_file_size_limit();
    if (limit < offset + room)
        room = limit > offset ? limit - offset : 0;
    /* Most of what is left is for the packets, and for the program's own files. */
    uint32_t chunks = eprof_pool_wanted_chunks(room / 4);
    if (chunks < MIN_FILE_POOL_CHUNKS)
        return ENOSPC;
    int error = posix_fallocate(fd, (off_t)offset, (off_t)pool_bytes(chunks));
    if (error)
        return ftruncate(fd, (off_t)size) == 0 ? error : errno;
    file->header.pool_offset = offset;
    file->header.pool_bytes = pool_bytes(chunks);
    return 0;
}

/* The copy is durable before the original goes; in between, a reader skips the repeats. */
static int slide_down(int fd, uint64_t from, uint64_t end, uint64_t to)
{
    char *buffer = malloc(SLIDE_STEP_BYTES);
    bool copied = buffer != NULL;
    while (copied && from < end) {
        ssize_t size = pread(
            fd, buffer, end - from < SLIDE_STEP_BYTES ? (size_t)(end - from) : SLIDE_STEP_BYTES,
            (off_t)from);
        copied = size > 0 && eprof_write_at(fd, buffer, (size_t)size, to) == (size_t)size;
        from += (uint64_t)size;
        to += (uint64_t)size;
    }
    int error = copied ? 0 : errno;
    free(buffer);
    if (!error && (fdatasync(fd) != 0 || ftruncate(fd, (off_t)to) != 0))
        error = errno;
    return error;
}

int eprof_capture_remove_pool(struct capture_file *file, uint64_t packets_end, uint64_t file_end)
{
    int fd = eprof_held_fd(&file->held);
    uint64_t offset = file->header.pool_offset, bytes = file->header.pool_bytes;
    file->header.pool_offset = file->header.pool_bytes = 0;
    int error = eprof_capture_write_header(file);
    if (error || ftruncate(fd, (off_t)file_end) != 0)
        return errno;
    /* Spares the disk the pool's dirty pages. A file system that cannot do it only takes longer. */
    fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)bytes);
    if (file_end - offset - bytes > SLIDE_MAX_BYTES &&
        fallocate(fd, FALLOC_FL_COLLAPSE_RANGE, (off_t)offset, (off_t)bytes) == 0)
        return 0;
    return slide_down(fd, offset + bytes, file_end, packets_end);
}

/* msync is the one call that syncs a range together with the metadata needed to read it. */
void eprof_sync_range(int fd, uint64_t from, uint64_t to)
{
    from = page_floor(from);
    void *range = mmap(NULL, (size_t)(to - from), PROT_READ, MAP_SHARED, fd, (off_t)from);
    if (range == MAP_FAILED) {
        fdatasync(fd);
        return;
    }
    msync(range, (size_t)(to - from), MS_SYNC);
    munmap(range, (size_t)(to - from));
}

void eprof_sync_folder_of(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}
