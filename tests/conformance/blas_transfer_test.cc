// cublasSetVector, cublasGetMatrix and their relatives.

#include <algorithm>
#include <cstdint>
#include <string>

#include "tests/conformance/support.h"

namespace gpuwire::conformance {
namespace {

struct Form {
  bool upload;
  bool asynchronous;
  bool wide;
};

// Calls the form of a transfer among its four that `form` names.
template <auto kPlain, auto kWide, auto kAsync, auto kWideAsync, typename... Arguments>
cublasStatus_t Call(Form form, Arguments... arguments) {
  if (!form.asynchronous) return form.wide ? kWide(arguments...) : kPlain(arguments...);
  return form.wide ? kWideAsync(arguments..., cudaStreamPerThread)
                   : kAsync(arguments..., cudaStreamPerThread);
}

#define GPUWIRE_CALL(name) Call<name, name##_64, name##Async, name##Async_64>

// The steps are increments for a vector, and leading dimensions for a matrix.
struct Transfer {
  Form form;
  bool matrix;
  int rows;
  int columns;
  int element_size;
  void* from;
  int from_step;
  void* to;
  int to_step;

  [[nodiscard]] cublasStatus_t Run() const {
    if (matrix) {
      return (form.upload ? GPUWIRE_CALL(cublasSetMatrix)(form, rows, columns, element_size, from,
                                                          from_step, to, to_step)
                          : GPUWIRE_CALL(cublasGetMatrix)(form, rows, columns, element_size, from,
                                                          from_step, to, to_step));
    }
    return form.upload ? GPUWIRE_CALL(cublasSetVector)(form, columns, element_size, from, from_step,
                                                       to, to_step)
                       : GPUWIRE_CALL(cublasGetVector)(form, columns, element_size, from, from_step,
                                                       to, to_step);
  }
};

// An array on each side, of doubles or floats.
class Sides {
 public:
  Sides(Form form, bool doubles, size_t count)
      : form_(form),
        size_(doubles ? 8 : 4),
        host_(doubles, Random(count)),
        device_(doubles, Random(count)) {}

  Transfer Plan(bool matrix, int rows, int columns, int from_step, int to_step) {
    void* const from = form_.upload ? host_.data() : device_.data();
    void* const to = form_.upload ? device_.data() : host_.data();
    return {form_, matrix, rows, columns, size_, from, from_step, to, to_step};
  }

  [[nodiscard]] Values Source() const { return form_.upload ? host_.Read() : device_.Read(); }
  [[nodiscard]] Values Target() const { return form_.upload ? device_.Read() : host_.Read(); }

 private:
  Form form_;
  int size_;
  HostArray host_;
  DeviceArray device_;
};

class BlasTransfers : public DeviceTest, public testing::WithParamInterface<int> {
 public:
  static Form FormOf(int bits) { return {(bits & 4) == 0, (bits & 2) != 0, (bits & 1) != 0}; }

 protected:
  // NVIDIA's cublasSetMatrixAsync reports, once, a mapping error of an earlier transfer.
  static void ForgetMappingError() {
    Sides sides({.upload = true, .asynchronous = true, .wide = false}, false, 1);
    static_cast<void>(sides.Plan(true, 1, 1, 1, 1).Run());
  }

  void Close() override { ForgetMappingError(); }

  static Form form() { return FormOf(GetParam()); }

  static void ExpectCopied(bool matrix, int rows, int columns, int from_step, int to_step) {
    for (const bool doubles : {false, true}) {
      Sides sides(form(), doubles, static_cast<size_t>(columns + 1) * std::max(from_step, to_step));
      const Values source = sides.Source();
      Values expected = sides.Target();
      for (int64_t column = 0; column < columns; ++column) {
        std::copy_n(&source[column * from_step], rows, &expected[column * to_step]);
      }
      EXPECT_OK(sides.Plan(matrix, rows, columns, from_step, to_step).Run());
      EXPECT_OK(cudaStreamSynchronize(cudaStreamPerThread));
      EXPECT_TRUE(Near(sides.Target(), expected, 0))
          << rows << " by " << columns << ", steps " << from_step << " and " << to_step;
    }
  }
};

TEST_P(BlasTransfers, VectorsLeaveTheirGapsUntouched) {
  ExpectCopied(false, 1, 37, 1, 1);
  ExpectCopied(false, 1, 37, 3, 1);
  ExpectCopied(false, 1, 37, 1, 2);
  ExpectCopied(false, 1, 1, 5, 4);
  ExpectCopied(false, 1, 0, 1, 2);
  ExpectCopied(false, 1, 40001, 2, 3);
}

TEST_P(BlasTransfers, MatricesLeaveTheirGapsUntouched) {
  ExpectCopied(true, 5, 7, 5, 5);
  ExpectCopied(true, 5, 7, 8, 5);
  ExpectCopied(true, 5, 7, 6, 9);
  ExpectCopied(true, 0, 7, 1, 2);
  ExpectCopied(true, 5, 0, 5, 6);
  ExpectCopied(true, 301, 203, 307, 302);
}

TEST_P(BlasTransfers, RefuseBadArguments) {
  Sides sides(form(), false, 64);
  const Transfer vector = sides.Plan(false, 1, 4, 2, 3);
  const Transfer matrix = sides.Plan(true, 4, 3, 5, 6);
  for (const Transfer& transfer : {vector, matrix}) {
    SCOPED_TRACE(transfer.matrix);
    EXPECT_CHANGE_GIVES(transfer, element_size = 0, CUBLAS_STATUS_INVALID_VALUE);
    EXPECT_CHANGE_GIVES(transfer, element_size = -1, CUBLAS_STATUS_INVALID_VALUE);
    EXPECT_CHANGE_GIVES(transfer, from_step = 0, CUBLAS_STATUS_INVALID_VALUE);
    EXPECT_CHANGE_GIVES(transfer, to_step = -1, CUBLAS_STATUS_INVALID_VALUE);
    EXPECT_CHANGE_GIVES(transfer, from = nullptr, CUBLAS_STATUS_MAPPING_ERROR);
    EXPECT_CHANGE_GIVES(transfer, to = nullptr, CUBLAS_STATUS_MAPPING_ERROR);
    Transfer empty = transfer;
    empty.columns = 0;
    empty.from = empty.to = nullptr;
    EXPECT_CHANGE_GIVES(empty, to_step = 0, CUBLAS_STATUS_INVALID_VALUE);
    Transfer beyond = transfer;
    (form().upload ? beyond.to_step : beyond.from_step) = 32;
    EXPECT_AFTER_GOOD(transfer.Run(), beyond.Run(), CUBLAS_STATUS_MAPPING_ERROR);
    ForgetMappingError();
  }
  EXPECT_CHANGE_GIVES(matrix, rows = -1, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(matrix, columns = -1, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(matrix, from_step = 3, CUBLAS_STATUS_MAPPING_ERROR);
  EXPECT_CHANGE_GIVES(matrix, to_step = 3, CUBLAS_STATUS_MAPPING_ERROR);
  EXPECT_CHANGE_GIVES(vector, columns = -1, CUBLAS_STATUS_MAPPING_ERROR);
  EXPECT_OK(cudaGetLastError());
}

std::string NameOf(const testing::TestParamInfo<int>& info) {
  const Form form = BlasTransfers::FormOf(info.param);
  return std::string(form.upload ? "Set" : "Get") + (form.asynchronous ? "Async" : "") +
         (form.wide ? "_64" : "");
}

INSTANTIATE_TEST_SUITE_P(Forms, BlasTransfers, testing::Range(0, 8), NameOf);

}  // namespace
}  // namespace gpuwire::conformance
