// cpu_time PID...: prints each id with the processor time that its process has used and the time
// now, in nanoseconds. /proc counts in hundredths of a second, too coarse for an idle process.
// One that has ended is left out.

#include <cstdio>
#include <cstdlib>
#include <ctime>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    clockid_t clock{};
    timespec used{};
    timespec now{};
    const int id = std::strtol(argv[i], nullptr, 10);
    if (id <= 0 || clock_getcpuclockid(id, &clock) != 0 || clock_gettime(clock, &used) != 0)
      continue;
    clock_gettime(CLOCK_MONOTONIC, &now);
    std::printf("%d %ld %ld\n", id, used.tv_sec * 1'000'000'000 + used.tv_nsec,
                now.tv_sec * 1'000'000'000 + now.tv_nsec);
  }
}
