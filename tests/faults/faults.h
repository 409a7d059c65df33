// The values of cublasSscal's host alpha that libgpuwire_faults.so takes as commands. Alpha is no
// part of a call's shape, so after one ordinary call a command is pipelined like any other. None of
// them touches the vector.
//
// A gate is a number below kGates and two files in the worker's GPUWIRE_FAULT_DIR: the library
// creates `held-GATE` when it arrives, and goes on once `release-GATE` exists. The first holds the
// worker's process id and the bytes in use on its heap.

#ifndef GPUWIRE_TESTS_FAULTS_FAULTS_H_
#define GPUWIRE_TESTS_FAULTS_FAULTS_H_

#include <string>

namespace gpuwire::faults {

inline constexpr char kFolderVariable[] = "GPUWIRE_FAULT_DIR";
inline constexpr int kGates = 100;

// The call returns, and the handle's stream stops at the gate.
constexpr float HoldStream(int gate) { return static_cast<float>(-1000 - gate); }
// The call itself stops at the gate.
constexpr float BlockCall(int gate) { return static_cast<float>(-2000 - gate); }
// The call fails with CUBLAS_STATUS_EXECUTION_FAILED.
inline constexpr float kFail = -3000;
// The call succeeds, and later ones report a sticky cudaErrorIllegalAddress.
inline constexpr float kPoison = -4000;

// cudaSetDevice of this number makes the worker try what AttemptFile says: a verb of machine.cc and
// its target, a line each. It gives one of these two.
inline constexpr int kAttempt = 7'447'001;
inline constexpr int kAttemptSucceeded = 801;
inline constexpr int kAttemptFailed = 800;

inline std::string AttemptFile(const std::string& folder) { return folder + "/attempt"; }

// With this set, there seems to be a GPU of each name in CUDA_VISIBLE_DEVICES. One whose FullFile
// exists has no room for a context, and says nothing for as long as its SlowFile does.
inline constexpr char kPretendVariable[] = "GPUWIRE_FAULT_GPUS";

inline std::string FullFile(const std::string& folder, const std::string& gpu) {
  return folder + "/full-" + gpu;
}

inline std::string SlowFile(const std::string& folder, const std::string& gpu) {
  return folder + "/slow-" + gpu;
}

inline std::string HeldFile(const std::string& folder, int gate) {
  return folder + "/held-" + std::to_string(gate);
}

inline std::string ReleaseFile(const std::string& folder, int gate) {
  return folder + "/release-" + std::to_string(gate);
}

}  // namespace gpuwire::faults

#endif  // GPUWIRE_TESTS_FAULTS_FAULTS_H_
