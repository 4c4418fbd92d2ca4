// refuse_calls [unshare] [ptrace] [landlock] -- COMMAND...
// Runs a command where those system calls fail, as they do in a default container or on a hardened cluster.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { landlock_create_ruleset_call = 444 };

static int refuse(unsigned call) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int argc, char** argv) {
  int at = 1;
  for (; at < argc && strcmp(argv[at], "--") != 0; ++at) {
    unsigned call = landlock_create_ruleset_call;
    if (strcmp(argv[at], "unshare") == 0) call = SYS_unshare;
    if (strcmp(argv[at], "ptrace") == 0) call = SYS_ptrace;
    if (refuse(call) != 0) return 126;
  }
  if (at + 1 < argc) execvp(argv[at + 1], argv + at + 1);
  return 127;
}
