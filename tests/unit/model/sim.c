/* Starting a modelled machine, running on it, and stopping it. */
#include "kernel.h"

struct sim *machine;

int fail_with(int error)
{
    errno = error;
    return -1;
}

bool is_refused(const char *name, const char *path, int flags)
{
    int before = errno;
    int error = 0;

    machine->waits += machine->is_traced;
    if (machine->hook != NULL)
        error = machine->hook(machine, &(struct sim_call){name, path, flags});
    errno = error != 0 ? error : before;
    return error != 0;
}

void sim_mount(const char *type, const char *options)
{
    char text[WP_LINE_MAX];

    WP_SET(text, "/dev/sda / %s %s 0 0\nnone /dev tmpfs rw 0 0", type, options);
    sim_put("/proc/self/mounts", text);
}

int sim_start(void **state)
{
    struct sim *sim = calloc(1, sizeof *sim);

    assert_non_null(sim);
    *state = machine = sim;
    sim->release = "6.1.0";
    sim->refusal = EOPNOTSUPP;
    sim->size_limit = sim->thin_from = UINT64_MAX;
    sim->flush_time = 8 * WP_MILLISECOND;
    sim->byte_time = 10;
    sim->clock_step = 1;
    sim->direct_alignment = PAGE;
    sim->avail = 50 * WP_GIB;
    sim->directory = SIM_DIRECTORY;
    sim->settings = WP_USUAL_SETTINGS;
    root = new_node(NULL, "", S_IFDIR);
    root->users = 1;
    sim_put_volume(SIM_DIRECTORY, makedev(8, 0), 100 * WP_GIB);
    sim_mount("ext4", "rw");
    sim_put_counters(SIM_DISK "/stat", "");
    sim_put(SIM_DISK "/mq", "");
    sim_put(SIM_DISK "/queue/write_cache", "write back");
    sim_put(SIM_DISK "/queue/physical_block_size", "4096");
    sim_link("/sys/dev/block/8:0", SIM_DISK);
    sim_put_device("/dev/sda", makedev(8, 0));
    return 0;
}

void sim_assert_tidy(void)
{
    const struct node *left = find_node(root, SIM_DIRECTORY, true)->children;

    if (left != NULL)
        fail_msg("left behind: %s/%s", left->name, left->children ? left->children->name : "");
    assert_int_equal(count_descriptors(), 0);
}

int sim_stop(void **state)
{
    bool is_tidy =
        count_descriptors() == 0 && find_node(root, SIM_DIRECTORY, true)->children == NULL;

    close_all_descriptors();
    remove_node(root);
    free(machine->run);
    free(*state);
    assert_true(is_tidy);
    return 0;
}

void sim_option(struct sim *sim, const char *name, const char *value)
{
    assert_int_equal(wp_settings_set(&sim->settings, name, value, sim->error), 0);
}

int sim_try(struct sim *sim)
{
    struct wp_request request = wp_request_for(&sim->record, &sim->settings, sim->directory);
    int result = wp_settings_complete(&request.settings, sim->error);

    if (result < 0)
        return result;
    request.is_forbidden[sim->forbidden] = sim->forbidden != 0;
    memset(&sim->record, 0, sizeof sim->record);
    sim->record.hooks = sim->hooks;
    free(sim->run);
    sim->run = calloc(1, sizeof *sim->run);
    assert_non_null(sim->run);
    wp_prepare_run(sim->run, &request);
    wp_run(sim->run);
    WP_SET(sim->error, "%s", sim->run->message);
    if (sim->run->refusal == 0)
        wp_make_report(sim->run, &sim->record, &sim->report);
    return sim->run->refusal;
}

const struct wp_report *sim_run(struct sim *sim)
{
    assert_int_equal(sim_try(sim), 0);
    wp_advise(&sim->report);
    return &sim->report;
}
