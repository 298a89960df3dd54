/* The program that `edgeprof record` runs. It shares the terminal and the process group, gets the
 * signals that are sent to `record`, and gives it its exit status. */
#ifndef EDGEPROF_CAPTURE_CHILD_H
#define EDGEPROF_CAPTURE_CHILD_H

#include <signal.h>
#include <sys/types.h>

#include "host/base/memory.h"
#include "host/capture/witness.h"

struct child {
    pid_t pid;
    bool running;
    int status;       /* as from waitpid */
    bool interrupted; /* somebody has asked for an end since it exited */
    sigset_t taken, original_mask;
    struct witness witness;
};

/* Comes before any thread is started. From then on signals wait for child_wait(). */
void child_take_signals(struct child *child);
bool child_start(struct child *child, char *const *command, struct problem *problem);
/* Returns after at most that long, having passed on a signal or noticed an exit. */
void child_wait(struct child *child, int milliseconds);
/* Whether any process that it left behind, other than `except`, is still there. */
bool child_has_orphans(const struct child *child, pid_t except);
/* As a shell gives it: 128 plus the number of a fatal signal. */
int child_exit_status(const struct child *child);

#endif
