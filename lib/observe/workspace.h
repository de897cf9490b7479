/* What a stage works with: the scratch directory, the limits and the clock, all lent by run/. */
#ifndef WP_WORKSPACE_H
#define WP_WORKSPACE_H

#include "../model/record.h"
#include "../os/os.h"
#include "../util/text.h"

/* How much is enough is a judgement, so the stages ask decide/ through these. */
struct wp_stopping_rules {
    /* The round that could change the verdict; WP_NO_WRITE if there is none. */
    struct wp_round_plan (*wants_round)(const struct wp_record *record,
                                        const struct wp_sync_evidence *seen, int method);
    /* What a challenger needs another sample of this workload for: bits of enum wp_need. */
    unsigned (*needs_sample)(const struct wp_samples *samples, int choice, int method,
                             int workload);
    bool (*has_winner)(const struct wp_samples *samples, int choice);
};

struct wp_workspace {
    const struct wp_os *os;
    const struct wp_stopping_rules *rules;
    const struct wp_settings *settings;
    struct wp_record *record;
    struct wp_evidence *evidence;
    walprobe_cancel_fn *cancel;
    void *cancel_data;
    bool cancelled;
    int64_t deadline, latest;
    uint64_t room;       /* how much more of the disk the run may take */
    uint64_t size_limit; /* on one file */
    uint64_t random;
    uint64_t block_size; /* the filesystem's, or 0 */
    uint64_t direct_alignment;
    uint64_t log_alignment; /* the settings', or what the named engine makes of it on this disk */
    struct wp_survey survey;
    int dir;
    unsigned files, files_removed; /* they are numbered as they are made */
    char path[WP_PATH_MAX];        /* of DIR */
};

/* The time; it never runs backwards, and stands still if the clock fails. */
int64_t wp_now(struct wp_workspace *work);
/* 0, or why the run must stop: -ECANCELED, or -WP_ETIMELIMIT once past DEADLINE. */
int wp_must_stop(struct wp_workspace *work, int64_t deadline);
/* Books bytes about to be WRITTEN, and NEW_SPACE on the disk: -WP_EBYTELIMIT or -ENOSPC if not. */
int wp_spend(struct wp_workspace *work, uint64_t written, uint64_t new_space);

/* Puts a name that is not yet in use in NAME, of WP_NAME_MAX bytes. */
void wp_next_name(struct wp_workspace *work, char *name);
/* Creates an empty file under the next name, and returns its descriptor. */
int wp_new_file(struct wp_workspace *work, char *name);
/* Opens NAME by its path as a database would, for a sync METHOD (0: none). */
int wp_open_for_commits(const struct wp_workspace *work, const char *name, int method, bool direct,
                        int more_flags);
/* Removes the files made so far. */
void wp_remove_files(struct wp_workspace *work);
/* Tries twice, so that one passing error leaves no litter. */
void wp_remove(const struct wp_os *os, int dir, const char *name, int flags);

#endif
