// Temporary files and folders, which a signal must not leave behind.
#pragma once

// TMPDIR, or the system's own.
const char *scratch_root(void);
// Removes a folder and all in it. It follows no link.
void scratch_remove_folder(const char *path);

// From the first call to the second, which any thread may make, scratch_abandon removes the path. The text is
// borrowed.
void scratch_watch(const char *path);
void scratch_forget(const char *path);
// Removes the watched files, and then the watched folders. The process must end next. Safe in a signal
// handler.
void scratch_abandon(void);
