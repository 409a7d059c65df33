#include "tests/transcripts/recorder.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "tests/transcripts/outputs.h"

namespace gpuwire::transcripts {
namespace {

std::atomic<int> pauses = 0;

[[noreturn]] void GiveUp() {
  std::perror("GPUWIRE_TRANSCRIPT");
  std::abort();
}

int File() {
  static const int file = [] {
    const char* const path = std::getenv("GPUWIRE_TRANSCRIPT");
    if (path == nullptr) return -1;
    const int opened = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (opened < 0) GiveUp();
    return opened;
  }();
  return file;
}

// One write for each line keeps those of threads and processes whole, and survives a crash.
void Append(std::string_view word, std::string_view rest) {
  if (pauses != 0) return;
  std::string line = std::to_string(syscall(SYS_gettid));
  line.append(" ").append(word).append(" ").append(rest).append("\n");
  if (write(File(), line.data(), line.size()) != static_cast<ssize_t>(line.size())) GiveUp();
}

// Legacy cuBLAS's routines leave their status for cublasGetError. Other functions that return none
// cannot fail.
std::string Status(const FinishedCall& call) {
  if (call.returns_status) return std::to_string(call.At<int>(0));
  return call.function.starts_with("cublas") && !call.function.starts_with("cublasGet") ? "?" : "0";
}

}  // namespace

void RecordCall(const FinishedCall& call) {
  if (File() < 0) return;
  std::string text = Status(call);
  if (text == "0" || text == "?") text += DescribeOutputs(call);
  Append(call.function, text);
}

void RecordValues(std::span<const double> values) {
  if (File() >= 0) Append("Near", "0 1=" + Digest(values.data(), values.size_bytes()));
}

void RecordTest(std::string_view name) {
  if (File() >= 0) Append("=", name);
}

void RecordSkip() {
  if (File() >= 0) Append("Skip", "0");
}

void PauseRecording() { ++pauses; }
void ResumeRecording() { --pauses; }

}  // namespace gpuwire::transcripts
