// For tests: makes the random descriptor calls that a seed stands for on one library, and logs
// every status and result.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_DNN_TRIAL_H_
#define GPUWIRE_SERVER_BACKEND_CPU_DNN_TRIAL_H_

#include <dlfcn.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "common/cuda_api.h"

namespace gpuwire::cpu {

// Calls a function of the trial's library, logs its status, and says whether it succeeded.
#define GPUWIRE_CALL(function, ...) \
  Succeeded(#function, Find<decltype(function)>(#function)(__VA_ARGS__))

using Ints = std::array<int, CUDNN_DIM_MAX + 1>;

class TrialBase {
 protected:
  TrialBase(void* library, unsigned seed) : library_(library), generator_(seed) {}

  // A number from `low` to `high`, or now and then one of `odd`.
  int Draw(int low, int high, const std::vector<int>& odd = {}) {
    const int value = !odd.empty() && generator_() % 24 == 0
                          ? odd[generator_() % odd.size()]
                          : low + static_cast<int>(generator_() % (high - low + 1));
    log_ += std::to_string(value) + " ";
    return value;
  }

  Ints DrawAll(int low, int high, const std::vector<int>& odd) {
    Ints values{};
    for (int& value : values) value = Draw(low, high, odd);
    log_ += "; ";
    return values;
  }

  template <typename Enum>
  Enum DrawEnum(int last) {
    return static_cast<Enum>(Draw(0, last, {-1, last + 1}));
  }

  // A place for an int or an enum.
  struct Slot {
    template <typename T>
    operator T*() const {  // NOLINT(google-explicit-constructor)
      static_assert(sizeof(T) == sizeof(int));
      return reinterpret_cast<T*>(place);
    }
    int* place;
  };
  Slot Out(int index) { return {&scalars_[index]}; }

  // Logs the results of a getter that succeeded, and resets their places.
  void Show(bool succeeded) {
    for (Ints* values : {&scalars_, &a_, &b_, &c_}) {
      for (const int value : *values) log_ += succeeded ? std::to_string(value) + " " : "";
      values->fill(-7);
    }
    log_ += std::to_string(size_) + " " + std::to_string(real_) + "\n";
  }

  template <typename Function>
  Function* Find(const char* name) {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  bool Succeeded(const char* name, cudnnStatus_t status) {
    log_ += std::string(name) + " gave " + std::to_string(status) + "\n";
    return status == CUDNN_STATUS_SUCCESS;
  }

  void* library_;
  std::mt19937 generator_;
  std::string log_;
  Ints scalars_{}, a_{}, b_{}, c_{};
  size_t size_ = 0;
  double real_ = 0;
};

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_DNN_TRIAL_H_
