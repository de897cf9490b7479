#include "rows.h"

#include <fnmatch.h>

struct wp_run *run;
struct wp_record *record;
struct wp_report *report;
int examined;
struct wp_evidence *seen;

static struct script {
    unsigned count;
    struct round {
        enum wp_write_kind kind;
        struct wp_activity commit, rest;
    } rounds[WP_MOST_CHECKED];
} scripts[WP_ALL_CHECKS];

static struct place {
    const char *type, *options_below;
    char options[WP_NAME_MAX];
    unsigned disks;
    bool is_guessed, misses_disk;
} place;

static void *sim;
static void (*prepare_row)(void);
static outcome_fn *describe_outcome;
static unsigned wrong_rows;

void examine(int check)
{
    examined = check;
    seen = &run->evidence[check];
}

void for_all(void (*change)(int method))
{
    int check = examined;

    for (int method = WP_FDATASYNC; method <= WP_OPEN_SYNC; method++) {
        examine(method);
        change(method);
    }
    examine(check);
}

void rounds(unsigned count)
{
    struct script *script = &scripts[examined];

    *seen = (struct wp_evidence){.is_finished = true, .by_charge = {3, 0}, .by_cache = {count, 0}};
    seen->is_charged = seen->charge_can_tell = seen->cache_can_tell = true;
    script->count = count;
    for (unsigned i = 0; i < count; i++)
        script->rounds[i].kind = i < 2 ? WP_APPEND : i == 2 ? WP_FILL_HOLE : WP_OVERWRITE;
    commits(ALL, FIRST, FIRST);
    rests(ALL, NO_DISK, NO_DISK);
}

static void set_last(unsigned count, bool is_rest, struct wp_activity activity)
{
    struct script *script = &scripts[examined];

    for (unsigned i = script->count - WP_MIN(count, script->count); i < script->count; i++)
        *(is_rest ? &script->rounds[i].rest : &script->rounds[i].commit) = activity;
}

void commits(unsigned count, wp_disk_set wrote, wp_disk_set flushed)
{
    set_last(count, false,
             (struct wp_activity){.is_counted = true, .wrote = wrote, .flushed = flushed});
}

void rests(unsigned count, wp_disk_set wrote, wp_disk_set flushed)
{
    set_last(count, true,
             (struct wp_activity){.is_counted = true, .wrote = wrote, .flushed = flushed});
}

void uncounted_commits(unsigned count)
{
    set_last(count, false, (struct wp_activity){.is_counted = false});
}

void uncounted_rests(unsigned count)
{
    set_last(count, true, (struct wp_activity){.is_counted = false});
}

struct wp_activity *commit_number(unsigned round)
{
    return &scripts[examined].rounds[round].commit;
}

void trials(enum wp_write_kind kind, unsigned won, unsigned lost)
{
    struct script *script = &scripts[examined];

    for (unsigned i = 0; i < won + lost; i++)
        script->rounds[script->count++] = (struct round){.kind = kind};
    commits(won + lost, FIRST, FIRST);
    seen->trials[kind] = (struct wp_score){won, lost};
    seen->by_cache.won = script->count;
}

void mount_as(const char *type)
{
    place.type = type;
}

void mount_with(const char *option)
{
    WP_ADD(place.options, ",%s", option);
}

void set(const char *disk, const char *name, const char *text)
{
    char path[WP_LINE_MAX];

    WP_SET(path, "/sys/block/%s/%s", disk, name);
    sim_put(path, text);
}

static void make_device(const char *name)
{
    set(name, "stat", "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0");
    set(name, "queue/write_cache", "write back");
}

/* One beside sda is named in the mount's options, as XFS names its log's. */
void add_disk(const char *name, const char *above)
{
    char path[WP_LINE_MAX];
    char target[WP_LINE_MAX];

    make_device(name);
    set(name, "mq", "");
    WP_SET(target, "/sys/block/%s", name);
    if (above != NULL) {
        WP_SET(path, "/sys/block/%s/slaves/%s", above, name);
    } else {
        WP_ADD(place.options, ",logdev=/dev/%s", name);
        WP_SET(path, "/dev/%s", name);
        sim_put_device(path, makedev(9, ++place.disks));
        WP_SET(path, "/sys/dev/block/9:%u", place.disks);
    }
    sim_link(path, target);
}

static void flush_second_alone(int method)
{
    (void)method;
    commits(ALL, BOTH, SECOND);
}

void mapping(void)
{
    make_device("dm-0");
    add_disk("sda", "dm-0");
    sim_link("/sys/dev/block/8:0", "/sys/block/dm-0");
    for_all(flush_second_alone);
}

static void flush_both(int method)
{
    (void)method;
    commits(ALL, BOTH, BOTH);
}

void loop_device(const char *options)
{
    make_device("loop0");
    set("loop0", "mq", "");
    set("loop0", "loop/backing_file", "/srv/image");
    sim_put_volume("/srv", makedev(8, 16), WP_GIB);
    sim_put("/srv/image", "");
    sim_link("/sys/dev/block/8:0", "/sys/block/loop0");
    sim_link("/sys/dev/block/8:16", SIM_DISK);
    place.options_below = options;
    for_all(flush_both);
}

void told_write_through(const char *disk)
{
    set(disk, "cache_type", "write back");
    set(disk, "queue/write_cache", "write through");
}

void no_cache(const char *disk)
{
    set(disk, "cache_type", "write through");
    set(disk, "queue/write_cache", "write through");
    set(disk, "device/features", "0010001001110110");
}

void counts_no_flushes(const char *disk)
{
    set(disk, "stat", "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0");
}

static void lose_counts(int method)
{
    (void)method;
    uncounted_commits(ALL);
    uncounted_rests(ALL);
}

void hide_disks(void)
{
    sim_put("/sys", NULL);
    for_all(lose_counts);
}

void guess_the_disk(void)
{
    place.is_guessed = true;
}

void miss_a_disk(void)
{
    place.misses_disk = true;
}

void make_fake(int method)
{
    run->evidence[method].fault = WP_DATA_LOST;
}

void make_unverified(int method)
{
    struct wp_evidence *evidence = &run->evidence[method];

    evidence->by_charge = (struct wp_score){0, 3};
    evidence->by_cache = (struct wp_score){0, 0};
    evidence->is_charged = evidence->charge_can_tell = evidence->cache_can_tell = false;
}

void make_unsupported(int method)
{
    run->evidence[method].fault = WP_REFUSED;
    run->evidence[method].error = -ENOSYS;
}

void make_fail(int method)
{
    run->evidence[method].fault = WP_CALL_FAILS;
    run->evidence[method].error = -EIO;
}

void leave_unchecked(int method)
{
    run->evidence[method] = (struct wp_evidence){.is_finished = false};
    scripts[method].count = 0;
}

void hide_flush(int method)
{
    scripts[method].rounds[0].rest.is_counted = false;
}

struct wp_entrant *takes(int method, double time_us)
{
    struct wp_race *race = &run->races[WP_SYNC];
    struct wp_entrant *entrant = &race->entrants[race->count++];

    race->deciding = wp_usual_workload(&run->settings);
    race->is_finished = true;
    entrant->setup.methods[WP_SYNC] = method;
    entrant->setup.methods[WP_PREALLOC] = WP_ZEROS;
    entrant->setup.methods[WP_WRITE] = WP_BUFFERED;
    entrant->segment = &race->segments[WP_ZEROS][WP_BUFFERED];
    for (int workload = WP_COMMIT; workload <= WP_BULK; workload++)
        for (int sample = 0; sample < 17; sample++)
            wp_add_sample(&entrant->series[workload], time_us, 1);
    if (race->count > 1)
        entrant->standing =
            time_us < race->entrants[0].series[WP_COMMIT].time_us[0] ? WP_WON : WP_LOST;
    return entrant;
}

void table(void (*prepare)(void), outcome_fn *outcome)
{
    prepare_row = prepare;
    describe_outcome = outcome;
}

void begin_row(void)
{
    struct wp_request request = {WP_USUAL_SETTINGS, .directory = SIM_DIRECTORY};
    char error[WP_LINE_MAX];

    sim_start(&sim);
    run = ((struct sim *)sim)->run = calloc(1, sizeof *run);
    record = &((struct sim *)sim)->record;
    report = &((struct sim *)sim)->report;
    assert_int_equal(wp_settings_complete(&request.settings, error), 0);
    wp_prepare_run(run, &request);
    run->clock_step = 1;
    memset(scripts, 0, sizeof scripts);
    place = (struct place){"ext4", "rw", .options = "rw"};
    run->evidence[WP_POSIX_FALLOCATE] = (struct wp_evidence){true, .fault = WP_WORK_WAS_SEEN};
    run->evidence[WP_FALLOCATE_ZEROES].is_finished = true;
    make_unsupported(WP_FALLOCATE_ZEROES);
    examine(WP_DIRECTORY_SYNC);
    rounds(2);
    uncounted_rests(ALL);
    for (int method = WP_OPEN_SYNC; method >= WP_FDATASYNC; method--) {
        examine(method);
        rounds(6);
    }
    if (prepare_row != NULL)
        prepare_row();
}

static void survey(struct wp_storage *storage)
{
    bool hides_waits = storage->hides_waits;
    int dir = open(SIM_DIRECTORY, O_RDONLY);
    char mounts[WP_LINE_MAX];

    WP_SET(mounts, "/dev/sda / %s %s 0 0\n/dev/sda /srv ext4 %s 0 0", place.type, place.options,
           place.options_below);
    sim_put("/proc/self/mounts", mounts);
    wp_find_filesystem(storage, dir, SIM_DIRECTORY);
    close(dir);
    wp_find_disks(storage);
    storage->hides_waits |= hides_waits;
    storage->is_guessed |= place.is_guessed;
    wp_note(&storage->flaw, WP_DISK_NOT_FOUND, place.misses_disk);
    wp_sort_disks(storage);
    wp_find_lossy_feature(storage);
    wp_describe_devices(storage, record);
}

static void tally(int check)
{
    struct wp_evidence *evidence = &run->evidence[check];
    const struct wp_storage *storage = &run->storage;
    struct wp_request watched = wp_request_for(record, &run->settings, SIM_DIRECTORY);

    run->request.watcher = watched.watcher;
    run->request.watcher_data = record;
    run->step = check;
    for (unsigned i = 0; i < scripts[check].count; i++) {
        struct round *round = &scripts[check].rounds[i];

        round->commit.flushes = (round->commit.flushed & storage->nearest) != 0;
        wp_add_commit(evidence, storage, round->kind, round->commit);
        wp_tell(run, WP_COMMITTED, &round->commit);
        evidence->rests += round->rest.is_counted;
        evidence->rests_wrote += (round->rest.wrote & storage->nearest) != 0;
        evidence->rests_flushed += (round->rest.flushed & storage->nearest) != 0;
        evidence->rests_exposed += (round->rest.wrote & storage->cached) != 0;
    }
}

void end_row(const char *name, const char *expected)
{
    char outcome[OUTCOME_MAX] = "";
    char pattern[WP_LINE_MAX];

    survey(&run->storage);
    for (int check = 1; check < WP_ALL_CHECKS; check++)
        tally(check);
    wp_make_report(run, record, report);
    describe_outcome(outcome);
    assert_true(WP_SET(pattern, "%s*", expected));
    if (fnmatch(pattern, outcome, 0) != 0) {
        print_error("%s\n  expected: %s\n  got:      %s\n", name, expected, outcome);
        wrong_rows++;
    }
    sim_stop(&sim);
}

int count_wrong_rows(void **state)
{
    unsigned wrong = wrong_rows;

    (void)state;
    wrong_rows = 0;
    assert_int_equal(wrong, 0);
    return 0;
}
