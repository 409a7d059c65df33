#include "proto/plugin/unsupported.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "proto/plugin/cpp.h"
#include "proto/plugin/java_members.h"
#include "proto/plugin/java_parts.h"

namespace gpuwire::plugin {
namespace {

struct Group {
  std::string reason;
  bool in_c;
  std::vector<std::string_view> java_signatures;
};

constexpr const char* kGraphics =
    "it needs a graphics context, which is on the client while the GPU is on the server";
constexpr const char* kLuid = "only Windows gives a device an LUID";
constexpr const char* kProfiler = "CUDA has removed the command-line profiler that it configures";

// clang-format off
const Group kGroups[] = {
  {kGraphics, true, {
    "cudaGLGetDevices(int[] count, int[] devices, int room, int deviceList)",
    "cudaGLMapBufferObject(Pointer devPtr, int buffer)",
    "cudaGLMapBufferObjectAsync(Pointer devPtr, int buffer, cudaStream_t stream)",
    "cudaGLRegisterBufferObject(int buffer)",
    "cudaGLSetBufferObjectMapFlags(int buffer, int flags)",
    "cudaGLSetGLDevice(int device)",
    "cudaGLUnmapBufferObject(int buffer)",
    "cudaGLUnmapBufferObjectAsync(int buffer, cudaStream_t stream)",
    "cudaGLUnregisterBufferObject(int buffer)",
    "cudaGraphicsGLRegisterBuffer(cudaGraphicsResource resource, int buffer, int flags)",
    "cudaGraphicsGLRegisterImage(cudaGraphicsResource resource, int image, int target, int flags)",
    "cudaGraphicsMapResources(int count, cudaGraphicsResource[] resources, cudaStream_t stream)",
    "cudaGraphicsResourceGetMappedMipmappedArray(cudaMipmappedArray array, cudaGraphicsResource resource)",
    "cudaGraphicsResourceGetMappedPointer(Pointer devPtr, long[] size, cudaGraphicsResource resource)",
    "cudaGraphicsResourceSetMapFlags(cudaGraphicsResource resource, int flags)",
    "cudaGraphicsSubResourceGetMappedArray(cudaArray array, cudaGraphicsResource resource, int index, int level)",
    "cudaGraphicsUnmapResources(int count, cudaGraphicsResource[] resources, cudaStream_t stream)",
    "cudaGraphicsUnregisterResource(cudaGraphicsResource resource)",
  }},
  {"an external semaphore is a handle of the client's operating system", true, {
    "cuGraphExecExternalSemaphoresSignalNodeSetParams(CUgraphExec exec, CUgraphNode node, CUDA_EXT_SEM_SIGNAL_NODE_PARAMS[] params)",
    "cuGraphExecExternalSemaphoresWaitNodeSetParams(CUgraphExec exec, CUgraphNode node, CUDA_EXT_SEM_WAIT_NODE_PARAMS[] params)",
  }},
  {kGraphics, true, {
    "cuGLCtxCreate_v2(CUcontext context, int flags, CUdevice device)",
    "cuGLGetDevices_v2(int[] count, CUdevice[] devices, int room, int deviceList)",
    "cuGLInit()",
    "cuGLMapBufferObjectAsync_v2(CUdeviceptr dptr, long[] size, int buffer, CUstream stream)",
    "cuGLMapBufferObject_v2(CUdeviceptr dptr, long[] size, int buffer)",
    "cuGLRegisterBufferObject(int buffer)",
    "cuGLSetBufferObjectMapFlags(int buffer, int flags)",
    "cuGLUnmapBufferObject(int buffer)",
    "cuGLUnmapBufferObjectAsync(int buffer, CUstream stream)",
    "cuGLUnregisterBufferObject(int buffer)",
    "cuGraphicsGLRegisterBuffer(CUgraphicsResource resource, int buffer, int flags)",
    "cuGraphicsGLRegisterImage(CUgraphicsResource resource, int image, int target, int flags)",
    "cuGraphicsMapResources(int count, CUgraphicsResource[] resources, CUstream stream)",
    "cuGraphicsResourceGetMappedMipmappedArray(CUmipmappedArray array, CUgraphicsResource resource)",
    "cuGraphicsResourceGetMappedPointer_v2(CUdeviceptr dptr, long[] size, CUgraphicsResource resource)",
    "cuGraphicsResourceSetMapFlags_v2(CUgraphicsResource resource, int flags)",
    "cuGraphicsSubResourceGetMappedArray(CUarray array, CUgraphicsResource resource, int index, int level)",
    "cuGraphicsUnmapResources(int count, CUgraphicsResource[] resources, CUstream stream)",
    "cuGraphicsUnregisterResource(CUgraphicsResource resource)",
  }},
  {kLuid, true, {
    "cuDeviceGetLuid(byte[] luid, int[] deviceNodeMask, CUdevice device)",
  }},
  {kLuid, false, {
    "cuDeviceGetLuidNative(byte[] luid, int[] deviceNodeMask, CUdevice device)",
  }},
  {kProfiler, true, {
    "cuProfilerInitialize(String configFile, String outputFile, int outputMode)",
  }},
  {"CUDA 12 removed texture and surface references; use texture and surface objects", false, {
    "cudaBindSurfaceToArray(surfaceReference surface, cudaArray array, cudaChannelFormatDesc desc)",
    "cudaBindTexture(long[] offset, textureReference texture, Pointer devPtr, cudaChannelFormatDesc desc, long size)",
    "cudaBindTexture2D(long[] offset, textureReference texture, Pointer devPtr, cudaChannelFormatDesc desc, long width, long height, long pitch)",
    "cudaBindTextureToArray(textureReference texture, cudaArray array, cudaChannelFormatDesc desc)",
    "cudaBindTextureToMipmappedArray(textureReference texture, cudaMipmappedArray array, cudaChannelFormatDesc desc)",
    "cudaGetSurfaceReference(surfaceReference surface, String symbol)",
    "cudaGetTextureAlignmentOffset(long[] offset, textureReference texture)",
    "cudaGetTextureReference(textureReference texture, String symbol)",
    "cudaUnbindTexture(textureReference texture)",
  }},
  {"it names device code that nvcc has linked into the program, which the server does not have", true, {
    "cudaFuncGetAttributes(cudaFuncAttributes attributes, String function)",
    "cudaGetSymbolAddress(Pointer devPtr, String symbol)",
    "cudaGetSymbolSize(long[] size, String symbol)",
    "cudaMemcpyFromSymbol(Pointer dst, String symbol, long count, long offset, int kind)",
    "cudaMemcpyFromSymbolAsync(Pointer dst, String symbol, long count, long offset, int kind, cudaStream_t stream)",
    "cudaMemcpyToSymbol(String symbol, Pointer src, long count, long offset, int kind)",
    "cudaMemcpyToSymbolAsync(String symbol, Pointer src, long count, long offset, int kind, cudaStream_t stream)",
  }},
  {"CUDA has removed launches by a kernel's name", false, {
    "cudaConfigureCall(dim3 gridDim, dim3 blockDim, long sharedMem, cudaStream_t stream)",
    "cudaLaunch(String symbol)",
    "cudaSetupArgument(Pointer argument, long size, long offset)",
  }},
  {kProfiler, false, {
    "cudaProfilerInitialize(String configFile, String outputFile, int outputMode)",
  }},
  {"an operating system's handle means nothing on another machine; use cuIpcGetMemHandle", true, {
    "cuMemExportToShareableHandle(Pointer shareableHandle, CUmemGenericAllocationHandle handle, int handleType, long flags)",
    "cuMemImportFromShareableHandle(CUmemGenericAllocationHandle handle, Pointer osHandle, int shHandleType)",
  }},
  {"JCuda's CUarrayMapInfo has no members to describe a mapping with", true, {
    "cuMemMapArrayAsync(CUarrayMapInfo[] mapInfoList, int count, CUstream hStream)",
  }},
};
// clang-format on

constexpr int kNotSupported = 801;  // In the runtime and in the driver.

}  // namespace

std::vector<Unsupported> UnsupportedFunctions() {
  std::vector<Unsupported> functions;
  for (const Group& group : kGroups) {
    for (const std::string_view signature : group.java_signatures) {
      const size_t open = signature.find('(');
      functions.push_back({std::string(signature.substr(0, open)),
                           std::string(signature.substr(open)), group.reason, group.in_c});
    }
  }
  return functions;
}

// They read no argument, and the caller clears those away. So they are defined without any, and
// without NVIDIA's declarations, some of which need OpenGL's headers.
Files GenerateUnsupportedCpp() {
  std::string runtime = absl::StrCat(kCppBanner, "#include \"client-cpp/invoke.h\"\n");
  std::string driver = runtime;
  std::string names;
  for (const Unsupported& function : UnsupportedFunctions()) {
    if (!function.in_c) continue;
    absl::StrAppend(&names, function.name, "\n");
    absl::SubstituteAndAppend(wire::IsDriverFunction(function.name) ? &driver : &runtime,
                              R"(extern "C" int $0() {
  return gpuwire::client::RefuseRuntimeCall("$0", $2, "$1");
}
)",
                              function.name, function.reason, kNotSupported);
  }
  return {{"client_runtime_unsupported.cc", runtime},
          {"client_driver_unsupported.cc", driver},
          {"unsupported.txt", names}};
}

void AddUnsupportedJava(Files& files) {
  std::string runtime;
  std::string driver;
  for (const Unsupported& function : UnsupportedFunctions()) {
    absl::SubstituteAndAppend(wire::IsDriverFunction(function.name) ? &driver : &runtime, R"(
  /** Not supported: $2. */
  public static int $0$1 {
    return API.report(io.gpuwire.internal.Result.failure("$0", $3, "$2"));
  }
)",
                              JavaMethodName(function.name), function.java_parameters,
                              function.reason, kNotSupported);
  }
  AddJavaMembers(files, "jcuda.runtime.JCuda", runtime);
  AddJavaMembers(files, "jcuda.driver.JCudaDriver", driver);
}

}  // namespace gpuwire::plugin
