// cuDNN 8's performance objects come in arrays, and each takes a call of its own.

#include "client-cpp/include/gpuwire/cudnn_legacy.h"
#include "client-cpp/invoke.h"
#include "client_helpers.h"

namespace {

namespace client = gpuwire::client;

int RefuseNull(const char* name) {
  return client::InvokeAs(name, client::helper::kCreatePerformance, 0).status;
}

}  // namespace

extern "C" cudnnStatus_t cudnnCreateAlgorithmPerformance(cudnnAlgorithmPerformance_t* algoPerf,
                                                         int numberToCreate) {
  constexpr size_t kFunction = client::helper::kCreatePerformance;
  int status = algoPerf == nullptr ? RefuseNull(__func__) : 0;
  for (int i = 0; status == 0 && i < numberToCreate; ++i) {
    status = client::InvokeAs(__func__, kFunction, &algoPerf[i]).status;
  }
  return static_cast<cudnnStatus_t>(status);
}

extern "C" cudnnStatus_t cudnnDestroyAlgorithmPerformance(cudnnAlgorithmPerformance_t* algoPerf,
                                                          int numberToDestroy) {
  constexpr size_t kFunction = client::helper::kDestroyPerformance;
  int status = algoPerf == nullptr ? RefuseNull(__func__) : 0;
  for (int i = 0; status == 0 && i < numberToDestroy; ++i) {
    status = client::InvokeAs(__func__, kFunction, algoPerf[i]).status;
  }
  return static_cast<cudnnStatus_t>(status);
}
