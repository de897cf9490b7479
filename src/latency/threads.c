/* Clients that each sync for themselves, so that their syncs may overlap. Each is a thread. It
 * takes its place in the one log under a lock, which covers all of the run's state, and lets go of
 * that while it waits for the disk. */
#include "clients.h"

enum { THREAD_STACK = 512 * 1024 };
/* The random data that commits are cut from. A longer write is made in parts. */
#define POOL_BYTES (4 * WP_MIB)

struct crowd {
    struct wp_long_run *run;
    char *pool;
    pthread_mutex_t lock;
    pthread_cond_t all_returned;
    unsigned at_disk; /* threads that use the segment without the lock */
    uint64_t arrivals;
    int result;
};

/* Gets the segment ready for BYTES more. A full one is left only when no thread uses it. */
static int make_room(struct crowd *crowd, uint64_t bytes)
{
    const struct wp_segment *segment = &crowd->run->segment;

    while (segment->position + bytes > segment->size && crowd->at_disk > 0)
        pthread_cond_wait(&crowd->all_returned, &crowd->lock);
    return wp_make_room(crowd->run, bytes);
}

static int write_range(const struct crowd *crowd, int fd, uint64_t from, uint64_t to)
{
    int result = 0;

    for (uint64_t part; result == 0 && from < to; from += part) {
        part = WP_MIN(to - from, POOL_BYTES - from % POOL_BYTES);
        result = wp_write_all(fd, crowd->pool + from % POOL_BYTES, (size_t)part, from);
    }
    return result;
}

/* A buffered write is made under the lock, so that the log has no gap; one that waits is not. */
static int commit_alone(struct crowd *crowd)
{
    struct wp_long_run *run = crowd->run;
    struct wp_segment *segment = &run->segment;
    uint64_t bytes = WP_MIN(wp_draw_commit(run).bytes, segment->size);
    bool writes_wait =
        segment->direct || wp_method_is(WALPROBE_CHOICE_SYNC, run->method, WP_BY_FLAG);
    int result = make_room(crowd, bytes);
    uint64_t from = segment->position - segment->position % run->align;
    uint64_t to = wp_round_up(segment->position + bytes, run->align);
    int fd = run->fd;

    wp_spend(run->work, to - from, 0, to);
    if (result == 0)
        result = run->work->error;
    if (result == 0 && !writes_wait)
        result = write_range(crowd, fd, from, to);
    if (result < 0)
        return result;
    segment->position += bytes;
    crowd->at_disk++;
    pthread_mutex_unlock(&crowd->lock);
    if (writes_wait)
        result = write_range(crowd, fd, from, to);
    if (result == 0)
        result = wp_sync(fd, run->method);
    pthread_mutex_lock(&crowd->lock);
    if (--crowd->at_disk == 0)
        pthread_cond_broadcast(&crowd->all_returned);
    return result;
}

static bool goes_on(struct crowd *crowd)
{
    if (crowd->result == 0)
        crowd->result = wp_is_run_over(crowd->run);
    return crowd->result == 0;
}

/* Returns when this client's next commit arrived, having slept until then. */
static int64_t await_arrival(struct crowd *crowd)
{
    struct wp_long_run *run = crowd->run;
    int64_t now = wp_clock();
    int64_t arrival = run->tally->traffic.rate > 0 ? wp_arrival(run, crowd->arrivals++) : now;

    for (; now < arrival && goes_on(crowd); now = wp_clock()) {
        pthread_mutex_unlock(&crowd->lock);
        wp_pause(WP_MIN(arrival - now, WP_LONGEST_SLEEP));
        pthread_mutex_lock(&crowd->lock);
    }
    return arrival;
}

static void *be_client(void *data)
{
    struct crowd *crowd = data;
    struct wp_long_run *run = crowd->run;

    pthread_mutex_lock(&crowd->lock);
    for (int64_t arrival = await_arrival(crowd); goes_on(crowd); arrival = await_arrival(crowd)) {
        struct wp_mark mark = wp_mark_commit(run);
        int64_t begun = wp_clock();
        int result = commit_alone(crowd);
        int64_t now = wp_clock();

        if (result == 0) {
            wp_count_commit(run, mark, (double)(now - begun) / 1e3);
            wp_tally_waits(run->tally, (double)(now - arrival) / 1e3, 1, now - run->start);
        } else if (result != -EINTR && crowd->result >= 0) {
            crowd->result = result;
        }
    }
    pthread_mutex_unlock(&crowd->lock);
    return NULL;
}

int wp_commit_in_threads(struct wp_long_run *run)
{
    struct crowd crowd = {run, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .all_returned = PTHREAD_COND_INITIALIZER};
    pthread_t threads[WP_MOST_CLIENTS];
    pthread_attr_t small_stack;
    unsigned started = 0;
    void *pool = NULL;

    if (posix_memalign(&pool, 64 * WP_KIB, POOL_BYTES) != 0)
        return -ENOMEM;
    crowd.pool = pool;
    wp_random_fill(&run->work->random, crowd.pool, POOL_BYTES);
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, THREAD_STACK);
    pthread_mutex_lock(&crowd.lock);
    while (started < WP_MAX(run->tally->traffic.clients, 1) &&
           (crowd.result = -pthread_create(&threads[started], &small_stack, be_client, &crowd)) ==
               0)
        started++;
    run->start = wp_clock();
    pthread_mutex_unlock(&crowd.lock);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    pthread_attr_destroy(&small_stack);
    free(crowd.pool);
    return crowd.result;
}
