// An owner for a file descriptor.

#ifndef GPUWIRE_PROTO_WIRE_OWNED_FILE_H_
#define GPUWIRE_PROTO_WIRE_OWNED_FILE_H_

#include <unistd.h>

#include <utility>

namespace gpuwire::wire {

class OwnedFile {
 public:
  // A negative one is none.
  explicit OwnedFile(int number = -1) : number_(number) {}
  OwnedFile(OwnedFile&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  OwnedFile& operator=(OwnedFile other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~OwnedFile() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_OWNED_FILE_H_
