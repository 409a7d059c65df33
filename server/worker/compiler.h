// NVRTC runs in a process of its own, which can open no file: it asks the worker for each one. So a
// source reaches only what the worker hands over, and cannot crash the session.
//
// The compiler sends a text, which is empty if it is ready. The worker sends the current folder,
// the program's name and source, and lists of the headers' names, their texts, the name expressions
// and the options. Then come the compiler's messages.

#ifndef GPUWIRE_SERVER_WORKER_COMPILER_H_
#define GPUWIRE_SERVER_WORKER_COMPILER_H_

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpuwire::worker {

enum class CompilerMessage : unsigned char {
  kFind,  // A path. The answer is a number for the file, or 0, and its size.
  kOpen,  // The same, and the file's bytes follow.
  kDone,  // The status, each output, and the lowered name of each expression.
};

// As NvrtcOutput numbers them, less one: the log, PTX, cubin, LTO IR and OptiX IR.
inline constexpr size_t kCompilerOutputs = 5;

// Either end of their socket. After a failure, it sends nothing and receives zeros. Only Text
// allocates, so the rest may run in a signal's handler.
class CompilerPipe {
 public:
  explicit CompilerPipe(int socket) : socket_(socket) {}

  bool ok() const { return ok_; }

  void SendBytes(std::string_view bytes) {
    while (ok_ && !bytes.empty()) {
      bytes.remove_prefix(
          Moved(TEMP_FAILURE_RETRY(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL))));
    }
  }
  void Send(uint64_t number) { SendBytes({reinterpret_cast<char*>(&number), sizeof number}); }
  void Send(CompilerMessage message) { Send(static_cast<uint64_t>(message)); }
  void Send(std::string_view text) {
    Send(text.size());
    SendBytes(text);
  }
  template <typename Texts>
  void SendList(const Texts& texts) {
    Send(texts.size());
    for (const std::string& text : texts) Send(text);
  }

  void Receive(char* bytes, size_t size) {
    for (size_t done = 0; ok_ && done < size;) {
      done += Moved(TEMP_FAILURE_RETRY(read(socket_, bytes + done, size - done)));
    }
  }
  uint64_t Number() {
    uint64_t number = 0;
    Receive(reinterpret_cast<char*>(&number), sizeof number);
    return ok_ ? number : 0;
  }
  std::string Text(uint64_t limit = UINT64_MAX) {
    const uint64_t size = Number();
    ok_ &= size <= limit;
    std::string text(ok_ ? size : 0, 0);
    Receive(text.data(), text.size());
    return text;
  }

 private:
  size_t Moved(ssize_t size) {
    ok_ = size > 0;
    return ok_ ? size : 0;
  }

  const int socket_;
  bool ok_ = true;
};

// The compiler's main function.
[[noreturn]] void RunCompiler();

// The folder of the headers that came with the library of this function, or empty.
std::string FindCudaHeaders(const void* nvrtc_function);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_COMPILER_H_
