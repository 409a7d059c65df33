// cuBLAS's plane rotations.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "server/backend/cpu/blas_export.h"

namespace gpuwire::cpu::blas {
namespace {

// Replaces each pair (x, y) by (xx * x + xy * y, yx * x + yy * y).
template <typename T, typename Diagonal, typename Cross>
void Transform(int64_t n, Strided<T> x, Strided<T> y, Diagonal xx, Cross xy, Cross yx,
               Diagonal yy) {
  for (int64_t i = 0; i < n; ++i) {
    const T first = x[i];
    x[i] = xx * first + xy * y[i];
    y[i] = yx * first + yy * y[i];
  }
}

// CBLAS has no form with a complex sine.
template <typename T, typename Sine>
cublasStatus_t Rot(const cublasContext& context, int64_t n, T* x, int64_t incx, T* y, int64_t incy,
                   const Real<T>* c_at, const Sine* s_at) {
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  if (c_at == nullptr || s_at == nullptr) return InvalidValue("c or s is null");
  const Scalar<Real<T>> c(context, c_at);
  const Scalar<Sine> s(context, s_at);
  GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  return Launch(context, [=] {
    Transform<T>(n, {n, x, incx}, {n, y, incy}, c.Read(), s.Read(), -Conjugate(s.Read()), c.Read());
  });
}

// A flag, and a 2 by 2 matrix by columns. The flag says which of its entries are implied.
template <typename T>
using Param = std::array<T, 5>;

// As in cuBLAS, an unknown flag does nothing.
template <typename T>
cublasStatus_t Rotm(const cublasContext& context, int64_t n, T* x, int64_t incx, T* y, int64_t incy,
                    const T* param_at) {
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  if (param_at == nullptr) return InvalidValue("param is null");
  const Scalar<Param<T>> param(context, param_at);
  GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  return Launch(context, [=] {
    const auto [flag, xx, yx, xy, yy] = param.Read();
    const Strided first(n, x, incx);
    const Strided second(n, y, incy);
    if (flag == -1) Transform(n, first, second, xx, xy, yx, yy);
    if (flag == 0) Transform(n, first, second, T{1}, xy, yx, T{1});
    if (flag == 1) Transform(n, first, second, xx, T{1}, T{-1}, yy);
  });
}

// Work on scalars alone is queued if they are on the device, and else done at once.
cublasStatus_t RunOnScalars(const cublasContext& context,
                            std::initializer_list<const void*> scalars,
                            std::function<void()> work) {
  if (std::ranges::count(scalars, nullptr) != 0) return InvalidValue("a scalar is null");
  if (context.pointer_mode == CUBLAS_POINTER_MODE_DEVICE) return Launch(context, std::move(work));
  work();
  return CUBLAS_STATUS_SUCCESS;
}

// Written out, because BLAS libraries differ from cuBLAS and from each other where a is 0.
template <typename T>
cublasStatus_t Rotg(const cublasContext& context, T* a_at, T* b_at, Real<T>* c_at, T* s_at) {
  return RunOnScalars(context, {a_at, b_at, c_at, s_at}, [=] {
    const T a = Load<T>(a_at);
    const T b = Load<T>(b_at);
    const Real<T> length = std::hypot(std::abs(a), std::abs(b));
    T r = b;
    Real<T> c = 0;
    T s = 1;
    if constexpr (kIsComplex<T>) {
      if (a != T{}) {
        const T phase = a / std::abs(a);
        r = phase * length;
        c = std::abs(a) / length;
        s = phase * Conjugate(b) / length;
      }
    } else {
      const bool a_leads = std::abs(a) > std::abs(b);
      r = std::copysign(length, a_leads ? a : b);
      c = length == 0 ? 1 : a / r;
      s = length == 0 ? 0 : b / r;
      Store<T>(a_leads || length == 0 ? s : c == 0 ? 1 : 1 / c, b_at);
    }
    Store(r, a_at);
    Store(c, c_at);
    Store(s, s_at);
  });
}

// Brings a weight within a factor of 4096^2 of 1, and gives what its row must be multiplied by.
template <typename T>
T Rescale(T& weight) {
  constexpr T kStep = 4096;
  T factor = 1;
  while (std::isfinite(weight) && weight != 0 &&
         (std::abs(weight) <= 1 / (kStep * kStep) || std::abs(weight) >= kStep * kStep)) {
    const T step = std::abs(weight) < 1 ? 1 / kStep : kStep;
    weight /= step * step;
    factor *= step;
  }
  return factor;
}

// Leaves the entries of `param` that its new flag implies. OpenBLAS's never returns for some
// weights.
template <typename T>
void FindModifiedRotation(T& d1, T& d2, T& x1, T y1, Param<T>& param) {
  const T p1 = d1 * x1;
  const T p2 = d2 * y1;
  if (d1 >= 0 && p2 == 0) {
    param[0] = -2;
    return;
  }
  const bool x_leads = std::abs(p1 * x1) > std::abs(p2 * y1);
  const auto [xx, yx, xy, yy] = x_leads ? std::array<T, 4>{1, -y1 / x1, p2 / p1, 1}
                                        : std::array<T, 4>{p1 / p2, -1, 1, x1 / y1};
  const T determinant = xx * yy - xy * yx;
  if (d1 < 0 || determinant <= 0 || (!x_leads && d2 < 0)) {  // There is no such rotation.
    d1 = d2 = x1 = 0;
    param = {-1, 0, 0, 0, 0};
    return;
  }
  if (!x_leads) std::swap(d1, d2);
  d1 /= determinant;
  d2 /= determinant;
  const T top = Rescale(d1);
  const T bottom = Rescale(d2);
  x1 = (x_leads ? x1 : y1) * determinant * top;
  if (top != 1 || bottom != 1) {
    param = {-1, xx * top, yx * bottom, xy * top, yy * bottom};
  } else {
    param =
        x_leads ? Param<T>{0, param[1], yx, xy, param[4]} : Param<T>{1, xx, param[2], param[3], yy};
  }
}

template <typename T>
cublasStatus_t Rotmg(const cublasContext& context, T* d1_at, T* d2_at, T* x1_at, const T* y1_at,
                     T* param_at) {
  return RunOnScalars(context, {d1_at, d2_at, x1_at, y1_at, param_at}, [=] {
    T d1 = Load<T>(d1_at);
    T d2 = Load<T>(d2_at);
    T x1 = Load<T>(x1_at);
    auto param = Load<Param<T>>(param_at);
    FindModifiedRotation(d1, d2, x1, Load<T>(y1_at), param);
    Store(d1, d1_at);
    Store(d2, d2_at);
    Store(x1, x1_at);
    Store(param, param_at);
  });
}

}  // namespace

GPUWIRE_BLAS(ALL, rot_v2, 7, Rot<T>)
GPUWIRE_BLAS_WIDTHS(cublasCsrot_v2, std::complex<float>, 7, Rot<T>)
GPUWIRE_BLAS_WIDTHS(cublasZdrot_v2, std::complex<double>, 7, Rot<T>)
GPUWIRE_BLAS(REAL, rotm_v2, 6, Rotm<T>)
GPUWIRE_BLAS_FUNCTION(cublasSrotg_v2, float, 4, Rotg<T>)
GPUWIRE_BLAS_FUNCTION(cublasDrotg_v2, double, 4, Rotg<T>)
GPUWIRE_BLAS_FUNCTION(cublasCrotg_v2, std::complex<float>, 4, Rotg<T>)
GPUWIRE_BLAS_FUNCTION(cublasZrotg_v2, std::complex<double>, 4, Rotg<T>)
GPUWIRE_BLAS_FUNCTION(cublasSrotmg_v2, float, 5, Rotmg<T>)
GPUWIRE_BLAS_FUNCTION(cublasDrotmg_v2, double, 5, Rotmg<T>)

}  // namespace gpuwire::cpu::blas
