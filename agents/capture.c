// Loaded into every process of a build through LD_PRELOAD. Its constructor runs inside the compiler's own
// process, so it sees the call however the compiler was reached. There it forks: the child goes on to be the
// compiler, and the parent stays to record its messages and how it ended.
#include "capture.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { most_output = 512 * 1024 };

static const char* base_name(const char* path) {
  const char* slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static bool is_compiler(const char* name) {
  static const char* const forms[] = {
      "nvcc",           "nvc",         "nvc++",
      "nvfortran",      "cc",          "c++",
      "*-cc",           "*-c++",       "gcc",
      "*-gcc",          "*gcc-[0-9]*", "gcc[0-9]*",
      "*g++",           "*g++-[0-9]*", "g++[0-9]*",
      "clang",          "*-clang",     "clang-[0-9]*",
      "*-clang-[0-9]*", "*gfortran",   "*gfortran-[0-9]*",
  };
  if (!strstr(name, "c") && !strstr(name, "++") && !strstr(name, "fortran")) return false;
  for (size_t i = 0; i < sizeof forms / sizeof *forms; ++i) {
    if (fnmatch(forms[i], name, 0) == 0) return true;
  }
  return false;
}

// A cache may answer without ever starting the compiler, so the call to the cache is the one recorded.
static bool is_compile_call(int argc, char** argv) {
  const char* name = base_name(argv[0]);
  const bool launcher = strcmp(name, "ccache") == 0 || strcmp(name, "sccache") == 0;
  return launcher ? argc > 1 && is_compiler(base_name(argv[1])) : is_compiler(name);
}

// Ninja takes no options from the environment.
static void make_ninja_keep_going(int argc, char** argv) {
  static char keep_going[] = "-k0";
  if (argc > 1 && strcmp(argv[1], keep_going) == 0) return;
  char* longer[argc + 2];
  longer[0] = argv[0];
  longer[1] = keep_going;
  for (int i = 1; i <= argc; ++i) longer[i + 1] = argv[i];
  execv("/proc/self/exe", longer);
}

// Passes messages on until the compiler ends; a daemon that it started may hold the pipe for longer.
static int relay_messages(pid_t compiler, int messages, int record) {
  static char buffer[16384];
  size_t recorded = 0;
  int status = 0;
  for (;;) {
    struct pollfd waiting = {messages, POLLIN, 0};
    if (poll(&waiting, 1, 200) <= 0) {
      if (waitpid(compiler, &status, WNOHANG) != 0) return status;
      continue;
    }
    const ssize_t size = read(messages, buffer, sizeof buffer);
    if (size < 0 && errno == EINTR) continue;
    if (size <= 0) break;
    write_fully(STDERR_FILENO, buffer, (size_t)size);
    if (recorded < most_output) add_field(record, 'O', buffer, (size_t)size);
    recorded += (size_t)size;
  }
  TEMP_FAILURE_RETRY(waitpid(compiler, &status, 0));
  return status;
}

_Noreturn static void supervise(pid_t compiler, int messages, int record) {
  const int status = relay_messages(compiler, messages, record);
  const int code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  char text[16];
  add_field(record, 'S', text, (size_t)snprintf(text, sizeof text, "%d", code));
  if (WIFSIGNALED(status)) {
    prctl(PR_SET_DUMPABLE, 0);
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  _exit(code);
}

// Running the program that was asked for would test another thing than the one that is reported.
_Noreturn static void become(const char* program, char** arguments) {
  execv(program, arguments);
  perror(program);
  _exit(127);
}

// nvcc puts its own folder first on PATH, so another toolkit's ptxas can only be brought in from inside.
static void swap_ptxas(char** argv) {
  char* chosen = getenv("WARPMEND_PTXAS");
  if (!chosen || !*chosen || strcmp(base_name(argv[0]), "ptxas") != 0) return;
  char program[PATH_MAX];
  snprintf(program, sizeof program, "%s", chosen);
  *chosen = '\0';
  become(program, argv);
}

// A sandbox's gate refuses programs that would hand work to a server outside it.
static void pass_gate(int argc, char** argv) {
  char* gate = getenv("WARPMEND_GATE");
  const char* gated = getenv("WARPMEND_GATED");
  char name[NAME_MAX + 3];
  snprintf(name, sizeof name, "/%s/", base_name(argv[0]));
  if (!gate || !*gate || !gated || !strstr(gated, name)) return;
  char* longer[argc + 2];
  longer[0] = gate;
  for (int i = 0; i <= argc; ++i) longer[i + 1] = argv[i];
  become(gate, longer);
}

// Whatever goes wrong here, the compiler still runs, unless a wrapper lies beside the folder of records.
__attribute__((constructor)) static void capture(int argc, char** argv) {
  if (argc < 1) return;
  pass_gate(argc, argv);
  swap_ptxas(argv);
  char* folder = getenv(CAPTURE_VARIABLE);
  if (!folder || !*folder) return;
  if (!is_compile_call(argc, argv)) {
    remember_capture_settings();
    if (strcmp(base_name(argv[0]), "ninja") == 0 && getenv("WARPMEND_KEEP_GOING"))
      make_ninja_keep_going(argc, argv);
    return;
  }

  char wrapper[PATH_MAX];
  snprintf(wrapper, sizeof wrapper, "%s/../wrapper", folder);
  char record_path[PATH_MAX];
  const int record = start_record(folder, record_path, argc, argv);
  *folder = '\0';
  int messages[2];
  if (record >= 0 && pipe2(messages, O_CLOEXEC) == 0) {
    signal(SIGCHLD, SIG_DFL);
    const pid_t compiler = fork();
    if (compiler == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      dup2(messages[1], STDERR_FILENO);
    }
    close(messages[1]);
    if (compiler > 0) supervise(compiler, messages[0], record);
    close(messages[0]);
  }
  if (record >= 0) close(record);
  static char option[] = "--wrap-compiler";
  if (access(wrapper, F_OK) == 0) become(wrapper, (char*[]){wrapper, option, record_path, NULL});
}
