// The part of the fault library that stands in for several GPUs, and for a worker gone wrong.

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "common/cuda_api.h"
#include "server/worker_contract.h"
#include "tests/faults/faults.h"
#include "tests/faults/overlay.h"

namespace gpuwire::faults {
namespace {

// Empty unless it pretends.
std::vector<std::string> PretendedGpus() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (std::getenv(kPretendVariable) == nullptr || visible == nullptr) return {};
  std::vector<std::string> names;
  std::istringstream list(visible);
  for (std::string name; std::getline(list, name, ',');) names.push_back(name);
  return names;
}

template <typename Address>
bool Connects(int family, const Address& address) {
  const int own = socket(family, SOCK_STREAM, 0);
  return own >= 0 && connect(own, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

bool Forks() {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  return child > 0 && waitpid(child, nullptr, 0) == child;
}

// Whether the gateway grants it.
bool Enters(const std::string& numbers) {
  uint32_t verb = 0;
  uint32_t resource = 0;
  uint64_t amount = 0;
  std::istringstream(numbers) >> verb >> resource >> amount;
  const LedgerEntry entry = {LedgerEntry::Verb{verb}, Resource{resource}, amount};
  Balance balance = {};
  return write(kLedgerDescriptor, &entry, sizeof entry) > 0 &&
         read(kLedgerDescriptor, &balance, sizeof balance) > 0 && balance.granted != 0;
}

// Overwrites what the gateway reads for its metrics.
bool FillsCounters(int byte) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find("gpuwire-meter") == std::string::npos) continue;
    std::memset(reinterpret_cast<void*>(std::stoull(line, nullptr, 16)), byte, getpagesize());
    return true;
  }
  return false;
}

// What it opens stays open: the worker is a test's.
bool Succeeds(const std::string& verb, const std::string& target) {
  const char* text = target.c_str();
  const auto number = static_cast<int>(std::strtol(text, nullptr, 10));
  if (verb == "read") return open(text, O_RDONLY) >= 0;
  if (verb == "write") return open(text, O_WRONLY | O_CREAT, 0600) >= 0;
  if (verb == "list") return opendir(text) != nullptr;
  if (verb == "remove") return unlink(text) == 0;
  if (verb == "chmod") return chmod(text, 0600) == 0;
  if (verb == "scratch") return Succeeds("write", std::getenv("TMPDIR") + ("/" + target));
  if (verb == "variable") return std::getenv(text) != nullptr;
  if (verb == "descriptor") return fcntl(number, F_GETFD) >= 0;
  if (verb == "signal") return kill(number, 0) == 0;
  if (verb == "fork") return Forks();
  if (verb == "ledger") return Enters(target);
  if (verb == "counters") return FillsCounters(number);
  if (verb == "port") {
    return Connects(AF_INET, sockaddr_in{AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}, {}});
  }
  if (verb != "socket") std::abort();
  sockaddr_un address = {AF_UNIX, {}};
  target.copy(address.sun_path, sizeof address.sun_path - 1);
  return Connects(AF_UNIX, address);
}

cudaError_t Attempt() {
  std::ifstream file(AttemptFile(folder));
  std::string verb;
  std::string target;
  std::getline(std::getline(file, verb), target);
  return static_cast<cudaError_t>(Succeeds(verb, target) ? kAttemptSucceeded : kAttemptFailed);
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  const cudaError_t status = BACKEND(cudaGetDeviceCount)(count);
  const std::vector<std::string> names = PretendedGpus();
  if (status == cudaSuccess && !names.empty()) *count = static_cast<int>(names.size());
  return status;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  const std::vector<std::string> names = PretendedGpus();
  if (static_cast<size_t>(device) >= names.size()) {
    return BACKEND(cudaGetDeviceProperties)(properties, device);
  }
  const cudaError_t status = BACKEND(cudaGetDeviceProperties)(properties, 0);
  properties->name[names[device].copy(properties->name, sizeof properties->name - 1)] = 0;
  return status;
}

cudaError_t cudaSetDevice(int device) {
  if (folder != nullptr && device == kAttempt) return Attempt();
  const std::vector<std::string> names = PretendedGpus();
  if (folder == nullptr || names.empty()) return BACKEND(cudaSetDevice)(device);
  while (access(SlowFile(folder, names.front()).c_str(), F_OK) == 0) usleep(2000);
  const bool full = access(FullFile(folder, names.front()).c_str(), F_OK) == 0;
  return full ? cudaErrorMemoryAllocation : BACKEND(cudaSetDevice)(device);
}

}  // extern "C"

}  // namespace gpuwire::faults
