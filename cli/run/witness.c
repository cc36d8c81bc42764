#include "run/witness.h"

#include <errno.h>
#include <signal.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static noreturn void answer_until_closed(int socket)
{
    /* Or `pkill pmcinject` would look like a signal to the group. */
    prctl(PR_SET_NAME, "signal witness");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    for (int number; recv(socket, &number, sizeof number, 0) > 0;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool has_had = sigtimedwait(&asked, NULL, &(struct timespec){0}) == number;
        send(socket, &has_had, sizeof has_had, 0);
    }
    _exit(0);
}

bool witness_start(struct witness *witness)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    /* A fork that sends no SIGCHLD, which is what hides a child from wait(). */
    *witness = (struct witness){(int)syscall(SYS_clone, 0, 0, 0, 0, 0), ends[0]};
    if (witness->pid == 0) {
        close(ends[0]);
        answer_until_closed(ends[1]);
    }
    close(ends[1]);
    return witness->pid > 0;
}

/* The kernel signals a group's youngest member first, so the witness is never behind us. */
bool witness_has_had(const struct witness *witness, int number)
{
    bool has_had = false;
    kill(witness->pid, SIGCONT); /* it stops with the group, which may not all be continued */
    send(witness->socket, &number, sizeof number, MSG_NOSIGNAL);
    recv(witness->socket, &has_had, sizeof has_had, 0);
    return has_had;
}

void witness_stop(const struct witness *witness)
{
    kill(witness->pid, SIGKILL);
    waitpid(witness->pid, NULL, __WCLONE);
    close(witness->socket);
}
