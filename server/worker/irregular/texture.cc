// CUDA 13.0 fills a texture's border colour, and the view of one that has none, from its own
// uninitialised stack. The worker's memory must not go out, so these come from the creation.

#include <algorithm>
#include <memory>

#include "server/worker/invocation.h"

namespace gpuwire::worker {
namespace {

struct Creation {
  float border[4] = {};
  bool has_view = false;
};

// Gives the backend's description after `mend`.
template <typename Description>
Outcome Describe(Invocation& invocation, void (*mend)(const Creation&, Description&)) {
  const int texture = invocation.operation().Find("tex_object");
  if (invocation.object(texture) == nullptr) {
    return invocation.Refuse(wire::Failure::kInvalidValue, "tex_object is null");
  }
  const auto get = reinterpret_cast<cudaError_t (*)(Description*, cudaTextureObject_t)>(
      invocation.session().functions[invocation.function()]);
  Description description = {};
  const cudaError_t status = get(&description, invocation.value(texture).number);
  if (status != cudaSuccess) return invocation.FromBackend(status);
  mend(*static_cast<const Creation*>(invocation.object(texture)->attachment.get()), description);
  const wire::FieldSpec& field = invocation.operation().response()[0];
  wire::AppendBytes(invocation.response(), field.number,
                    wire::EncodeStruct(*field.c_struct, &description));
  return {};
}

template <typename Sampling>
Outcome Create(Invocation& invocation) {
  const wire::OperationSpec& operation = invocation.operation();
  const auto creation = std::make_shared<Creation>();
  // RunFunction refuses a malformed one.
  const int field = operation.Find("p_tex_desc");
  Sampling sampling = {};
  wire::DecodeStruct(*operation.fields[field].c_struct, invocation.value(field).bytes, &sampling);
  std::ranges::copy(sampling.borderColor, creation->border);
  // Linear and pitched memory have none, whatever was asked for.
  creation->has_view = invocation.number("res_type") <= cudaResourceTypeMipmappedArray &&
                       invocation.value(operation.Find("p_res_view_desc")).present();
  invocation.attachment() = creation;
  return RunFunction(invocation);
}

}  // namespace

Outcome HandleCreateTextureObject(Invocation& invocation) {
  return Create<cudaTextureDesc>(invocation);
}

Outcome HandleTexObjectCreate(Invocation& invocation) {
  return Create<CUDA_TEXTURE_DESC>(invocation);
}

Outcome HandleGetTextureObjectTextureDesc(Invocation& invocation) {
  return Describe<cudaTextureDesc>(invocation,
                                   [](const Creation& creation, cudaTextureDesc& sampling) {
                                     std::ranges::copy(creation.border, sampling.borderColor);
                                   });
}

Outcome HandleGetTextureObjectResourceViewDesc(Invocation& invocation) {
  return Describe<cudaResourceViewDesc>(invocation,
                                        [](const Creation& creation, cudaResourceViewDesc& view) {
                                          if (!creation.has_view) view = {};
                                        });
}

}  // namespace gpuwire::worker
