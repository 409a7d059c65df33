// cuBLAS's routines whose results go where the pointer mode says, and rotm.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <utility>

#include "tests/conformance/blas_support.h"

// For names that do not start with the letter of the type.
#define GPUWIRE_CALL_ONE_OF(form, s, d, c, z, ...)                                 \
  ((form).complex() ? GPUWIRE_CALL_EITHER(form, cublas##c, cublas##z, __VA_ARGS__) \
                    : GPUWIRE_CALL_EITHER(form, cublas##s, cublas##d, __VA_ARGS__))

namespace gpuwire::conformance {
namespace {

constexpr Steps kSteps[] = {{1001, 1, 1}, {37, 2, -3}, {37, -2, 1}, {5, 0, 2},
                            {1, 1, 1},    {0, 1, 1},   {-1, 1, 1}};

double Magnitude(Complex z) { return std::abs(z.real()) + std::abs(z.imag()); }

class BlasResults : public RoutineTest {
 protected:
  void InBothModes(const std::function<void()>& body) {
    for (const auto mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
      SCOPED_TRACE(mode);
      SetPointerMode(mode);
      body();
    }
  }

  // Calls `body` with each of kSteps and two vectors for them.
  void ForEachPair(const std::function<void(Steps, const Operand&, const Operand&)>& body) {
    InBothModes([&] {
      for (const Steps steps : kSteps) {
        SCOPED_TRACE(testing::Message() << steps.n << ", " << steps.incx << ", " << steps.incy);
        const Operand x = MakeRandom(int64_t{steps.n - 1} * std::abs(steps.incx) + 1);
        body(steps, x, MakeRandom(int64_t{steps.n - 1} * std::abs(steps.incy) + 1));
      }
    });
  }

  // The elements that nrm2, asum, amax and amin look at.
  static Elements Reduced(Steps steps, const Operand& x) {
    Elements elements;
    for (int i = 0; i < steps.n && steps.incx > 0; ++i)
      elements.push_back(x.initial[i * steps.incx]);
    return elements;
  }

  testing::AssertionResult Are(Address scalars, const Values& expected,
                               const NumberType& type = GetParam().out()) {
    std::string bytes = type.Encode(expected);
    std::ranges::fill(bytes, 0);
    Fetch(bytes.data(), scalars, bytes.size());
    return Near(type.Decode(bytes), expected, type.tolerance);
  }

  // A result on the host must be there with no synchronise.
  void Fetch(void* to, const void* from, size_t bytes) {
    if (scalars_on_device()) return EXPECT_OK(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost));
    std::memcpy(to, from, bytes);
  }

  int64_t IndexAt(Address result) {
    int64_t wide = 0;
    int narrow = 0;
    GetParam().wide ? Fetch(&wide, result, sizeof wide) : Fetch(&narrow, result, sizeof narrow);
    return wide + narrow;
  }

  // The arguments of the Ex forms.
  const BlasForm form_ = GetParam();
  const cudaDataType in_ = form_.in().data;
  const cudaDataType real_in_ = NumberType::Of(form_.in().real).data;
  const cudaDataType exec_ = form_.scalar().data;
  const cudaDataType real_exec_ = NumberType::Of(form_.scalar().real).data;

  cublasStatus_t Nrm2(cublasHandle_t blas, int n, Address x, int incx, Address result) {
    if (form_.ex())
      return GPUWIRE_CALL_WIDTH(form_, cublasNrm2Ex, blas, n, x, in_, incx, result, real_in_,
                                real_exec_);
    return GPUWIRE_CALL_ONE_OF(form_, Snrm2, Dnrm2, Scnrm2, Dznrm2, blas, n, x, incx, result);
  }
  cublasStatus_t Asum(int n, Address x, int incx, Address result) {
    if (form_.ex())
      return GPUWIRE_CALL_WIDTH(form_, cublasAsumEx, handle(), n, x, in_, incx, result, real_exec_,
                                exec_);
    return GPUWIRE_CALL_ONE_OF(form_, Sasum, Dasum, Scasum, Dzasum, handle(), n, x, incx, result);
  }
  cublasStatus_t Amax(cublasHandle_t blas, int n, Address x, int incx, Address result) {
    if (form_.ex()) return GPUWIRE_CALL_WIDTH(form_, cublasIamaxEx, blas, n, x, in_, incx, result);
    return GPUWIRE_CALL_ONE_OF(form_, Isamax, Idamax, Icamax, Izamax, blas, n, x, incx, result);
  }
  cublasStatus_t Amin(int n, Address x, int incx, Address result) {
    if (form_.ex())
      return GPUWIRE_CALL_WIDTH(form_, cublasIaminEx, handle(), n, x, in_, incx, result);
    return GPUWIRE_CALL_ONE_OF(form_, Isamin, Idamin, Icamin, Izamin, handle(), n, x, incx, result);
  }
  cublasStatus_t Dot(Steps steps, Address x, Address y, Address result, bool conjugate) {
    const auto [n, incx, incy] = steps;
    if (form_.ex()) {
      return conjugate ? GPUWIRE_CALL_WIDTH(form_, cublasDotcEx, handle(), n, x, in_, incx, y, in_,
                                            incy, result, in_, exec_)
                       : GPUWIRE_CALL_WIDTH(form_, cublasDotEx, handle(), n, x, in_, incx, y, in_,
                                            incy, result, in_, exec_);
    }
    return conjugate ? GPUWIRE_CALL_ONE_OF(form_, Sdot, Ddot, Cdotc, Zdotc, handle(), n, x, incx, y,
                                           incy, result)
                     : GPUWIRE_CALL_ONE_OF(form_, Sdot, Ddot, Cdotu, Zdotu, handle(), n, x, incx, y,
                                           incy, result);
  }
};

// Each result stands before a 7 that must stay.
TEST_P(BlasResults, Nrm2AndAsum) {
  ForEachPair([&](Steps steps, const Operand& x, const Operand&) {
    double squares = 0;
    double magnitudes = 0;
    for (const Complex z : Reduced(steps, x)) {
      squares += std::norm(z);
      magnitudes += Magnitude(z);
    }
    const Address result = Scalars({7, 7});
    EXPECT_OK(Nrm2(handle(), steps.n, x.data(), steps.incx, result));
    EXPECT_TRUE(Are(result, {std::sqrt(squares), 7}));
    const Address sum = Scalars({7, 7}, form_.scalar());
    EXPECT_OK(Asum(steps.n, x.data(), steps.incx, sum));
    EXPECT_TRUE(Are(sum, {magnitudes, 7}, form_.scalar()));
  });
}

TEST_P(BlasResults, Dot) {
  ForEachPair([&](Steps steps, const Operand& x, const Operand& y) {
    const auto [n, incx, incy] = steps;
    Complex plain = 0;
    Complex conjugated = 0;
    for (int i = 0; i < n; ++i) {
      plain += x.initial[VectorIndex(i, n, incx)] * y.initial[VectorIndex(i, n, incy)];
      conjugated +=
          std::conj(x.initial[VectorIndex(i, n, incx)]) * y.initial[VectorIndex(i, n, incy)];
    }
    for (const bool conjugate : {false, true}) {
      const Address result = Scalars(Flatten({7, 7}));
      EXPECT_OK(Dot(steps, x.data(), y.data(), result, conjugate));
      EXPECT_TRUE(Are(result, Flatten({conjugate ? conjugated : plain, 7})));
    }
  });
}

TEST_P(BlasResults, AmaxAndAminCountFromOne) {
  ForEachPair([&](Steps steps, const Operand& x, const Operand&) {
    const Elements elements = Reduced(steps, x);
    const auto position = [&](auto found) {
      return elements.empty() ? 0 : found - elements.begin() + 1;
    };
    const Address result = Scalars({0.1}, NumberType::Of('D'));
    EXPECT_OK(Amax(handle(), steps.n, x.data(), steps.incx, result));
    EXPECT_EQ(IndexAt(result), position(std::ranges::max_element(elements, {}, Magnitude)));
    EXPECT_OK(Amin(steps.n, x.data(), steps.incx, result));
    EXPECT_EQ(IndexAt(result), position(std::ranges::min_element(elements, {}, Magnitude)));
  });
}

TEST_P(BlasResults, AmaxGivesTheFirstOfEqualElements) {
  const Address result = Scalars({0}, NumberType::Of('D'));
  EXPECT_OK(Amax(handle(), 4, Make({1, -5, 3, 5}).data(), 1, result));
  EXPECT_EQ(IndexAt(result), 2);
}

TEST_P(BlasResults, NeedAHandleAndAPlaceForTheResult) {
  const Address x = MakeRandom(3).data();
  const Address result = Scalars({0}, NumberType::Of('D'));
  EXPECT_AFTER_GOOD(Nrm2(handle(), 3, x, 1, result), Nrm2(nullptr, 3, x, 1, result),
                    CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_AFTER_GOOD(Nrm2(handle(), 3, x, 1, result), Nrm2(handle(), 3, x, 1, {}),
                    CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_AFTER_GOOD(Amax(handle(), 3, x, 1, result), Amax(handle(), 3, x, 1, {}),
                    CUBLAS_STATUS_INVALID_VALUE);
}

using BlasRotations = BlasResults;

TEST_P(BlasRotations, RotgClearsTheSecondNumber) {
  struct Case {
    Complex a, b, r, new_b;
    double c;
    Complex s;
  };
  const double third = std::sqrt(1.0 / 3);
  const std::vector<Case> real = {{3, 4, 5, 1 / 0.6, 0.6, 0.8},
                                  {-4, 3, -5, -0.6, 0.8, -0.6},
                                  {3, -4, -5, -1 / 0.6, -0.6, 0.8},
                                  {0, 0, 0, 0, 1, 0},
                                  {0, -2, -2, 1, 0, 1}};
  const std::vector<Case> complex = {
      {{3, 1}, {4, -2}, {9 * third, 3 * third}, {4, -2}, third, {third, third}},
      {0, {3, 4}, {3, 4}, {3, 4}, 0, 1},
      {{1, 2}, 0, {1, 2}, 0, 1, 0}};
  const BlasForm form = GetParam();
  InBothModes([&] {
    for (const Case& expected : form.complex() ? complex : real) {
      const Address a = Scalar(expected.a, form.in()), b = Scalar(expected.b, form.in());
      const Address c = Scalars({7}), s = Scalar(7, form.in());
      EXPECT_OK(form.ex()          ? cublasRotgEx(handle(), a, b, in_, c, s, in_, exec_)
                : form.type == 'S' ? cublasSrotg(handle(), a, b, c, s)
                : form.type == 'D' ? cublasDrotg(handle(), a, b, c, s)
                : form.type == 'C' ? cublasCrotg(handle(), a, b, c, s)
                                   : cublasZrotg(handle(), a, b, c, s));
      EXPECT_TRUE(Are(a, Flatten({expected.r}))) << expected.a;
      EXPECT_TRUE(Are(b, Flatten({expected.new_b}))) << expected.a;
      EXPECT_TRUE(Are(c, {expected.c})) << expected.a;
      EXPECT_TRUE(Are(s, Flatten({expected.s}))) << expected.a;
    }
  });
}

using BlasModifiedRotations = BlasResults;

// The flag says which entries of the matrix are implied. They are not read, and rotmg leaves them.
TEST_P(BlasModifiedRotations, RotmAppliesTheMatrixThatItsFlagDescribes) {
  ForEachPair([&](Steps steps, const Operand& x, const Operand& y) {
    const auto [n, incx, incy] = steps;
    if (incx == 0) return;  // The results would overwrite each other.
    for (const double flag : {-2, -1, 0, 1}) {
      Elements new_x = x.Read();
      Elements new_y = y.Read();
      Values h = Flatten(RandomElements(4));  // Column by column.
      const Address param = Scalars({flag, h[0], h[1], h[2], h[3]});
      if (flag == -2) h = {1, 0, 0, 1};
      if (flag == 0) h = {1, h[1], h[2], 1};
      if (flag == 1) h = {h[0], -1, 1, h[3]};
      for (int i = 0; i < n; ++i) {
        Complex& first = new_x[VectorIndex(i, n, incx)];
        Complex& second = new_y[VectorIndex(i, n, incy)];
        second = h[1] * std::exchange(first, h[0] * first + h[2] * second) + h[3] * second;
      }
      EXPECT_OK(form_.ex() ? GPUWIRE_CALL_WIDTH(form_, cublasRotmEx, handle(), n, x.data(), in_,
                                                incx, y.data(), in_, incy, param, in_, exec_)
                           : GPUWIRE_CALL_REAL(GetParam(), rotm, handle(), n, x.data(), incx,
                                               y.data(), incy, param));
      EXPECT_TRUE(Holds(x, new_x)) << flag;
      EXPECT_TRUE(Holds(y, new_y)) << flag;
    }
  });
}

TEST_P(BlasModifiedRotations, RotmgClearsTheSecondNumber) {
  // d1, d2, x1 and y1, and then those four and param after the call.
  const std::pair<Values, Values> cases[] = {
      {{2, 3, 4, 1}, {64.0 / 35, 96.0 / 35, 4.375, 1, 0, 7, -0.25, 0.375, 7}},
      {{2, 3, 1, 4}, {2.88, 1.92, 25.0 / 6, 4, 1, 1.0 / 6, 7, 7, 0.25}},
      {{0x1p-30, 0x1p-29, 4, 1},
       {1.0 / 72, 1.0 / 36, 0x4.8p-12, 1, -1, 0x1p-12, -0x1p-14, 0x1p-13, 0x1p-12}},
      {{2, -3, 1, 4}, {0, 0, 0, 4, -1, 0, 0, 0, 0}},
      {{-1, 3, 1, 4}, {0, 0, 0, 4, -1, 0, 0, 0, 0}},
      {{2, 0, 1, 4}, {2, 0, 1, 4, -2, 7, 7, 7, 7}}};
  InBothModes([&] {
    for (const auto& [before, after] : cases) {
      if (in_ == CUDA_R_16F && before[0] == 0x1p-30) continue;  // It underflows.
      std::array<Address, 4> at;
      for (size_t i = 0; i < at.size(); ++i) at[i] = Scalars({before[i]});
      const Address param = Scalars(Values(5, 7));
      EXPECT_OK(form_.ex() ? cublasRotmgEx(handle(), at[0], in_, at[1], in_, at[2], in_, at[3], in_,
                                           param, in_, exec_)
                : GetParam().doubles() ? cublasDrotmg(handle(), at[0], at[1], at[2], at[3], param)
                                       : cublasSrotmg(handle(), at[0], at[1], at[2], at[3], param));
      for (size_t i = 0; i < at.size(); ++i) EXPECT_TRUE(Are(at[i], {after[i]})) << i;
      EXPECT_TRUE(Are(param, {after.begin() + 4, after.end()})) << "flag " << after[4];
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Forms, BlasResults, testing::ValuesIn(VectorForms()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Forms, BlasRotations,
                         testing::ValuesIn(BlasForms("S D C Z SSS DDD HSH TST",
                                                     /*with_wide=*/false)),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Forms, BlasModifiedRotations,
                         testing::ValuesIn(BlasForms("S D SSS DDD HSH TST")),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
