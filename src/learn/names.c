/* The table of files by their names, which are made, changed, removed and synced. */
#include "files.h"

struct learn_files *learn_files_new(struct learn_logs *logs)
{
    struct learn_files *files = calloc(1, sizeof *files);

    if (files != NULL)
        files->logs = logs;
    return files;
}

void learn_files_end(struct learn_files *files, bool has_exited)
{
    for (unsigned i = 0; i < files->count; i++) {
        files->files[i].state.unsynced.is_closed |= has_exited;
        learn_report_risks(files, &files->files[i]);
        free(files->files[i].path);
    }
    free(files);
}

/* FNV-1a. */
static uint64_t hash_of(const char *path)
{
    uint64_t hash = UINT64_C(14695981039346656037);

    for (; *path != '\0'; path++)
        hash = (hash ^ (unsigned char)*path) * UINT64_C(1099511628211);
    return hash;
}

struct file *learn_find_file(struct learn_files *files, const char *path)
{
    uint64_t hash = hash_of(path);

    for (unsigned i = 0; i < files->count; i++)
        if (files->files[i].hash == hash && strcmp(files->files[i].path, path) == 0)
            return &files->files[i];
    return NULL;
}

static bool name_file(struct file *file, const char *path)
{
    char *copy = strdup(path);

    if (copy == NULL)
        return false;
    free(file->path);
    file->path = copy;
    file->hash = hash_of(path);
    return true;
}

/* In a full table it takes the place of the file that has been idle longest. */
struct file *learn_add_file(struct learn_files *files, const char *path)
{
    struct file *file = &files->files[files->count % MAX_FILES];

    for (unsigned i = 0; files->count == MAX_FILES && i < MAX_FILES; i++)
        if (files->files[i].last_used < file->last_used)
            file = &files->files[i];
    if (files->count == MAX_FILES)
        learn_report_risks(files, file);
    if (!name_file(file, path))
        return NULL;
    files->count += files->count < MAX_FILES;
    file->state = (struct file_state){0};
    return file;
}

/* Where NAME ends in PATH, if it names that file or a directory above it; otherwise NULL. */
static const char *end_of_name(const char *path, const char *name)
{
    size_t length = strlen(name);

    for (const char *at = strstr(path, name); at != NULL; at = strstr(at + 1, name))
        if ((at == path || (name[0] != '/' && at[-1] == '/')) &&
            (at[length] == '\0' || at[length] == '/'))
            return at + length;
    return NULL;
}

/* Renames every file that FROM names. FROM and TO begin with the same SHARED bytes. */
static bool rename_matches(struct learn_files *files, const char *from, const char *to,
                           size_t shared)
{
    bool found = false;

    for (struct file *file = files->files; file < files->files + files->count; file++) {
        const char *rest = end_of_name(file->path, from);
        struct file *replaced;
        char path[WP_PATH_MAX];
        int kept;

        if (rest == NULL)
            continue;
        found = true;
        kept = to[shared] == '/' ? 0 : (int)((size_t)(rest - file->path) - strlen(from + shared));
        WP_SET(path, "%.*s%s%s", kept, file->path, to + shared, rest);
        replaced = learn_find_file(files, path);
        if (replaced != NULL && replaced != file)
            name_file(replaced, "");
        file->state.renamed |= *rest == '\0';
        file->state.name_unsynced |= *rest == '\0';
        name_file(file, path);
    }
    return found;
}

/* The names are as the program gave them: perhaps relative, perhaps through a symbolic link. So if
 * no path ends in the whole name, the part in which the two names differ must do. */
void learn_note_rename(struct learn_files *files, const char *from, const char *to)
{
    size_t shared = 0;

    for (size_t i = 0; from[i] == to[i] && from[i] != '\0'; i++)
        if (from[i] == '/' && from[i + 1] != '\0')
            shared = i + 1;
    if (!rename_matches(files, from, to, shared) && shared > 0)
        rename_matches(files, from + shared, to + shared, 0);
}

void learn_note_unlink(struct learn_files *files, const char *name)
{
    for (struct file *file = files->files; file < files->files + files->count; file++) {
        const char *rest = end_of_name(file->path, name);

        if (rest == NULL || *rest != '\0')
            continue;
        file->state.deleted = file->state.removal_unsynced = true;
        learn_report_abandoned(files, file);
    }
}

void learn_note_link(struct learn_files *files, const char *name)
{
    for (struct file *file = files->files; file < files->files + files->count; file++)
        file->state.linked |= end_of_name(file->path, name) != NULL;
}

/* A DIRECTORY of NULL stands for a sync of everything. */
void learn_note_directory_sync(struct learn_files *files, const char *directory)
{
    size_t length = directory != NULL ? strlen(directory) : 0;

    for (struct file *file = files->files; file < files->files + files->count; file++) {
        if (directory == NULL) {
            file->state.writes_in_sequence = 0;
            learn_end_unsynced(files, &file->state);
        } else if (strncmp(file->path, directory, length) != 0 ||
                   strrchr(file->path, '/') != file->path + length - (length == 1)) {
            continue;
        }
        file->state.name_unsynced = file->state.removal_unsynced = false;
        file->state.commits_under_that_name = 0;
    }
}
