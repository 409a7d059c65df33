#include "server/backend/cpu/dnn_descriptors.h"

#include <climits>

namespace gpuwire::cpu::dnn {

cudnnStatus_t CheckRank(int rank, int least, int most) {
  if (rank < least) return BadParam("too few dimensions");
  if (rank > most) return NotSupported("too many dimensions");
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t ReadDims(int rank, const int* values, int least, const char* reason, Dims& dims) {
  if (values == nullptr && rank > 0) return BadParam("an array of dimensions is null");
  dims = {};
  for (int i = 0; i < rank; ++i) {
    dims[i] = values[i];
    if (dims[i] < least) return BadParam(reason);
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t CountWindows(int size, int padding, int64_t extent, int stride, int& count) {
  const int64_t padded = size + 2 * int64_t{padding};
  if (padded > INT_MAX) return BadParam("the padded input has 2^31 elements or more in a row");
  if (padded < extent) return BadParam("the window is larger than the padded input");
  count = static_cast<int>((padded - extent) / stride + 1);
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace gpuwire::cpu::dnn
