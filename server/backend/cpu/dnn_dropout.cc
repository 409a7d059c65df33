// Dropout. Its random numbers follow from the seed, but are not those of a GPU.

#include <array>
#include <cstring>
#include <random>

#include "server/backend/cpu/bit_mask.h"
#include "server/backend/cpu/dnn.h"
#include "server/backend/cpu/memory_pool.h"
#include "server/backend/cpu/scheduler.h"

namespace gpuwire::cpu::dnn {
namespace {

// What the caller's states hold: the seed, and the count of forward calls since.
using States = std::array<uint64_t, 2>;

// Runs in a kernel.
void* Reach(void* states) {
  if (DeviceRoomAt(states) >= sizeof(States)) return states;
  throw Fault(cudaErrorIllegalAddress, "a dropout descriptor's states have been freed");
}

std::mt19937_64 NextGenerator(void* memory) {
  States states{};
  std::memcpy(states.data(), Reach(memory), sizeof states);
  std::seed_seq seeds{states[0], states[0] >> 32, states[1], states[1] >> 32};
  ++states[1];
  std::memcpy(memory, states.data(), sizeof states);
  return std::mt19937_64(seeds);
}

cudnnStatus_t Store(cudnnDropoutStruct& desc, float probability, void* states, uint64_t seed) {
  desc = {probability, states == nullptr ? desc.states : states, seed};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t CheckStatesSize(size_t size) {
  if (size >= sizeof(States)) return CUDNN_STATUS_SUCCESS;
  return BadParam("the states are smaller than cudnnDropoutGetStatesSize gives");
}

// Only the backward call finds the mask drawn already.
cudnnStatus_t Drop(const cudnnContext& context, const cudnnDropoutStruct& dropout, bool draws,
                   const Tensor& input, const Tensor& output, void* reserve, size_t reserve_size) {
  if (input.rank == 0 || Count(input.rank, input.dims) != Count(output.rank, output.dims)) {
    return BadParam("a descriptor is unset, or the tensors differ in their number of elements");
  }
  GPUWIRE_CPU_TRY(BitMask::Check(input, reserve, reserve_size, CUDNN_STATUS_BAD_PARAM));
  if (dropout.states == nullptr) {
    return Fail(draws ? CUDNN_STATUS_BAD_PARAM : CUDNN_STATUS_EXECUTION_FAILED,
                "the dropout descriptor has no states");
  }
  return Launch(context, {input, output}, [=] {
    if (draws) {
      std::mt19937_64 generator = NextGenerator(dropout.states);
      std::uniform_real_distribution<double> uniform;
      BitMask mask(reserve);
      for (int64_t left = Count(input.rank, input.dims); left > 0; --left) {
        mask.Write(uniform(generator) >= dropout.probability);
      }
    }
    BitMask mask(reserve);
    int place = 0;
    const auto drop = [&](int64_t at) {
      output.Set(OffsetOf(output, IndexAt(output, place++)),
                 mask.Read() ? input.Get(at) / (1.0 - dropout.probability) : 0);
    };
    ForEachElement(drop, input);
  });
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnCreateDropoutDescriptor(cudnnDropoutDescriptor_t* desc) { return Create(desc); }

cudnnStatus_t cudnnDestroyDropoutDescriptor(cudnnDropoutDescriptor_t desc) { return Destroy(desc); }

cudnnStatus_t cudnnDropoutGetStatesSize(cudnnHandle_t handle, size_t* size) {
  return Given({handle}, [&] { return Answer<cudnnStatus_t>(size, sizeof(States)); });
}

cudnnStatus_t cudnnDropoutGetReserveSpaceSize(cudnnTensorDescriptor_t x, size_t* size) {
  return Given({x}, [&] {
    if (x->type == CUDNN_DATA_INT8) return NotSupported("dropout does not take int8");
    return Answer<cudnnStatus_t>(size, BitMask::SizeFor(*x));
  });
}

cudnnStatus_t cudnnSetDropoutDescriptor(cudnnDropoutDescriptor_t desc, cudnnHandle_t handle,
                                        float probability, void* states, size_t size,
                                        unsigned long long seed) {
  return Given({desc, handle}, [&] {
    if (states != nullptr) {
      GPUWIRE_CPU_TRY(CheckStatesSize(size));
      const States first = {seed, 0};
      GPUWIRE_CPU_TRY(
          Launch(*handle, {}, [=] { std::memcpy(Reach(states), first.data(), sizeof first); }));
    }
    return Store(*desc, probability, states, seed);
  });
}

cudnnStatus_t cudnnRestoreDropoutDescriptor(cudnnDropoutDescriptor_t desc, cudnnHandle_t handle,
                                            float probability, void* states, size_t size,
                                            unsigned long long seed) {
  return Given({desc, handle}, [&] {
    GPUWIRE_CPU_TRY(CheckStatesSize(size));
    return Store(*desc, probability, states, seed);
  });
}

cudnnStatus_t cudnnGetDropoutDescriptor(cudnnDropoutDescriptor_t desc, cudnnHandle_t handle,
                                        float* probability, void** states,
                                        unsigned long long* seed) {
  return Given({desc, handle, probability, states, seed}, [&] {
    *probability = desc->probability;
    *states = desc->states;
    *seed = desc->seed;
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnDropoutForward(cudnnHandle_t handle, cudnnDropoutDescriptor_t desc,
                                  cudnnTensorDescriptor_t x_desc, const void* x,
                                  cudnnTensorDescriptor_t y_desc, void* y, void* reserve,
                                  size_t reserve_size) {
  return Given({handle, desc, x_desc, y_desc}, [&] {
    return Drop(*handle, *desc, /*draws=*/true, {*x_desc, x}, {*y_desc, y}, reserve, reserve_size);
  });
}

cudnnStatus_t cudnnDropoutBackward(cudnnHandle_t handle, cudnnDropoutDescriptor_t desc,
                                   cudnnTensorDescriptor_t dy_desc, const void* dy,
                                   cudnnTensorDescriptor_t dx_desc, void* dx, void* reserve,
                                   size_t reserve_size) {
  return Given({handle, desc, dy_desc, dx_desc}, [&] {
    return Drop(*handle, *desc, /*draws=*/false, {*dy_desc, dy}, {*dx_desc, dx}, reserve,
                reserve_size);
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
