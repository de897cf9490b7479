/* The flags of a call. "strace -X raw" prints numbers for them, which are those of x86 and Arm. */
#include "learn.h"

/* SET is O for open, R for pwritev2, A for fallocate, W for lseek, M and P for mmap, Y for msync
 * and C for fcntl. The numbers of W and C are no bits, and must match whole. */
static const struct flag {
    const char *name;
    char set;
    unsigned number, bits;
} flag_table[] = {
    {"O_WRONLY", 'O', 0x1, LEARN_WRITABLE},
    {"O_RDWR", 'O', 0x2, LEARN_WRITABLE},
    {"O_CREAT", 'O', 0x40, LEARN_CREATE},
    {"O_EXCL", 'O', 0x80, LEARN_EMPTY},
    {"O_TRUNC", 'O', 0x200, LEARN_EMPTY},
    {"O_APPEND", 'O', 0x400, LEARN_APPEND},
    {"O_DSYNC", 'O', 0x1000, LEARN_DSYNC},
    /* Each of these two is O_DIRECTORY on the other machine, and a directory is never written. */
    {"O_DIRECT", 'O', 0x4000, LEARN_DIRECT},
    {"O_DIRECT", 'O', 0x10000, LEARN_DIRECT},
    {"O_SYNC", 'O', 0x100000, LEARN_SYNC},
    {"O_TMPFILE", 'O', 0x400000, LEARN_EMPTY},
    {"RWF_DSYNC", 'R', 0x2, LEARN_DSYNC},
    {"RWF_SYNC", 'R', 0x4, LEARN_SYNC},
    {"RWF_APPEND", 'R', 0x10, LEARN_APPEND},
    {"FALLOC_FL_KEEP_SIZE", 'A', 0x1, LEARN_KEEP_SIZE},
    {"FALLOC_FL_PUNCH_HOLE", 'A', 0x2, LEARN_PUNCH_HOLE},
    {"FALLOC_FL_WRITE_ZEROES", 'A', 0x80, LEARN_WRITE_ZEROES},
    {"SEEK_END", 'W', 0x2, LEARN_FROM_END},
    {"MAP_SHARED", 'M', 0x1, LEARN_SHARED},
    {"MAP_SHARED_VALIDATE", 'M', 0x3, LEARN_SHARED},
    {"PROT_WRITE", 'P', 0x2, LEARN_WRITABLE},
    {"MS_SYNC", 'Y', 0x4, LEARN_WAITS},
    {"F_SETFL", 'C', 0x4, LEARN_SETS_FLAGS},
};

static bool is_in_word(const struct flag *flag, const char *word, size_t length)
{
    unsigned long number;

    if (!wp_starts_with(word, "0x"))
        return strncmp(word, flag->name, length) == 0 && flag->name[length] == '\0';
    number = strtoul(word, NULL, 16);
    if (flag->set == 'W' || flag->set == 'C')
        return number == flag->number;
    return (number & flag->number) == flag->number;
}

unsigned learn_read_flags(const char *text, const char *end, char set)
{
    unsigned flags = 0;

    while (text < end) {
        size_t length = strcspn(text, "|,)=} ");

        for (size_t i = 0; i < WP_COUNT(flag_table); i++)
            if (flag_table[i].set == set && is_in_word(&flag_table[i], text, length))
                flags |= flag_table[i].bits;
        text += length + (text[length] != '\0');
    }
    return flags;
}
