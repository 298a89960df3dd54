#include "host/capture/witness.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The kernel goes through a group's members one by one. */
#define DELIVERY_NS 5000000

static void answer(int socket)
{
    /* Under its parent's name, `pkill edgeprof` would look like a signal to the group. */
    prctl(PR_SET_NAME, "eprof-witness");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    signal(SIGTSTP, SIG_IGN);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fd != socket)
            close(fd);
    for (int number; read(socket, &number, sizeof number) == sizeof number;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        bool saw = sigtimedwait(&wanted, NULL, &(struct timespec){0, DELIVERY_NS}) == number;
        send(socket, &saw, sizeof saw, MSG_NOSIGNAL);
    }
    _exit(0);
}

void witness_start(struct witness *witness)
{
    int ends[2];
    *witness = (struct witness){-1, -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    *witness = (struct witness){fork(), ends[0]};
    if (witness->pid == 0) {
        close(ends[0]);
        answer(ends[1]);
    }
    close(ends[1]);
}

bool witness_saw(const struct witness *witness, int number)
{
    bool saw = false;
    return send(witness->socket, &number, sizeof number, MSG_NOSIGNAL) > 0 &&
           read(witness->socket, &saw, sizeof saw) > 0 && saw;
}

void witness_stop(struct witness *witness)
{
    shutdown(witness->socket, SHUT_RDWR);
    close(witness->socket);
    if (witness->pid > 0)
        waitpid(witness->pid, NULL, 0);
}
