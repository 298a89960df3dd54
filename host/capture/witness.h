/* A signal does not say whether it was sent to one process or to its whole group, and passing on
 * one that the program already has would deliver it twice. The witness is an idle member of the
 * group: what it got too went to all. */
#ifndef EDGEPROF_CAPTURE_WITNESS_H
#define EDGEPROF_CAPTURE_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid;
    int socket;
};

/* The signals in question are already blocked. A witness that cannot start sees nothing. */
void witness_start(struct witness *witness);
bool witness_saw(const struct witness *witness, int number);
void witness_stop(struct witness *witness);

#endif
