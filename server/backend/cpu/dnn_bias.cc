// Adding a broadcast tensor, and the gradient of a bias.

#include "server/backend/cpu/dnn.h"

namespace gpuwire::cpu::dnn {
namespace {

template <typename T>
void SumChannels(Blend<T> blend, const Tensor& dy, const Tensor& db) {
  Layout one_channel = dy;
  one_channel.dims[1] = 1;
  for (int64_t channel = 0; channel < dy.dims[1]; ++channel) {
    const T* const values = dy.data<T>() + channel * dy.strides[1];
    double sum = 0;
    ForEachElement([&](int64_t at) { sum += values[at]; }, one_channel);
    blend.Store(static_cast<T>(sum), db.data<T>()[channel * db.strides[1]]);
  }
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnAddTensor(cudnnHandle_t handle, const void* alpha,
                             cudnnTensorDescriptor_t a_desc, const void* a_data, const void* beta,
                             cudnnTensorDescriptor_t c_desc, void* c_data) {
  return Given({handle, alpha, a_desc, beta, c_desc}, [&] {
    Tensor a{*a_desc, a_data};
    const Tensor c{*c_desc, c_data};
    GPUWIRE_CPU_TRY(Broadcast(c, a));
    GPUWIRE_CPU_TRY(CheckRank(c.rank, 4, 5));
    return Launch(*handle, alpha, beta, {a, c}, [=]<typename T>(Blend<T> blend) {
      const auto add = [&](int64_t to, int64_t from) {
        blend.Store(a.data<T>()[from], c.data<T>()[to]);
      };
      ForEachElement(add, c, a);
    });
  });
}

cudnnStatus_t cudnnConvolutionBackwardBias(cudnnHandle_t handle, const void* alpha,
                                           cudnnTensorDescriptor_t dy_desc, const void* dy_data,
                                           const void* beta, cudnnTensorDescriptor_t db_desc,
                                           void* db_data) {
  return Given({handle, alpha, dy_desc, beta, db_desc}, [&] {
    const Tensor dy{*dy_desc, dy_data};
    Tensor db{*db_desc, db_data};
    GPUWIRE_CPU_TRY(Broadcast(dy, db));
    if (db.dims[1] != dy.dims[1] || Count(db.rank, db.dims) != db.dims[1]) {
      return BadParam("db does not have exactly one element for each channel of dy");
    }
    if (dy.rank != 4 && dy.rank != 5) return NotSupported("the tensors' rank is neither 4 nor 5");
    return Launch(*handle, alpha, beta, {dy, db}, [=](auto blend) { SumChannels(blend, dy, db); });
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
