#include "server/backend/cudnn8/algorithm.h"

#include <bit>
#include <cstring>

#include "server/backend/cudnn8/settings.h"
#include "server/backend/extensions.h"

namespace gpuwire::cudnn8 {

namespace {

// The protos have its size.
struct Saved {
  int mark = 0x6f676c61;
  int number = 0;
};

cudnnStatus_t CheckSpace(cudnnHandle_t handle, cudnnAlgorithmDescriptor_t algorithm,
                         const void* space, size_t size) {
  RETURN_IF_FAILED(Require(handle, algorithm, space));
  return size >= sizeof(Saved) ? kOk : Refuse("algoSpace is too small");
}

}  // namespace

extern "C" cudnnStatus_t cudnnCreateAlgorithmDescriptor(cudnnAlgorithmDescriptor_t* algoDesc) {
  RETURN_IF_FAILED(Require(algoDesc));
  *algoDesc = new cudnnAlgorithmStruct;
  return kOk;
}

extern "C" cudnnStatus_t cudnnDestroyAlgorithmDescriptor(cudnnAlgorithmDescriptor_t algoDesc) {
  if (algoDesc != nullptr && !algoDesc->in_performance) delete algoDesc;
  return kOk;
}

extern "C" cudnnStatus_t cudnnSetAlgorithmDescriptor(cudnnAlgorithmDescriptor_t algoDesc,
                                                     cudnnAlgorithm_t algorithm) {
  RETURN_IF_FAILED(Require(algoDesc));
  algoDesc->number = std::bit_cast<int>(algorithm);
  return kOk;
}

extern "C" cudnnStatus_t cudnnGetAlgorithmDescriptor(cudnnAlgorithmDescriptor_t algoDesc,
                                                     cudnnAlgorithm_t* algorithm) {
  RETURN_IF_FAILED(Require(algoDesc, algorithm));
  *algorithm = std::bit_cast<cudnnAlgorithm_t>(algoDesc->number.load());
  return kOk;
}

extern "C" cudnnStatus_t cudnnCopyAlgorithmDescriptor(cudnnAlgorithmDescriptor_t src,
                                                      cudnnAlgorithmDescriptor_t dest) {
  RETURN_IF_FAILED(Require(src, dest));
  dest->number = src->number.load();
  return kOk;
}

extern "C" cudnnStatus_t cudnnSetRNNAlgorithmDescriptor(cudnnHandle_t handle,
                                                        cudnnRNNDescriptor_t rnnDesc,
                                                        cudnnAlgorithmDescriptor_t algoDesc) {
  RETURN_IF_FAILED(Require(handle, algoDesc));
  return Amend(rnnDesc, &Settings::algorithm,
               std::bit_cast<cudnnRNNAlgo_t>(algoDesc->number.load()));
}

extern "C" cudnnStatus_t cudnnGetAlgorithmSpaceSize(cudnnHandle_t handle,
                                                    cudnnAlgorithmDescriptor_t algoDesc,
                                                    size_t* algoSpaceSizeInBytes) {
  RETURN_IF_FAILED(Require(handle, algoDesc, algoSpaceSizeInBytes));
  *algoSpaceSizeInBytes = sizeof(Saved);
  return kOk;
}

extern "C" cudnnStatus_t cudnnSaveAlgorithm(cudnnHandle_t handle,
                                            cudnnAlgorithmDescriptor_t algoDesc, void* algoSpace,
                                            size_t algoSpaceSizeInBytes) {
  RETURN_IF_FAILED(CheckSpace(handle, algoDesc, algoSpace, algoSpaceSizeInBytes));
  const Saved saved = {.number = algoDesc->number};
  std::memcpy(algoSpace, &saved, sizeof(saved));
  return kOk;
}

extern "C" cudnnStatus_t cudnnRestoreAlgorithm(cudnnHandle_t handle, void* algoSpace,
                                               size_t algoSpaceSizeInBytes,
                                               cudnnAlgorithmDescriptor_t algoDesc) {
  RETURN_IF_FAILED(CheckSpace(handle, algoDesc, algoSpace, algoSpaceSizeInBytes));
  Saved saved;
  std::memcpy(&saved, algoSpace, sizeof(saved));
  if (saved.mark != Saved().mark) return Refuse("algoSpace does not come from cudnnSaveAlgorithm");
  algoDesc->number = saved.number;
  return kOk;
}

extern "C" int gpuwireCreatePerformance(cudnnAlgorithmPerformance_t* performance) {
  *performance = new cudnnAlgorithmPerformanceStruct;
  return kOk;
}

extern "C" int gpuwireDestroyPerformance(cudnnAlgorithmPerformance_t performance) {
  delete performance;
  return kOk;
}

extern "C" cudnnStatus_t cudnnCreateAlgorithmPerformance(cudnnAlgorithmPerformance_t* algoPerf,
                                                         int numberToCreate) {
  RETURN_IF_FAILED(Require(algoPerf));
  for (int i = 0; i < numberToCreate; ++i) gpuwireCreatePerformance(&algoPerf[i]);
  return kOk;
}

extern "C" cudnnStatus_t cudnnDestroyAlgorithmPerformance(cudnnAlgorithmPerformance_t* algoPerf,
                                                          int numberToDestroy) {
  RETURN_IF_FAILED(Require(algoPerf));
  for (int i = 0; i < numberToDestroy; ++i) gpuwireDestroyPerformance(algoPerf[i]);
  return kOk;
}

extern "C" cudnnStatus_t cudnnSetAlgorithmPerformance(cudnnAlgorithmPerformance_t algoPerf,
                                                      cudnnAlgorithmDescriptor_t algoDesc,
                                                      cudnnStatus_t status, float time,
                                                      size_t memory) {
  RETURN_IF_FAILED(Require(algoPerf, algoDesc));
  algoPerf->Set(algoDesc->number, status, time, memory);
  return kOk;
}

extern "C" cudnnStatus_t cudnnGetAlgorithmPerformance(cudnnAlgorithmPerformance_t algoPerf,
                                                      cudnnAlgorithmDescriptor_t* algoDesc,
                                                      cudnnStatus_t* status, float* time,
                                                      size_t* memory) {
  RETURN_IF_FAILED(Require(algoPerf));
  Store(algoDesc, &algoPerf->algorithm);
  Store(status, algoPerf->status.load());
  Store(time, algoPerf->time.load());
  Store(memory, algoPerf->memory.load());
  return kOk;
}

}  // namespace gpuwire::cudnn8
