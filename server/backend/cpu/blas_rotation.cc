// cuBLAS's plane rotations.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/blas_types.h"

namespace gpuwire::cpu::blas {
namespace {

// Replaces each pair (x, y) by (xx * x + xy * y, yx * x + yy * y).
template <typename T, typename Diagonal, typename Cross>
void Transform(int64_t n, Strided<T> x, Strided<T> y, Diagonal xx, Cross xy, Cross yx,
               Diagonal yy) {
  for (int64_t i = 0; i < n; ++i) {
    const Wide<T> first = Widen(x[i]);
    const Wide<T> second = Widen(y[i]);
    x[i] = xx * first + xy * second;
    y[i] = yx * first + yy * second;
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
    const auto cosine = Widen(c.Read());
    const auto sine = Widen(s.Read());
    Transform<T>(n, {n, x, incx}, {n, y, incy}, cosine, sine, -Conjugate(sine), cosine);
  });
}

// A flag, and a 2 by 2 matrix by columns. The flag says which of its entries are implied.
template <typename T>
using Param = std::array<T, 5>;

template <typename To, typename From>
Param<To> ConvertParam(const Param<From>& param) {
  return {To(param[0]), To(param[1]), To(param[2]), To(param[3]), To(param[4])};
}

// As in cuBLAS, an unknown flag does nothing.
template <typename T>
cublasStatus_t Rotm(const cublasContext& context, int64_t n, T* x, int64_t incx, T* y, int64_t incy,
                    const T* param_at) {
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  if (param_at == nullptr) return InvalidValue("param is null");
  const Scalar<Param<T>> param(context, param_at);
  GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  return Launch(context, [=] {
    const auto [flag, xx, yx, xy, yy] = ConvertParam<Wide<T>>(param.Read());
    const Strided first(n, x, incx);
    const Strided second(n, y, incy);
    const Wide<T> one = 1;
    if (flag == -1) Transform(n, first, second, xx, xy, yx, yy);
    if (flag == 0) Transform(n, first, second, one, xy, yx, one);
    if (flag == 1) Transform(n, first, second, xx, one, -one, yy);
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
template <typename Stored>
cublasStatus_t Rotg(const cublasContext& context, Stored* a_at, Stored* b_at, Real<Stored>* c_at,
                    Stored* s_at) {
  using T = Wide<Stored>;
  return RunOnScalars(context, {a_at, b_at, c_at, s_at}, [=] {
    const T a = Widen(Load<Stored>(a_at));
    const T b = Widen(Load<Stored>(b_at));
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
      Store<Stored>(a_leads || length == 0 ? s : c == 0 ? 1 : 1 / c, b_at);
    }
    Store<Stored>(r, a_at);
    Store<Real<Stored>>(c, c_at);
    Store<Stored>(s, s_at);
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
    auto d1 = Widen(Load<T>(d1_at));
    auto d2 = Widen(Load<T>(d2_at));
    auto x1 = Widen(Load<T>(x1_at));
    auto param = ConvertParam<Wide<T>>(Load<Param<T>>(param_at));
    FindModifiedRotation(d1, d2, x1, Widen(Load<T>(y1_at)), param);
    Store<T>(d1, d1_at);
    Store<T>(d2, d2_at);
    Store<T>(x1, x1_at);
    Store(ConvertParam<T>(param), param_at);
  });
}

cublasStatus_t RotEx(const cublasContext& context, int64_t n, void* x, cudaDataType x_type,
                     int64_t incx, void* y, cudaDataType y_type, int64_t incy, const void* c,
                     const void* s, cudaDataType cs_type, cudaDataType execution) {
  const bool fit = y_type == x_type && (cs_type == x_type || cs_type == RealType(x_type)) &&
                   execution == WideType(x_type);
  return WithType(x_type, fit, [&]<typename T>(T) {
    const auto turn = [&](const auto* sine) {
      return Rot(context, n, static_cast<T*>(x), incx, static_cast<T*>(y), incy,
                 static_cast<const Real<T>*>(c), sine);
    };
    return cs_type == x_type ? turn(static_cast<const T*>(s))
                             : turn(static_cast<const Real<T>*>(s));
  });
}

cublasStatus_t RotmEx(const cublasContext& context, int64_t n, void* x, cudaDataType x_type,
                      int64_t incx, void* y, cudaDataType y_type, int64_t incy, const void* param,
                      cudaDataType param_type, cudaDataType execution) {
  const bool fit = y_type == x_type && param_type == x_type && execution == WideType(x_type);
  return WithRealType(x_type, fit, [&]<typename T>(T) {
    return Rotm(context, n, static_cast<T*>(x), incx, static_cast<T*>(y), incy,
                static_cast<const T*>(param));
  });
}

cublasStatus_t RotgEx(const cublasContext& context, void* a, void* b, cudaDataType type, void* c,
                      void* s, cudaDataType cs_type, cudaDataType execution) {
  return WithRealType(type, cs_type == type && execution == WideType(type), [&]<typename T>(T) {
    return Rotg(context, static_cast<T*>(a), static_cast<T*>(b), static_cast<T*>(c),
                static_cast<T*>(s));
  });
}

cublasStatus_t RotmgEx(const cublasContext& context, void* d1, cudaDataType type, void* d2,
                       cudaDataType d2_type, void* x1, cudaDataType x1_type, const void* y1,
                       cudaDataType y1_type, void* param, cudaDataType param_type,
                       cudaDataType execution) {
  const bool fit = d2_type == type && x1_type == type && y1_type == type && param_type == type &&
                   execution == WideType(type);
  return WithRealType(type, fit, [&]<typename T>(T) {
    return Rotmg(context, static_cast<T*>(d1), static_cast<T*>(d2), static_cast<T*>(x1),
                 static_cast<const T*>(y1), static_cast<T*>(param));
  });
}

}  // namespace

GPUWIRE_BLAS(ALL, rot_v2, 7, Rot<T>)
GPUWIRE_BLAS_WIDTHS(cublasCsrot_v2, std::complex<float>, 7, Rot<T>)
GPUWIRE_BLAS_WIDTHS(cublasZdrot_v2, std::complex<double>, 7, Rot<T>)
GPUWIRE_BLAS(REAL, rotm_v2, 6, Rotm<T>)
GPUWIRE_BLAS_NARROW(ALL, rotg_v2, 4, Rotg<T>)
GPUWIRE_BLAS_NARROW(REAL, rotmg_v2, 5, Rotmg<T>)
GPUWIRE_BLAS_WIDTHS(cublasRotEx, void, 11, RotEx)
GPUWIRE_BLAS_WIDTHS(cublasRotmEx, void, 10, RotmEx)
GPUWIRE_BLAS_FUNCTION(cublasRotgEx, void, 7, RotgEx)
GPUWIRE_BLAS_FUNCTION(cublasRotmgEx, void, 11, RotmgEx)

}  // namespace gpuwire::cpu::blas
