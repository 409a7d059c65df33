// NVRTC. Programs live in the worker, which asks for the client's headers as it compiles.

#ifndef GPUWIRE_CLIENT_CPP_NVRTC_CALLS_H_
#define GPUWIRE_CLIENT_CPP_NVRTC_CALLS_H_

#include <nvrtc.h>

// Each takes the name of the function that the program called, and then its arguments.
namespace gpuwire::client::nvrtc {

// As in nvrtc_program.proto.
// NOLINTNEXTLINE(performance-enum-size): they are arguments of calls.
enum Output : int { kLog = 1, kPtx, kCubin, kLtoIr, kOptixIr };

nvrtcResult GetSupportedArchs(const char* function, int* supportedArchs);
nvrtcResult CreateProgram(const char* function, nvrtcProgram* prog, const char* src,
                          const char* name, int numHeaders, const char* const* headers,
                          const char* const* includeNames);
nvrtcResult DestroyProgram(const char* function, nvrtcProgram* prog);
nvrtcResult CompileProgram(const char* function, nvrtcProgram prog, int numOptions,
                           const char* const* options);
nvrtcResult SetFlowCallback(const char* function, nvrtcProgram prog, int (*callback)(void*, void*),
                            void* payload);
nvrtcResult AddNameExpression(const char* function, nvrtcProgram prog, const char* name_expression);
nvrtcResult GetLoweredName(const char* function, nvrtcProgram prog, const char* name_expression,
                           const char** lowered_name);
nvrtcResult GetSize(const char* name, nvrtcProgram program, Output output, size_t* size);
nvrtcResult Get(const char* name, nvrtcProgram program, Output output, char* to);
nvrtcResult RefusePch(const char* name);

}  // namespace gpuwire::client::nvrtc

#endif  // GPUWIRE_CLIENT_CPP_NVRTC_CALLS_H_
