#include "server/worker/program.h"

#include <nvrtc.h>

#include <atomic>
#include <climits>
#include <filesystem>
#include <optional>
#include <ranges>
#include <semaphore>
#include <vector>

#include "proto/wire/owned_file.h"
#include "proto/wire/text_file.h"
#include "server/worker/quota.h"
#include "server/worker_contract.h"

namespace gpuwire::worker {
namespace {

namespace fs = std::filesystem;

// Where a compiler sees CUDA's headers, so that no log tells where they are.
constexpr std::string_view kCudaFolder = "/gpuwire/cuda/include/";

// For all the session's programs. Each text costs kOverhead more than its bytes.
constexpr uint64_t kMaxBytes = uint64_t{1} << 30;
constexpr uint64_t kOverhead = 256;
std::atomic<uint64_t> held_by_all = 0;

std::counting_semaphore<kMaxCompilers> free_compilers(kMaxCompilers);

Outcome Invalid(std::string detail) { return {NVRTC_ERROR_INVALID_INPUT, std::move(detail)}; }

}  // namespace

// A compiler, and the files that it has looked for.
class Program::Compilation {
 public:
  struct File {
    uint64_t number;
    std::optional<std::string> text = {};
  };

  explicit Compilation(std::string_view folder)
      : folder_(folder), socket_(Launch(id_)), pipe_(socket_.get()) {}
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() {
    if (id_ != 0) quota::EndCompiler(id_);
    free_compilers.release();
  }

  CompilerPipe& pipe() { return pipe_; }

  // The file that the client has been asked for, or null.
  File* wanted() const { return wanted_; }

  // Answers the compiler until it is done or gone, and gives an empty string; or until it looks for
  // a file that the client may have, and gives that path.
  std::string Serve(const std::string& cuda_headers) {
    if (wanted_ != nullptr) Answer(*std::exchange(wanted_, nullptr));
    while (true) {
      const uint64_t message = pipe_.Number();
      if (!pipe_.ok() || message >= static_cast<uint64_t>(CompilerMessage::kDone)) return "";
      opens_ = message == static_cast<uint64_t>(CompilerMessage::kOpen);
      const fs::path path = fs::path(pipe_.Text(PATH_MAX).c_str()).lexically_normal();
      const std::string full = (folder_ / path).lexically_normal();
      const auto [entry, fresh] = files_.try_emplace(full, File{files_.size() + 1});
      if (fresh && full.starts_with(kCudaFolder)) {
        if (!cuda_headers.empty()) {
          Read(cuda_headers + "/" + full.substr(kCudaFolder.size()), entry->second);
        }
      } else if (fresh && !folder_.empty() && !path.empty() &&
                 !path.native().starts_with("__nv_")) {
        wanted_ = &entry->second;
        return path;
      }
      Answer(entry->second);
    }
  }

 private:
  static int Launch(uint64_t& id) {
    free_compilers.acquire();
    int socket = -1;
    id = quota::StartCompiler(socket);
    return socket;
  }

  static void Read(const std::string& path, File& file) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) return;
    if (absl::StatusOr<std::string> text = wire::ReadTextFile(path); text.ok()) {
      file.text = *std::move(text);
    }
  }

  void Answer(const File& file) {
    pipe_.Send(file.text ? file.number : 0);
    pipe_.Send(file.text ? file.text->size() : 0);
    if (opens_ && file.text) pipe_.SendBytes(*file.text);
  }

  const fs::path folder_;
  uint64_t id_ = 0;
  const wire::OwnedFile socket_;
  CompilerPipe pipe_;
  std::map<std::string, File> files_;
  File* wanted_ = nullptr;
  bool opens_ = false;
};

Program::Program(std::string_view name, std::string cuda_headers)
    : name_(name),
      cuda_headers_(std::move(cuda_headers)),
      outputs_{std::string(1, 0), std::string(1, 0)} {
  Recount();
}

Program::~Program() { held_by_all -= held_; }

Outcome Program::Hold(uint64_t bytes) {
  if (held_by_all + bytes > kMaxBytes) {
    return {NVRTC_ERROR_OUT_OF_MEMORY, "the session's programs would hold more than 1 GiB"};
  }
  held_by_all += bytes;
  held_ += bytes;
  return {};
}

void Program::Recount() {
  uint64_t bytes = kOverhead + name_.size() + source_.size();
  for (const auto& [name, text] : headers_) bytes += kOverhead + name.size() + text.size();
  for (const auto& [name, text] : lowered_names_) bytes += kOverhead + name.size() + text.size();
  for (const std::string& output : outputs_) bytes += output.size();
  held_by_all += bytes - std::exchange(held_, bytes);
}

Outcome Program::Add(Text kind, std::string_view name, uint64_t offset, std::string_view bytes) {
  if (Outcome outcome = Hold(kOverhead + name.size() + bytes.size()); !outcome.ok()) return outcome;
  std::string* text = &source_;
  if (kind == Text::kHeader) {
    const auto [header, fresh] = headers_.try_emplace(std::string(name));
    if (!fresh && offset == 0) return Invalid("two headers have the name " + header->first);
    text = &header->second;
  } else if (kind == Text::kFile) {
    Compilation::File* file = compilation_ == nullptr ? nullptr : compilation_->wanted();
    if (file == nullptr) return Invalid("no compilation has asked for a file");
    text = file->text ? &*file->text : &file->text.emplace();
  }
  if (offset != text->size()) return Invalid("offset is not the size of the text so far");
  text->append(bytes);
  return {};
}

Outcome Program::AddExpression(std::string_view expression) {
  if (!takes_expressions_ || compilation_ != nullptr) {
    return {NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION};
  }
  Outcome outcome = Hold(kOverhead + expression.size());
  if (outcome.ok()) lowered_names_.try_emplace(std::string(expression));
  return outcome;
}

Outcome Program::Start(std::string_view options, std::string_view folder) {
  Cancel();
  if (!options.empty() && options.back() != 0) return Invalid("the last option has no end");
  if (!folder.empty() && (!folder.starts_with('/') || folder.find('\0') != std::string::npos)) {
    return Invalid("folder is no absolute path");
  }
  std::vector<std::string> list;
  while (!options.empty()) options.remove_prefix(list.emplace_back(options.data()).size() + 1);
  for (const std::string& option : list) {
    // NVRTC would abort.
    if (!option.starts_with("--fdevice-time-trace") && !option.starts_with("-fdevice-time-trace"))
      continue;
    return {NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED, "the server's compiler can write no file"};
  }
  // The cache is the driver's, which a compiler cannot load.
  const std::string cuda = "-I" + std::string(kCudaFolder);
  list.insert(list.end(), {"--no-cache", cuda, cuda + "cccl"});

  compilation_ = std::make_unique<Compilation>(folder);
  CompilerPipe& pipe = compilation_->pipe();
  const std::string failure = pipe.Text(PATH_MAX);
  if (!pipe.ok() || !failure.empty()) {
    Cancel();
    return {NVRTC_ERROR_INTERNAL_ERROR,
            "the server cannot start a compiler" + (failure.empty() ? "" : ": " + failure)};
  }
  pipe.Send(folder.empty() ? "/" : folder);
  pipe.Send(name_);
  pipe.Send(source_);
  pipe.SendList(std::views::keys(headers_));
  pipe.SendList(std::views::values(headers_));
  pipe.SendList(std::views::keys(lowered_names_));
  pipe.SendList(list);
  return {};
}

Outcome Program::Resume(std::string& wanted) {
  if (compilation_ == nullptr) return Invalid("no compilation is under way");
  wanted = compilation_->Serve(cuda_headers_);
  if (!wanted.empty()) {
    Outcome outcome = Hold(kOverhead + PATH_MAX);
    if (!outcome.ok()) Cancel();
    return outcome;
  }
  Outcome outcome = Finish();
  Cancel();
  return outcome;
}

void Program::Cancel() {
  compilation_ = nullptr;
  Recount();
}

Outcome Program::Finish() {
  CompilerPipe& pipe = compilation_->pipe();
  Outcome outcome = {static_cast<int>(pipe.Number())};
  const auto receive = [&] {
    std::string text = pipe.Text(kMaxBytes - std::min(kMaxBytes, held_by_all.load()));
    outcome.detail += Hold(text.size()).detail;
    return text;
  };
  std::array<std::string, kCompilerOutputs> outputs;
  for (std::string& output : outputs) output = receive();
  for (std::string& name : std::views::values(lowered_names_)) {
    if (std::string lowered = receive(); outcome.ok() && pipe.ok()) name = std::move(lowered);
  }
  if (!pipe.ok()) {
    outcome = {NVRTC_ERROR_INTERNAL_ERROR,
               "the compiler has crashed or run out of memory, or the session's programs would "
               "hold more than 1 GiB"};
    outputs = {"nvrtc: error: " + outcome.detail + '\n' + '\0', std::string(1, 0)};
  }
  if (outcome.status == NVRTC_ERROR_INVALID_OPTION) {
    outputs_[0] = std::move(outputs[0]);
    return outcome;
  }
  outputs_ = std::move(outputs);
  takes_expressions_ = false;
  has_compiled_ |= outcome.ok();
  return outcome;
}

Outcome Program::LoweredName(std::string_view expression, std::string& name) const {
  if (!has_compiled_) return {NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION};
  const auto found = lowered_names_.find(expression);
  if (found == lowered_names_.end() || found->second.empty()) {
    return {NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID};
  }
  name = found->second;
  return {};
}

}  // namespace gpuwire::worker
