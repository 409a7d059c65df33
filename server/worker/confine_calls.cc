// A seccomp filter. A system call that it does not list fails with ENOSYS, as on an older kernel.

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "server/worker/confinement.h"

namespace gpuwire::worker {

#ifdef __x86_64__
namespace {

constexpr uint32_t kAllow = SECCOMP_RET_ALLOW;
constexpr uint32_t kDeny = SECCOMP_RET_ERRNO | EPERM;
constexpr uint32_t kIgnore = SECCOMP_RET_ERRNO;  // It succeeds, and does nothing.

// The C library may be older than these.
constexpr int kRseq = 334;
constexpr int kFaccessat2 = 439;

// clang-format off
constexpr int kHarmless[] = {
    // Threads and time.
    SYS_futex, SYS_sched_yield, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime,
    SYS_clock_getres, SYS_gettimeofday, SYS_time, SYS_times, SYS_pause, SYS_restart_syscall, SYS_exit,
    SYS_exit_group, SYS_set_robust_list, SYS_set_tid_address, kRseq, SYS_membarrier, SYS_arch_prctl,
    SYS_prctl, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_timerfd_create, SYS_timerfd_settime,
    // Descriptors.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close,
    SYS_dup, SYS_dup2, SYS_dup3, SYS_pipe, SYS_pipe2, SYS_eventfd, SYS_eventfd2, SYS_poll, SYS_ppoll,
    SYS_select, SYS_pselect6, SYS_epoll_create, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_wait,
    SYS_epoll_pwait, SYS_flock, SYS_fsync, SYS_fdatasync, SYS_ftruncate, SYS_fallocate, SYS_fadvise64,
    // Memory.
    SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_brk, SYS_msync, SYS_mincore,
    SYS_mlock, SYS_munlock, SYS_memfd_create, SYS_mbind, SYS_get_mempolicy, SYS_set_mempolicy,
    // Files, as far as Landlock lets them be.
    SYS_open, SYS_openat, SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs,
    SYS_fstatfs, SYS_access, SYS_faccessat, kFaccessat2, SYS_readlink, SYS_readlinkat, SYS_getdents,
    SYS_getdents64, SYS_getcwd, SYS_mkdir, SYS_mkdirat, SYS_rmdir, SYS_unlink, SYS_unlinkat,
    SYS_rename, SYS_renameat, SYS_umask,
    // Sockets that it has been given, or that a client connects to.
    SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_sendto, SYS_sendmsg, SYS_recvfrom, SYS_recvmsg,
    SYS_shutdown, SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_setsockopt,
    // Facts.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_uname,
    SYS_sysinfo, SYS_getrandom, SYS_getcpu, SYS_getrusage, SYS_getrlimit, SYS_setrlimit,
    SYS_getpriority, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_sched_get_priority_max, SYS_sched_get_priority_min};

constexpr int kForCompiler[] = {
    SYS_futex, SYS_sched_yield, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_time,
    SYS_gettimeofday, SYS_times, SYS_restart_syscall, SYS_exit, SYS_exit_group, SYS_set_robust_list,
    kRseq, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack,
    SYS_read, SYS_write, SYS_sendto, SYS_lseek, SYS_fstat, SYS_close, SYS_memfd_create,
    SYS_munmap, SYS_mremap, SYS_madvise, SYS_brk,
    SYS_getpid, SYS_gettid, SYS_getrandom, SYS_getrusage, SYS_sched_getaffinity};
// clang-format on

// The first rule that fits a call decides.
class Filter {
 public:
  // That the low half of an argument, masked, has a value.
  struct Test {
    uint32_t argument;
    uint32_t value;
    uint32_t mask = UINT32_MAX;
  };

  Filter() {
    Add(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch));
    code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0));
    Add(BPF_RET, kDeny);
  }

  void Rule(int call, uint32_t action, std::initializer_list<Test> tests = {}) {
    size_t rest = (3 * tests.size()) + 1;
    Add(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr));
    SkipUnless(call, rest);
    for (const Test& test : tests) {
      Add(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args) + (8 * test.argument));
      Add(BPF_ALU | BPF_AND, test.mask);
      SkipUnless(test.value, rest -= 3);
    }
    Add(BPF_RET, action);
  }

  bool Install() {
    Add(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS);
    const sock_fprog program = {static_cast<uint16_t>(code_.size()), code_.data()};
    // Without the flag, Linux before 5.16 slows the process down against speculation.
    constexpr unsigned kAllowSpeculation = 4;
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, kAllowSpeculation, &program) == 0 ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
  }

 private:
  void Add(uint16_t operation, uint32_t operand) { code_.push_back(BPF_STMT(operation, operand)); }
  void SkipUnless(uint32_t value, uint8_t count) {
    code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, value, 0, count));
  }

  std::vector<sock_filter> code_;
};

}  // namespace

// A kernel that has filters finds fault with the address.
std::string LacksSeccomp() {
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, nullptr) != 0 && errno == EFAULT) return "";
  return "this kernel lacks seccomp filters: workers can use the network, and other processes";
}

absl::Status RestrictSystemCalls() {
  if (!LacksSeccomp().empty()) return absl::OkStatus();
  const auto self = static_cast<uint32_t>(getpid());
  Filter filter;
  // These would type into the server's terminal, or have signals sent to another process.
  for (const uint32_t request : {TIOCSTI, TIOCLINUX, FIOSETOWN, SIOCSPGRP}) {
    filter.Rule(SYS_ioctl, kDeny, {{1, request}});
  }
  filter.Rule(SYS_ioctl, kAllow);
  for (const uint32_t command : {F_SETOWN, F_SETOWN_EX, F_SETLEASE}) {
    filter.Rule(SYS_fcntl, kDeny, {{1, command}});
  }
  filter.Rule(SYS_fcntl, kAllow);
  for (const int call : kHarmless) filter.Rule(call, kAllow);
  filter.Rule(SYS_clone, kAllow, {{0, CLONE_THREAD, CLONE_THREAD}});
  filter.Rule(SYS_kill, kAllow, {{0, self}});
  filter.Rule(SYS_tgkill, kAllow, {{0, self}});
  filter.Rule(SYS_prlimit64, kAllow, {{0, 0}});
  // A datagram socket could send to an address without connecting.
  for (const uint32_t type : {SOCK_STREAM, SOCK_SEQPACKET}) {
    filter.Rule(SYS_socket, kAllow, {{0, AF_UNIX}, {1, type, 0xf}});
    filter.Rule(SYS_socketpair, kAllow, {{0, AF_UNIX}, {1, type, 0xf}});
  }
  // A filter cannot tell its own threads from other processes, and a refusal fails pthread_create.
  for (const int call : {SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam}) {
    filter.Rule(call, kAllow, {{0, 0}});
    filter.Rule(call, kIgnore);
  }
  for (const int call : {SYS_clone, SYS_kill, SYS_tgkill, SYS_prlimit64, SYS_socket, SYS_socketpair,
                         SYS_connect, SYS_execve}) {
    filter.Rule(call, kDeny);
  }
  return filter.Install() ? absl::OkStatus() : absl::ErrnoToStatus(errno, "seccomp");
}

absl::Status RestrictCompilerCalls() {
  Filter filter;
  for (const int call : kForCompiler) filter.Rule(call, kAllow);
  for (const int call : {SYS_mmap, SYS_mprotect}) filter.Rule(call, kAllow, {{2, 0, PROT_EXEC}});
  for (const int call : {SYS_open, SYS_openat, SYS_stat, SYS_lstat, SYS_newfstatat, SYS_getcwd}) {
    filter.Rule(call, SECCOMP_RET_TRAP);
  }
  filter.Rule(SYS_clone, kAllow, {{0, CLONE_THREAD, CLONE_THREAD}});
  filter.Rule(SYS_tgkill, kAllow, {{0, static_cast<uint32_t>(getpid())}});
  filter.Rule(SYS_prlimit64, kAllow, {{0, 0}});
  return filter.Install() ? absl::OkStatus() : absl::ErrnoToStatus(errno, "seccomp");
}

#else
std::string LacksSeccomp() {
  return "the seccomp filter is for x86-64 only: workers can use the network, and other processes";
}

absl::Status RestrictSystemCalls() { return absl::OkStatus(); }
absl::Status RestrictCompilerCalls() { return absl::UnimplementedError(LacksSeccomp()); }
#endif

}  // namespace gpuwire::worker
