#include "output/stream.h"

#include "base/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* How long we wait for a reader that takes nothing, and for our turn. */
enum { PATIENCE_SECONDS = 3, TURN_POLL_NS = 1000000 };

struct stream {
    int fd;
    bool can_stall; /* anything but a regular file */
    size_t width;   /* of a terminal, else 0 */
};

static char buffer[256 << 10];

/* A pipe with any room takes PIPE_BUF bytes without blocking. O_NONBLOCK is the host's to set. */
static long write_some(const struct stream *stream, const char *data, size_t size)
{
    if (!stream->can_stall)
        return sys_call(SYS_write, stream->fd, data, size);
    struct pollfd room = {.fd = stream->fd, .events = POLLOUT};
    struct timespec patience = {.tv_sec = PATIENCE_SECONDS};
    if (sys_call(SYS_ppoll, &room, 1, &patience, NULL) == 0)
        return -ETIMEDOUT;
    return sys_call(SYS_write, stream->fd, data, MIN(size, (size_t)PIPE_BUF));
}

static int write_all(void *context, const char *data, size_t size)
{
    for (int retries = 0; size;) {
        long written = write_some(context, data, size);
        if ((written == -EAGAIN || written == -EINTR) && ++retries < 100)
            continue;
        if (written <= 0)
            return written ?: -EIO;
        data += written;
        size -= written;
        retries = 0;
    }
    return 0;
}

/* A failed write also raises a signal, which would kill the host once it is unblocked. */
static void discard_signal(int error, uint64_t pending_before)
{
    uint64_t raised = 1ULL << ((error == -EPIPE ? SIGPIPE : SIGXFSZ) - 1);
    struct timespec no_wait = {0};
    if ((error == -EPIPE || error == -EFBIG) && !(raised & pending_before))
        sys_call(SYS_rt_sigtimedwait, &raised, NULL, &no_wait, sizeof raised);
}

static int send_report(struct stream stream, const struct delivery *delivery)
{
    uint64_t pending = 0;
    sys_call(SYS_rt_sigpending, &pending, sizeof pending);
    struct out out = {
        .data = buffer, .capacity = sizeof buffer, .sink = write_all, .context = &stream};
    out_text(&out, delivery->preface ?: "");
    report_write(&out, delivery->scratch, delivery->report, delivery->format, stream.width);
    int error = out_flush(&out);
    discard_signal(error, pending);
    return error;
}

int stream_write(int fd, const struct delivery *delivery)
{
    return send_report((struct stream){.fd = fd}, delivery);
}

/* A record lock belongs to the process, so it excludes those that share the open file too. It is
 * on a byte that no host will lock. */
static long set_lock(int fd, short type)
{
    struct flock byte = {.l_type = type, .l_start = INT64_MAX - 1, .l_len = 1};
    return sys_call(SYS_fcntl, fd, F_SETLK, &byte);
}

static void wait_for_turn(int fd)
{
    for (uint64_t waited = 0; waited < PATIENCE_SECONDS * NS_PER_SECOND; waited += TURN_POLL_NS) {
        if (set_lock(fd, F_WRLCK) != -EAGAIN)
            return;
        sys_sleep_ns(TURN_POLL_NS);
    }
}

int stream_append(int fd, const struct delivery *delivery)
{
    wait_for_turn(fd);
    struct stat file = {0};
    sys_call(SYS_fstat, fd, &file);
    if (S_ISREG(file.st_mode)) /* another process may have added to it through /proc */
        sys_call(SYS_lseek, fd, 0, SEEK_END);
    struct winsize window = {0};
    if (S_ISCHR(file.st_mode))
        sys_call(SYS_ioctl, fd, TIOCGWINSZ, &window);
    int error = send_report((struct stream){fd, !S_ISREG(file.st_mode), window.ws_col}, delivery);
    set_lock(fd, F_UNLCK);
    return error;
}

int stream_append_line(int fd, const struct delivery *delivery)
{
    wait_for_turn(fd);
    long size = sys_call(SYS_lseek, fd, 0, SEEK_END);
    char last = '\n';
    sys_call(SYS_pread64, fd, &last, 1, size - 1);
    struct delivery line = *delivery;
    line.preface = last == '\n' ? NULL : "\n"; /* after a writer that was killed in mid-line */
    int error = stream_write(fd, &line);
    if (error && size >= 0)
        sys_call(SYS_ftruncate, fd, size);
    set_lock(fd, F_UNLCK);
    return error;
}
