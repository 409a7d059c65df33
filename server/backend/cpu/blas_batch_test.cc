// What a batch's tables and pivots hold is checked when its work runs. A fault lasts as long as the
// process, so each case has one of its own.

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#include "server/backend/cpu/testing.h"
#include "server/backend/extensions.h"

namespace gpuwire::cpu {
namespace {

constexpr cublasOperation_t kN = CUBLAS_OP_N;
constexpr float kOne = 1;

// The operands of a batch of two.
struct Operands {
  cublasHandle_t handle = nullptr;
  std::vector<float**> tables;
  int* ints = nullptr;
  int* more_ints = nullptr;
  int info = 0;
};

struct Routine {
  const char* name;
  std::vector<size_t> spans;  // The floats in a member of each table.
  cublasStatus_t (*run)(Operands&);
};

// Every leading dimension is 5.
const Routine kRoutines[] = {
    {"gemm",
     {17, 9, 7},
     [](Operands& o) {
       return cublasSgemmBatched(o.handle, kN, kN, 2, 2, 4, &kOne, o.tables[0], 5, o.tables[1], 5,
                                 &kOne, o.tables[2], 5, 2);
     }},
    {"gemmEx",
     {9, 17, 7},
     [](Operands& o) {
       return cublasGemmBatchedEx(o.handle, CUBLAS_OP_T, CUBLAS_OP_T, 2, 2, 4, &kOne,
                                  reinterpret_cast<void**>(o.tables[0]), CUDA_R_32F, 5,
                                  reinterpret_cast<void**>(o.tables[1]), CUDA_R_32F, 5, &kOne,
                                  reinterpret_cast<void**>(o.tables[2]), CUDA_R_32F, 5, 2,
                                  CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
     }},
    {"gemv",
     {12, 5, 4},
     [](Operands& o) {
       return cublasSgemvBatched(o.handle, kN, 2, 3, &kOne, o.tables[0], 5, o.tables[1], -2, &kOne,
                                 o.tables[2], 3, 2);
     }},
    {"trsm",
     {13, 12},
     [](Operands& o) {
       return cublasStrsmBatched(o.handle, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, kN,
                                 CUBLAS_DIAG_UNIT, 2, 3, &kOne, o.tables[0], 5, o.tables[1], 5, 2);
     }},
    {"getrf",
     {7},
     [](Operands& o) {
       return cublasSgetrfBatched(o.handle, 2, o.tables[0], 5, o.ints, o.more_ints, 2);
     }},
    {"matinv",
     {7, 7},
     [](Operands& o) {
       return cublasSmatinvBatched(o.handle, 2, o.tables[0], 5, o.tables[1], 5, o.ints, 2);
     }},
    {"geqrf",
     {12, 2},
     [](Operands& o) {
       return cublasSgeqrfBatched(o.handle, 2, 3, o.tables[0], 5, o.tables[1], &o.info, 2);
     }},
    {"gels",
     {8, 18},
     [](Operands& o) {
       return cublasSgelsBatched(o.handle, kN, 3, 2, 4, o.tables[0], 5, o.tables[1], 5, &o.info,
                                 o.ints, 2);
     }},
    // These two read pivots.
    {"getri",
     {7, 7},
     [](Operands& o) {
       return cublasSgetriBatched(o.handle, 2, o.tables[0], 5, o.ints, o.tables[1], 5, o.more_ints,
                                  2);
     }},
    {"getrs",
     {7, 12},
     [](Operands& o) {
       return cublasSgetrsBatched(o.handle, kN, 2, 3, o.tables[0], 5, o.ints, o.tables[1], 5,
                                  &o.info, 2);
     }},
};

class BatchDeathTest : public BackendTest {
 protected:
  BatchDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  // Gives the status of the synchronise after the call. `last(table, floats)` gives the last member
  // of each table.
  cudaError_t Outcome(const Routine& routine, const std::function<float*(size_t, size_t)>& last,
                      int last_pivot = 2) {
    Operands operands;
    EXPECT_OK(cublasCreate(&operands.handle));
    for (size_t i = 0; i < routine.spans.size(); ++i) {
      operands.tables.push_back(
          Upload<float*>({Floats(routine.spans[i]), last(i, routine.spans[i])}));
    }
    operands.ints = Upload<int>({1, 2, 1, last_pivot});
    operands.more_ints = Upload<int>({0, 0});
    EXPECT_OK(routine.run(operands));
    EXPECT_OK(cublasDestroy(operands.handle));
    return cudaDeviceSynchronize();
  }

  float* Floats(size_t count) { return Upload(std::vector<float>(count, 1)); }

  void ExpectFault(cudaError_t status, const char* reason,
                   const std::function<cudaError_t()>& work) {
    const auto run = [&] {
      const bool faulted = work() == status && cudaDeviceSynchronize() == status;
      std::fputs(faulted ? gpuwireTakeFailureReason() : "", stderr);
      std::_Exit(0);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), reason);
  }
};

TEST_F(BatchDeathTest, EveryMemberMustFitItsAllocation) {
  for (const Routine& routine : kRoutines) {
    SCOPED_TRACE(routine.name);
    EXPECT_OK(Outcome(routine, [&](size_t, size_t floats) { return Floats(floats); }));
    for (size_t bad = 0; bad < routine.spans.size(); ++bad) {
      ExpectFault(cudaErrorIllegalAddress, "does not fit", [&] {
        return Outcome(
            routine, [&](size_t i, size_t floats) { return Floats(floats - (i == bad ? 1 : 0)); });
      });
    }
  }
}

TEST_F(BatchDeathTest, MembersMustBeAlignedDeviceMemory) {
  std::vector<float> host(100);
  for (float* const member : {host.data(), static_cast<float*>(nullptr)}) {
    ExpectFault(cudaErrorIllegalAddress, "does not fit",
                [&] { return Outcome(kRoutines[0], [&](size_t, size_t) { return member; }); });
  }
  ExpectFault(cudaErrorMisalignedAddress, "not aligned", [&] {
    return Outcome(kRoutines[0], [&](size_t, size_t) {
      return reinterpret_cast<float*>(Upload(std::vector<char>(400)) + 2);
    });
  });
}

TEST_F(BatchDeathTest, PivotsMustNameRows) {
  for (const Routine& routine : {kRoutines[8], kRoutines[9]}) {
    for (const int pivot : {0, 3}) {
      ExpectFault(cudaErrorIllegalAddress, "a pivot", [&] {
        return Outcome(routine, [&](size_t, size_t floats) { return Floats(floats); }, pivot);
      });
    }
  }
}

using BatchTest = BackendTest;

TEST_F(BatchTest, TableIsReadInStreamOrder) {
  cudaStream_t stream = NewStream();
  float* const a = Upload<float>({4});
  float** const inputs = Upload<float*>({a});
  float** const outputs = Upload<float*>({nullptr});
  int* const info = Upload<int>({7});
  cublasHandle_t handle = nullptr;
  EXPECT_OK(cublasCreate(&handle));
  EXPECT_OK(cublasSetStream(handle, stream));
  Hold hold(stream);
  EXPECT_OK(cudaMemcpyAsync(static_cast<void*>(outputs), static_cast<void*>(inputs), sizeof a,
                            cudaMemcpyDeviceToDevice, stream));
  EXPECT_OK(cublasSmatinvBatched(handle, 1, inputs, 1, outputs, 1, info, 1));
  EXPECT_EQ(Download(a, 1)[0], 4);
  hold.Release();
  EXPECT_EQ(Download(a, 1, stream)[0], 0.25);
  EXPECT_OK(cublasDestroy(handle));
}

}  // namespace
}  // namespace gpuwire::cpu
