// cuDNN's checks of itself, its log and its errors.

#include <cstring>
#include <string>

#include "client-cpp/include/gpuwire/cudnn_legacy.h"
#include "tests/conformance/dnn_support.h"

namespace gpuwire::conformance {
namespace {

using DnnDiagnostics = DnnTest;

TEST_F(DnnDiagnostics, ThePartsAgreeAndKnowTheDevice) {
  EXPECT_OK(cudnnGraphVersionCheck());
  EXPECT_OK(cudnnOpsVersionCheck());
  EXPECT_OK(cudnnCnnVersionCheck());
  EXPECT_OK(cudnnAdvVersionCheck());
  EXPECT_OK(cudnnOpsInferVersionCheck());
  EXPECT_OK(cudnnOpsTrainVersionCheck());
  EXPECT_OK(cudnnCnnInferVersionCheck());
  EXPECT_OK(cudnnCnnTrainVersionCheck());
  EXPECT_OK(cudnnAdvInferVersionCheck());
  EXPECT_OK(cudnnAdvTrainVersionCheck());
  int major = 0;
  EXPECT_OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  EXPECT_GE(cudnnGetMaxDeviceVersion(), size_t{100} * major);
}

cudnnStatus_t Describe(const TensorDescriptor& tensor, int n) {
  return cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, 1, 1, 1);
}

TEST_F(DnnDiagnostics, TheLastErrorIsGivenOnceAndCutToFit) {
  const TensorDescriptor tensor;
  char text[] = "........";
  EXPECT_AFTER_GOOD(Describe(tensor, 1), Describe(tensor, -1), 2000);
  EXPECT_OK(Describe(tensor, 1));
  cudnnGetLastErrorString(text, 5);
  EXPECT_EQ(std::strlen(text), 4U);
  EXPECT_EQ(text[5], '.');
  cudnnGetLastErrorString(text, 5);
  EXPECT_STREQ(text, "");
}

// Notes the severity and the status of each entry about Describe.
void Note(cudnnSeverity_t severity, void* udata, const cudnnDebug_t* debug, const char* line) {
  if (std::strstr(line, "cudnnSetTensor4dDescriptor") == nullptr) return;
  *static_cast<std::string*>(udata) +=
      std::to_string(severity) + ":" + std::to_string(debug->cudnnStatus) + " ";
}

TEST_F(DnnDiagnostics, TheCallbackGetsTheSeveritiesOfItsMask) {
  if (!InOwnProcess()) return;  // NVIDIA's log cannot be switched off again.
  const TensorDescriptor tensor;
  std::string notes;
  EXPECT_OK(cudnnSetCallback(CUDNN_SEV_INFO_EN, &notes, Note));
  unsigned mask = 0;
  void* udata = nullptr;
  cudnnCallback_t callback = nullptr;
  EXPECT_OK(cudnnGetCallback(&mask, &udata, &callback));
  EXPECT_EQ(mask, CUDNN_SEV_ERROR_EN | CUDNN_SEV_WARNING_EN | CUDNN_SEV_INFO_EN);
  EXPECT_EQ(udata, &notes);
  EXPECT_EQ(callback, Note);
  EXPECT_STATUS(cudnnGetCallback(&mask, nullptr, &callback), 2000);
  EXPECT_AFTER_GOOD(Describe(tensor, 1), Describe(tensor, -1), 2000);
  // Some versions of cuDNN log the calls that they make themselves too.
  EXPECT_TRUE(notes.starts_with("3:0 3:0 3:0 ") && notes.ends_with("3:0 1:2000 ")) << notes;

  notes.clear();
  EXPECT_OK(cudnnSetCallback(CUDNN_SEV_ERROR_EN, &notes, Note));
  EXPECT_AFTER_GOOD(Describe(tensor, 1), Describe(tensor, -1), 2000);
  EXPECT_OK(cudnnSetCallback(0, nullptr, nullptr));
  EXPECT_STATUS(Describe(tensor, -1), 2000);
  EXPECT_EQ(notes, "1:2000 ");
}

TEST_F(DnnDiagnostics, NoRuntimeErrorIsPending) {
  SKIP_ON_CPU_BACKEND();
  for (const auto mode :
       {CUDNN_ERRQUERY_BLOCKING, CUDNN_ERRQUERY_NONBLOCKING, CUDNN_ERRQUERY_RAWCODE}) {
    cudnnStatus_t found = CUDNN_STATUS_LICENSE_ERROR;
    EXPECT_OK(cudnnQueryRuntimeError(handle(), &found, mode, nullptr));
    EXPECT_OK(found);
    EXPECT_STATUS(cudnnQueryRuntimeError(nullptr, &found, mode, nullptr), 2000);
  }
}

}  // namespace
}  // namespace gpuwire::conformance
