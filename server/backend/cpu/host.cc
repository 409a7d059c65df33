#include "server/backend/cpu/host.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>

namespace gpuwire::cpu {

size_t HostMemory() {
  static const size_t bytes = [] {
    const auto physical = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    size_t limit = 0;
    const bool limited = static_cast<bool>(std::ifstream("/sys/fs/cgroup/memory.max") >> limit);
    return limited ? std::min(physical, limit) : physical;
  }();
  return bytes;
}

int HostCores() {
  static const int cores = [] {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
  }();
  return cores;
}

int HostClockRate() {
  static const int kilohertz = [] {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
      if (!line.starts_with("cpu MHz")) continue;
      return static_cast<int>(std::strtod(line.c_str() + (line.find(':') + 1), nullptr) * 1000);
    }
    return 0;
  }();
  return kilohertz;
}

}  // namespace gpuwire::cpu
