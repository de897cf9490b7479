/* The methods and the choices among them. Options, help, validation and output follow from here. */
#ifndef WP_METHOD_TABLE_H
#define WP_METHOD_TABLE_H

#include "../os/os.h"

/* Choices and methods are numbered from 1, so arrays indexed by them have a spare slot 0. */
enum { WP_CHOICES = 4, WP_MAX_METHODS = 5 };

/* The methods that get a verdict. */
enum wp_subject {
    WP_NO_SUBJECT = -1,
    WP_FDATASYNC,
    WP_FSYNC,
    WP_OPEN_DATASYNC,
    WP_OPEN_SYNC,
    WP_FSYNC_WRITETHROUGH,
    WP_POSIX_FALLOCATE,
    WP_FALLOCATE_ZEROES,
    WP_SUBJECTS
};

/* What a method asks of the platform's headers. */
enum wp_need {
    WP_NEEDS_NOTHING,
    WP_NEEDS_FDATASYNC,
    WP_NEEDS_O_DSYNC,
    WP_NEEDS_FULL_FSYNC,
    WP_NEEDS_POSIX_FALLOCATE,
    WP_NEEDS_FALLOCATE,
    WP_NEEDS_SYNCFS
};

struct wp_method {
    int choice, value;
    const char *name;
    enum wp_subject subject;
    enum wp_need need;
    const char *caveat; /* if set, the reason why it is never chosen unasked */
};

struct wp_choice_info {
    const char *name;   /* in reports: sync_method */
    const char *option; /* that pins it: sync-method */
    const char *stem;   /* of its macros: SYNC */
    const char *purpose;
};

const struct wp_choice_info *wp_choice_info(int choice);
/* Both give 0 for an unknown name. */
int wp_choice_named(const char *name);
int wp_method_named(int choice, const char *name);
/* NULL past the last method of CHOICE. */
const struct wp_method *wp_method(int choice, int value);
const struct wp_method *wp_subject_method(enum wp_subject subject);
enum wp_subject wp_subject_named(const char *name);
/* "a, b, c", in TO of WP_NAME_MAX bytes. */
const char *wp_method_names(char *to, int choice);

/* Is this sync method a flag to open, with which every write syncs? */
bool wp_is_open_flag(int sync_method);
bool wp_method_exists(const struct wp_traits *traits, const struct wp_method *method);
int wp_platform_default(const struct wp_traits *traits, int choice);

#endif
