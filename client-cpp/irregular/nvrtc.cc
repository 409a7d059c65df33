// NVRTC's functions.

#include "client-cpp/nvrtc_calls.h"
#include "common/status_names.h"

namespace calls = gpuwire::client::nvrtc;

extern "C" {

const char* nvrtcGetErrorString(nvrtcResult result) { return gpuwire::NvrtcStatusName(result); }

nvrtcResult nvrtcGetSupportedArchs(int* supportedArchs) {
  return calls::GetSupportedArchs(__func__, supportedArchs);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* prog, const char* src, const char* name,
                               int numHeaders, const char* const* headers,
                               const char* const* includeNames) {
  return calls::CreateProgram(__func__, prog, src, name, numHeaders, headers, includeNames);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* prog) {
  return calls::DestroyProgram(__func__, prog);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char* const* options) {
  return calls::CompileProgram(__func__, prog, numOptions, options);
}

nvrtcResult nvrtcSetFlowCallback(nvrtcProgram prog, int (*callback)(void*, void*), void* payload) {
  return calls::SetFlowCallback(__func__, prog, callback, payload);
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram prog, const char* const name_expression) {
  return calls::AddNameExpression(__func__, prog, name_expression);
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram prog, const char* const name_expression,
                                const char** lowered_name) {
  return calls::GetLoweredName(__func__, prog, name_expression, lowered_name);
}

#define GPUWIRE_OUTPUT(name, output)                                  \
  nvrtcResult nvrtcGet##name##Size(nvrtcProgram prog, size_t* size) { \
    return calls::GetSize(__func__, prog, calls::output, size);       \
  }                                                                   \
  nvrtcResult nvrtcGet##name(nvrtcProgram prog, char* to) {           \
    return calls::Get(__func__, prog, calls::output, to);             \
  }
GPUWIRE_OUTPUT(ProgramLog, kLog)
GPUWIRE_OUTPUT(PTX, kPtx)
GPUWIRE_OUTPUT(CUBIN, kCubin)
GPUWIRE_OUTPUT(LTOIR, kLtoIr)
GPUWIRE_OUTPUT(OptiXIR, kOptixIr)

nvrtcResult nvrtcGetPCHHeapSize(size_t* /*ret*/) { return calls::RefusePch(__func__); }
nvrtcResult nvrtcSetPCHHeapSize(size_t /*size*/) { return calls::RefusePch(__func__); }
nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram /*prog*/) { return calls::RefusePch(__func__); }
nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram /*prog*/, size_t* /*size*/) {
  return calls::RefusePch(__func__);
}

}  // extern "C"
