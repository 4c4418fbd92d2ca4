// `env -i` and SCons start programs with an environment of their own, which would end the capture. These
// hooks for the exec functions put its two variables back. They may run after vfork, so they use no heap.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture.h"

#define EXPORTED __attribute__((visibility("default")))

static char preload_entry[8192];
static char capture_entry[8192];

static bool remember(char* entry, size_t size, const char* name) {
  const char* value = getenv(name);
  return value && (size_t)snprintf(entry, size, "%s=%s", name, value) < size;
}

void remember_capture_settings(void) {
  if (!remember(preload_entry, sizeof preload_entry, "LD_PRELOAD") ||
      !remember(capture_entry, sizeof capture_entry, CAPTURE_VARIABLE)) {
    capture_entry[0] = '\0';
  }
}

static bool defines(const char* entry, const char* name_and_equals) {
  return strncmp(entry, name_and_equals, strlen(name_and_equals)) == 0;
}

static int execute(const char* file, char* const arguments[], char* const environment[], bool search_path) {
  size_t count = 0;
  bool capturing = false;
  bool preloading = false;
  for (; environment && environment[count]; ++count) {
    capturing = capturing || defines(environment[count], CAPTURE_VARIABLE "=");
    preloading = preloading || defines(environment[count], "LD_PRELOAD=");
  }
  char* completed[count + 3];
  for (size_t i = 0; i < count; ++i) completed[i] = environment[i];
  if (capture_entry[0] && !capturing) completed[count++] = capture_entry;
  if (capture_entry[0] && !preloading) completed[count++] = preload_entry;
  completed[count] = NULL;
  return search_path ? execvpe(file, arguments, completed)
                     : (int)syscall(SYS_execve, file, arguments, completed);
}

EXPORTED int execve(const char* path, char* const argv[], char* const envp[]) {
  return execute(path, argv, envp, false);
}

EXPORTED int execv(const char* path, char* const argv[]) { return execute(path, argv, environ, false); }

EXPORTED int execvp(const char* file, char* const argv[]) { return execute(file, argv, environ, true); }
