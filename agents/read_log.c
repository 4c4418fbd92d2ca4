// Loaded into every process of a matrix cell through LD_PRELOAD. It lists each file that is read or looked
// for, so that a stored result can be dropped when one of them changes. src/capture/read_log.cpp reads the
// list.
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "old_glibc.h"

USE_OLD_VERSION(dlsym, dlsym);

// Their own headers would also declare, rename or inline the functions that are replaced here.
long syscall(long number, ...);
int snprintf(char* text, size_t size, const char* form, ...);

#define EXPORTED __attribute__((visibility("default")))
#define ALSO_NAMED(name, twin) EXPORTED __typeof__(twin)(name) __attribute__((alias(#twin)))

enum { slots = 1 << 18, most_probes = 32 };

static char list_path[PATH_MAX];
// Hashes of what is listed already, shared by all processes: a build opens the same headers thousands of
// times.
static _Atomic uint64_t* listed;

static bool is_new(const char* path) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (; *path; ++path) hash = (hash ^ (unsigned char)*path) * 0x100000001b3U;
  for (uint64_t probe = 0; listed && probe < most_probes; ++probe) {
    uint64_t known = 0;
    if (atomic_compare_exchange_strong(&listed[(hash + probe) % slots], &known, hash)) return true;
    if (known == hash) return false;
  }
  return true;
}

// `ending` is "/" for a folder whose entries are read.
static void note(int folder, const char* name, const char* ending) {
  if (!*list_path || !name || !*name) return;
  const int saved = errno;
  char path[2 * PATH_MAX];
  long size = 0;
  if (*name != '/' && folder == AT_FDCWD) size = syscall(SYS_getcwd, path, PATH_MAX) - 1;
  if (*name != '/' && folder != AT_FDCWD) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
    size = syscall(SYS_readlinkat, AT_FDCWD, link, path, PATH_MAX);
  }
  if (size >= 0) {
    snprintf(path + size, PATH_MAX, "%s%s%s", size > 1 ? "/" : "", name, ending);
    const long list =
        is_new(path) ? syscall(SYS_openat, AT_FDCWD, list_path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (list >= 0) {
      syscall(SYS_write, list, path, strlen(path) + 1);
      syscall(SYS_close, list);
    }
  }
  errno = saved;
}

static int note_library(struct dl_phdr_info* library, size_t size, void* unused) {
  (void)size;
  (void)unused;
  if (strchr(library->dlpi_name, '/')) note(AT_FDCWD, library->dlpi_name, "");
  return 0;
}

// Again at the end, for those that the program has loaded itself.
__attribute__((destructor)) static void note_libraries(void) { dl_iterate_phdr(note_library, NULL); }

__attribute__((constructor)) static void start(void) {
  const char* list = getenv("WARPMEND_READS");
  char path[PATH_MAX];
  if (!list || snprintf(path, sizeof path, "%s.hashes", list) >= PATH_MAX) return;
  const long table = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const size_t bytes = slots * sizeof *listed;
  if (table >= 0 && (syscall(SYS_lseek, table, 0L, 2) > 0 || syscall(SYS_ftruncate, table, bytes) == 0)) {
    void* mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, (int)table, 0);
    if (mapped != MAP_FAILED) listed = mapped;
  }
  if (table >= 0) syscall(SYS_close, table);
  snprintf(list_path, sizeof list_path, "%s", list);
  const long size = syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
  path[size > 0 ? size : 0] = '\0';
  note(AT_FDCWD, path, "");
  note_libraries();
}

// These go straight to the kernel, because an allocator may call them before dlsym can work.
static int open_file(int folder, const char* path, int flags, va_list more) {
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  if ((flags & O_ACCMODE) != O_WRONLY && (flags & O_TRUNC) == 0)
    note(folder, path, (flags & (O_DIRECTORY | O_PATH)) == O_DIRECTORY ? "/" : "");
  return (int)syscall(SYS_openat, folder, path, flags, has_mode ? va_arg(more, int) : 0);
}

EXPORTED int openat(int folder, const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const int file = open_file(folder, path, flags, more);
  va_end(more);
  return file;
}

EXPORTED int open(const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const int file = open_file(AT_FDCWD, path, flags, more);
  va_end(more);
  return file;
}

EXPORTED int fstatat(int folder, const char* path, void* status, int flags) {
  note(folder, path, "");
  return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}

EXPORTED int stat(const char* path, void* status) { return fstatat(AT_FDCWD, path, status, 0); }

// What programs call that were built with glibc before 2.33.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
EXPORTED int __xstat(int version, const char* path, void* status) {
  (void)version;
  return stat(path, status);
}

EXPORTED int access(const char* path, int mode) {
  note(AT_FDCWD, path, "");
  return (int)syscall(SYS_faccessat, AT_FDCWD, path, mode);
}

EXPORTED void* fopen(const char* path, const char* mode) {
  static void* (*next)(const char*, const char*);
  if (!next) *(void**)&next = dlsym(RTLD_NEXT, "fopen");
  if (*mode == 'r') note(AT_FDCWD, path, "");
  return next(path, mode);
}

EXPORTED void* opendir(const char* path) {
  static void* (*next)(const char*);
  if (!next) *(void**)&next = dlsym(RTLD_NEXT, "opendir");
  note(AT_FDCWD, path, "/");
  return next(path);
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): glibc's names
ALSO_NAMED(open64, open);
ALSO_NAMED(__open_2, open);
ALSO_NAMED(__open64_2, open);
ALSO_NAMED(openat64, openat);
ALSO_NAMED(__openat_2, openat);
ALSO_NAMED(__openat64_2, openat);
ALSO_NAMED(fstatat64, fstatat);
ALSO_NAMED(stat64, stat);
ALSO_NAMED(__xstat64, __xstat);
ALSO_NAMED(fopen64, fopen);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
