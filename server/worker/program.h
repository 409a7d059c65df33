// An NVRTC program: its texts, its compilation, and the outputs of that.

#ifndef GPUWIRE_SERVER_WORKER_PROGRAM_H_
#define GPUWIRE_SERVER_WORKER_PROGRAM_H_

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "server/worker/compiler.h"
#include "server/worker/outcome.h"

namespace gpuwire::worker {

// Statuses are NVRTC's. Not thread-safe.
class Program {
 public:
  // As NvrtcText.
  enum class Text : unsigned char { kSource = 1, kHeader, kFile };

  // `cuda_headers` is the only folder that it reads, or empty.
  Program(std::string_view name, std::string cuda_headers);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // `offset` must be the size of that text so far.
  Outcome Add(Text kind, std::string_view name, uint64_t offset, std::string_view bytes);
  Outcome AddExpression(std::string_view expression);

  // Starts a compilation, in place of any that is under way. Each option ends with a zero byte.
  // Unless `folder`, the client's current one, is empty, the client is asked for files.
  Outcome Start(std::string_view options, std::string_view folder);
  // Runs it to its end, or until it wants one of the client's files.
  Outcome Resume(std::string& wanted);
  void Cancel();

  std::string_view output(size_t index) const { return outputs_[index]; }
  Outcome LoweredName(std::string_view expression, std::string& name) const;

 private:
  class Compilation;

  Outcome Hold(uint64_t bytes);
  void Recount();
  Outcome Finish();

  const std::string name_;
  const std::string cuda_headers_;
  std::string source_;
  std::map<std::string, std::string> headers_;
  std::map<std::string, std::string, std::less<>> lowered_names_;  // By expression.
  std::array<std::string, kCompilerOutputs> outputs_;
  bool takes_expressions_ = true;
  bool has_compiled_ = false;
  uint64_t held_ = 0;
  std::unique_ptr<Compilation> compilation_;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_PROGRAM_H_
