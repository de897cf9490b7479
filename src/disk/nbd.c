/* A model as a disk with FUA, served to the kernel's NBD client over a pair of sockets. */
#include "disk.h"

#include <endian.h>
#include <fcntl.h>
#include <linux/nbd.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { QUEUE_DEPTH = 256, START_WAIT_MS = 10000 };

struct pending {
    struct disk_request request;
    struct nbd_reply reply;
    char *bytes;
    double due_us;
};

struct server {
    int socket;
    const struct disk_model *model;
    unsigned count;
    struct pending queue[QUEUE_DEPTH]; /* in the order of arrival */
};

static bool is_connected(const char *path)
{
    char pid_file[WP_PATH_MAX];

    WP_SET(pid_file, "/sys/block/%s/pid", strrchr(path, '/') + 1);
    return access(pid_file, F_OK) == 0;
}

/* The kernel refuses the socket if another program has begun to set the device up. A child then
 * stays in the kernel for as long as the device is connected. */
static int connect_device(int device, const int ends[2], size_t size, size_t sector)
{
    const unsigned long flags = NBD_FLAG_HAS_FLAGS | NBD_FLAG_SEND_FLUSH | NBD_FLAG_SEND_FUA;
    pid_t child;

    if (ioctl(device, NBD_SET_SOCK, (unsigned long)ends[1]) < 0 ||
        ioctl(device, NBD_SET_BLKSIZE, sector) < 0 ||
        ioctl(device, NBD_SET_SIZE_BLOCKS, size / sector) < 0 ||
        ioctl(device, NBD_SET_FLAGS, flags) < 0)
        return -errno;
    child = fork();
    if (child == 0) {
        close(ends[0]);
        _exit(ioctl(device, NBD_DO_IT) < 0);
    }
    return child < 0 ? -errno : 0;
}

/* The size is the last thing that the kernel sets. */
static int wait_until_connected(int device)
{
    for (int waited_ms = 0; lseek(device, 0, SEEK_END) <= 0; waited_ms++) {
        if (waited_ms == START_WAIT_MS)
            return -ETIMEDOUT;
        poll(NULL, 0, 1);
    }
    return 0;
}

int disk_attach_nbd(const char *path, size_t size, size_t sector)
{
    int ends[2];
    int device;
    int result;

    if (is_connected(path))
        return -EBUSY;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;
    /* Some kernels refuse to mount a device that is open for writing. */
    device = open(path, O_RDONLY | O_CLOEXEC);
    result = device < 0 ? -errno : connect_device(device, ends, size, sector);
    if (result == 0)
        result = wait_until_connected(device);
    if (device >= 0)
        close(device);
    close(ends[1]);
    if (result == 0)
        return ends[0];
    close(ends[0]);
    return result;
}

static double now_us(void)
{
    struct timespec now = {0, 0};

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static bool receive(int socket, void *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(socket, (char *)to + done, size - done, MSG_WAITALL);

        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool transmit(int socket, const void *from, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(socket, (const char *)from + done, size - done, MSG_NOSIGNAL);

        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool decode(const struct nbd_request *header, size_t disk_size, struct disk_request *request)
{
    uint32_t type = be32toh(header->type);

    *request = (struct disk_request){.fua = (type & NBD_CMD_FLAG_FUA) != 0,
                                     .at = (size_t)be64toh(header->from),
                                     .size = be32toh(header->len)};
    switch (type & ~(uint32_t)NBD_CMD_FLAG_FUA) {
    case NBD_CMD_READ:
        request->operation = DISK_READ;
        break;
    case NBD_CMD_WRITE:
        request->operation = DISK_WRITE;
        break;
    case NBD_CMD_FLUSH:
        *request = (struct disk_request){.operation = DISK_FLUSH};
        break;
    default:
        return false;
    }
    return request->at <= disk_size && request->size <= disk_size - request->at;
}

static int take_request(struct server *server)
{
    const struct disk_model *model = server->model;
    struct pending *next = &server->queue[server->count];
    struct disk_request *request = &next->request;
    struct nbd_request header;

    if (!receive(server->socket, &header, sizeof header) || !decode(&header, model->size, request))
        return -ECONNRESET;
    next->due_us = now_us();
    next->bytes = malloc(request->size + 1);
    if (next->bytes == NULL)
        return -ENOMEM;
    if (request->operation == DISK_WRITE && !receive(server->socket, next->bytes, request->size)) {
        free(next->bytes);
        return -ECONNRESET;
    }
    server->count++;
    request->from = next->bytes;
    request->to = next->bytes;
    next->reply = (struct nbd_reply){.magic = htobe32(NBD_REPLY_MAGIC)};
    memcpy(next->reply.handle, header.handle, sizeof header.handle);
    if (model->delay != NULL)
        next->due_us += model->delay(model->data, request);
    return 0;
}

static int answer(struct server *server, struct pending *one)
{
    int result = server->model->perform(server->model->data, &one->request);
    bool is_sent;

    one->reply.error = htobe32(result < 0 ? (uint32_t)-result : 0);
    is_sent = transmit(server->socket, &one->reply, sizeof one->reply);
    if (is_sent && result >= 0 && one->request.operation == DISK_READ)
        is_sent = transmit(server->socket, one->bytes, one->request.size);
    free(one->bytes);
    server->count--;
    memmove(one, one + 1, (size_t)(server->queue + server->count - one) * sizeof *one);
    return is_sent ? 0 : -ECONNRESET;
}

static struct pending *first_due(struct server *server)
{
    struct pending *first = NULL;

    for (unsigned i = 0; i < server->count; i++)
        if (first == NULL || server->queue[i].due_us < first->due_us)
            first = &server->queue[i];
    return first;
}

/* Whatever has arrived is taken before anything is answered, so that it can overtake. */
static int serve_once(struct server *server)
{
    struct pollfd requests = {server->socket, server->count < QUEUE_DEPTH ? POLLIN : 0, 0};
    struct pending *first = first_due(server);
    int64_t wait_us = first == NULL ? 0 : (int64_t)(first->due_us - now_us());
    struct timespec wait = {0, 0};

    if (wait_us > 0)
        wait = (struct timespec){(time_t)(wait_us / 1000000), (long)(wait_us % 1000000 * 1000)};
    if (ppoll(&requests, 1, first == NULL ? NULL : &wait, NULL) < 0)
        return errno == EINTR ? 0 : -errno;
    if (requests.revents != 0)
        return server->count < QUEUE_DEPTH ? take_request(server) : -ECONNRESET;
    return first == NULL ? 0 : answer(server, first);
}

int disk_serve_nbd(int socket, const struct disk_model *model)
{
    struct server *server = calloc(1, sizeof *server);
    int result = 0;

    if (server == NULL)
        return -ENOMEM;
    server->socket = socket;
    server->model = model;
    prctl(PR_SET_TIMERSLACK, 1);
    while (result == 0)
        result = serve_once(server);
    for (unsigned i = 0; i < server->count; i++)
        free(server->queue[i].bytes);
    free(server);
    return result == -ECONNRESET ? 0 : result;
}
