// The checks of checks.h as a command, for scripts/conformance.sh.

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/strings/str_split.h"
#include "tests/transcripts/checks.h"

namespace gpuwire::transcripts {
namespace {

constexpr char kUsage[] = R"(Usage: check_transcripts record TRANSCRIPT
       check_transcripts identical NATIVE NATIVE_AGAIN TRANSCRIPT EXCEPTIONS
       check_transcripts statuses RECORDING TRANSCRIPT [EXCEPTIONS]
       check_transcripts coverage FUNCTIONS RECORDING TRANSCRIPT EXCEPTIONS
)";

std::string Read(const char* path) {
  const std::ifstream file(path);
  if (!file) {
    std::perror(path);
    std::exit(2);
  }
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

Transcript Load(const char* path) { return ParseTranscript(Read(path)); }

int Print(const Report& report) {
  for (const std::string& note : report.notes) std::printf("%s\n", note.c_str());
  for (const std::string& problem : report.problems)
    std::printf("[ PROBLEM ] %s\n", problem.c_str());
  return report.problems.empty() ? 0 : 1;
}

int Run(std::string_view command, int count, char** files) {
  if (command == "record" && count == 1) {
    return std::fputs(MakeRecording(Load(files[0])).c_str(), stdout) < 0 ? 1 : 0;
  }
  if (command == "statuses" && count == 2) {
    return Print(CheckStatuses(Read(files[0]), Load(files[1]), nullptr));
  }
  if (count == (command == "statuses" ? 3 : 4)) {
    Exceptions exceptions(Read(files[count - 1]));
    if (command == "statuses")
      return Print(CheckStatuses(Read(files[0]), Load(files[1]), &exceptions));
    if (command == "identical") {
      return Print(CheckIdentical(Load(files[0]), Load(files[1]), Load(files[2]), exceptions));
    }
    if (command == "coverage") {
      return Print(CheckCoverage(absl::StrSplit(Read(files[0]), '\n', absl::SkipEmpty()),
                                 Read(files[1]), Load(files[2]), exceptions));
    }
  }
  std::fputs(kUsage, stderr);
  return 2;
}

}  // namespace
}  // namespace gpuwire::transcripts

int main(int argc, char** argv) {
  return gpuwire::transcripts::Run(argc < 2 ? "" : argv[1], argc - 2, argv + 2);
}
