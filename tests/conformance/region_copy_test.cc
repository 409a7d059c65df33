// The 2D and 3D copies, the copies with arrays, and those between peers.

#include "tests/conformance/region_copy.h"

namespace gpuwire::conformance {
namespace {

constexpr Place kPlaces[] = {Place::kHost, Place::kDevice, Place::kArray};

// The parameter says whether the copies are asynchronous.
class RegionCopies : public DeviceTest, public testing::WithParamInterface<bool> {
 protected:
  static cudaStream_t stream() { return GetParam() ? cudaStreamPerThread : nullptr; }

  // Calls `visit` for each pair of places that the form has a function for.
  static void ForEachPair(Form form, void (*visit)(Form, Place, Place)) {
    for (const Place to : kPlaces) {
      for (const Place from : kPlaces) {
        const bool peer = form == Form::k3DPeer ||
                          (form == Form::kWrapped && to != Place::kArray && from != Place::kArray);
        if (peer && (to == Place::kHost || from == Place::kHost)) continue;
        SCOPED_TRACE(testing::Message()
                     << "form " << static_cast<int>(form) << ", to place " << static_cast<int>(to)
                     << " from " << static_cast<int>(from));
        visit(form, to, from);
      }
    }
  }

  static void Expect(Form form, Volume& to, cudaPos to_corner, const Volume& from,
                     cudaPos from_corner, cudaExtent box, size_t element = 4) {
    const cudaMemcpyKind kind =
        RandomBelow(2) == 0 ? cudaMemcpyDefault : KindOf(to.place(), from.place());
    const RegionCopy copy = {form, stream(), In(to, to_corner), In(from, from_corner), box,
                             kind, element};
    EXPECT_OK(copy.Run());
    EXPECT_OK(copy.Run());  // A client may not wait for this one.
    to.ExpectCopy(to_corner, from, from_corner, box);
    EXPECT_TRUE(to.IsAsExpected());
  }
};

TEST_P(RegionCopies, MoveRectanglesOfAnyBytes) {
  ForEachPair(Form::k2D, [](Form form, Place to_place, Place from_place) {
    Volume to(to_place, {44, 13, 0}, kFloat);
    const Volume from(from_place, {37, 9, 0});
    for (int i = 0; i < 6; ++i) {
      Expect(form, to, {RandomBelow(20), RandomBelow(7), 0}, from,
             {RandomBelow(13), RandomBelow(4), 0}, {RandomBelow(26), RandomBelow(7), 1});
    }
  });
}

TEST_P(RegionCopies, GoOnInAnArraysNextRow) {
  ForEachPair(Form::kWrapped, [](Form form, Place to_place, Place from_place) {
    Volume to(to_place, {44, 13, 0}, kFloat);
    const Volume from(from_place, {37, 11, 0});
    for (const size_t count : {0, 3, 44, 45, 259}) {
      Expect(form, to, {RandomBelow(44), RandomBelow(5), 0}, from,
             {RandomBelow(37), RandomBelow(3), 0}, {count, 1, 1});
    }
  });
}

TEST_P(RegionCopies, MoveBoxes) {
  for (const Form each : {Form::k3D, Form::k3DPeer}) {
    ForEachPair(each, [](Form form, Place to_place, Place from_place) {
      Volume to(to_place, {44, 7, 6}, kFloat);
      const Volume from(from_place, {36, 9, 5}, kFloat, cudaArrayLayered);
      for (int i = 0; i < 6; ++i) {
        Expect(form, to, {4 * RandomBelow(6), RandomBelow(4), RandomBelow(4)}, from,
               {4 * RandomBelow(4), RandomBelow(6), RandomBelow(3)},
               {4 * (1 + RandomBelow(6)), 1 + RandomBelow(4), (i + 1U) % 4});
      }
    });
  }
}

// Rows and slices end in the middle of a client's chunks.
TEST_P(RegionCopies, MoveLargeOnesToAndFromTheHost) {
  for (const Place place : {Place::kDevice, Place::kArray}) {
    Volume host(Place::kHost, {1744, 103, 29});
    Volume box(place, {1712, 101, 31}, kFloat4);
    Expect(Form::k3D, box, {16, 2, 3}, host, {32, 1, 1}, {1648, 97, 27}, 16);
    Expect(Form::k3D, host, {48, 3, 0}, box, {0, 1, 2}, {1680, 99, 28}, 16);

    Volume image(place, {1709, 2001, 0});
    Expect(Form::k2D, image, {5, 3, 0}, host, {1, 0, 0}, {1701, 1990, 1});
    Expect(Form::k2D, host, {9, 2, 0}, image, {2, 1, 0}, {1699, 1999, 1});
    if (place != Place::kArray) continue;
    Expect(Form::kWrapped, image, {77, 3, 0}, host, {1, 0, 0}, {3000001, 1, 1});
    Expect(Form::kWrapped, host, {9, 2, 0}, image, {1000, 1, 0}, {3100003, 1, 1});
  }
}

TEST_P(RegionCopies, ReachEveryKindOfArray) {
  struct Shape {
    cudaExtent size;
    unsigned flags;
  };
  const Volume host(Place::kHost, {40, 9, 13});
  for (const auto [size, flags] :
       {Shape{{32, 0, 0}, 0}, Shape{{32, 0, 3}, cudaArrayLayered},
        Shape{{32, 8, 6}, cudaArrayCubemap},
        Shape{{32, 8, 12}, cudaArrayCubemap | cudaArrayLayered},
        Shape{{32, 8, 0}, cudaArrayTextureGather | cudaArraySurfaceLoadStore}}) {
    Volume array(Place::kArray, size, kFloat, flags);
    Expect(Form::k3D, array, {4, 0, size.depth / 3}, host, {8, 1, 1},
           {24, size.height == 0 ? 1U : 5U, (size.depth / 2) + 1});
    Expect(Form::k2D, array, {3, 0, 0}, host, {1, 2, 3}, {21, 1, 1});
  }
}

TEST_P(RegionCopies, RefuseBadArguments) {
  for (const Form each : {Form::k2D, Form::k3D, Form::k3DPeer}) {
    ForEachPair(each, [](Form form, Place to_place, Place from_place) {
      const bool flat = form == Form::k2D;
      const cudaExtent size = {40, 6, flat ? 0U : 3U};
      Volume to(to_place, size, kFloat);
      const Volume from(from_place, size, kFloat);
      const RegionCopy copy = {
          form, stream(), In(to), In(from), {32, 5, flat ? 1U : 2U}, KindOf(to_place, from_place)};
      if (form == Form::k3DPeer) {
        EXPECT_CHANGE_GIVES(copy, to_device = 99, cudaErrorInvalidDevice);
      } else {
        EXPECT_CHANGE_GIVES(copy, kind = Unknown<cudaMemcpyKind>(5),
                            cudaErrorInvalidMemcpyDirection);
      }
      if (to_place == Place::kArray) {
        EXPECT_CHANGE_GIVES(copy, to.array = nullptr,
                            flat && from_place != Place::kArray ? cudaErrorInvalidResourceHandle
                                                                : cudaErrorInvalidValue);
        EXPECT_CHANGE_GIVES(copy, to.corner.x = 12, cudaErrorInvalidValue);
      } else {
        EXPECT_CHANGE_GIVES(copy, to.pointer = nullptr, cudaErrorInvalidValue);
        EXPECT_CHANGE_GIVES(copy, to.pitch = 7, cudaErrorInvalidPitchValue);
        // In 3D, CUDA compares the pitch with a width in elements first.
        const bool in_elements = !flat && from_place == Place::kArray;
        EXPECT_CHANGE_GIVES(copy, to.pitch = 31,
                            in_elements ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue);
      }
      if (from_place == Place::kArray) {
        EXPECT_CHANGE_GIVES(copy, from.array = nullptr,
                            flat ? cudaErrorInvalidResourceHandle : cudaErrorInvalidValue);
      }
      if (to_place != Place::kHost)
        EXPECT_CHANGE_GIVES(copy, to.corner.y = 2, cudaErrorInvalidValue);
      if (from_place != Place::kHost)
        EXPECT_CHANGE_GIVES(copy, from.corner.y = 2, cudaErrorInvalidValue);
      if (!flat && from_place != Place::kHost)
        EXPECT_CHANGE_GIVES(copy, from.corner.z = 2, cudaErrorInvalidValue);
      if (!flat && from_place != Place::kArray) {
        EXPECT_CHANGE_GIVES(copy, from.rows = 4, cudaErrorInvalidPitchValue);
        EXPECT_CHANGE_GIVES(copy, from.corner.x = 12, cudaErrorInvalidValue);
      }
      to.ExpectCopy({}, from, {}, copy.box);
      EXPECT_TRUE(to.IsAsExpected());
    });
  }
}

TEST_P(RegionCopies, RefuseKindsAndSidesThatContradictEachOther) {
  const Volume host(Place::kHost, {40, 6, 0});
  const Volume device(Place::kDevice, {40, 6, 0});
  const Volume floats(Place::kArray, {40, 6, 0}, kFloat);
  const Volume bytes(Place::kArray, {40, 6, 0});
  for (const Form form : {Form::k2D, Form::kWrapped, Form::k3D}) {
    const RegionCopy upload = {form,     stream(),  In(floats),
                               In(host), {8, 1, 1}, cudaMemcpyHostToDevice};
    const RegionCopy download = {form,       stream(),  In(host),
                                 In(floats), {8, 1, 1}, cudaMemcpyDeviceToHost};
    const cudaError_t status =
        form == Form::k3D ? cudaErrorInvalidValue : cudaErrorInvalidMemcpyDirection;
    EXPECT_CHANGE_GIVES(upload, kind = cudaMemcpyDeviceToHost, status);
    EXPECT_CHANGE_GIVES(download, kind = cudaMemcpyHostToDevice, status);
    EXPECT_CHANGE_GIVES(upload, kind = cudaMemcpyDeviceToDevice, cudaErrorInvalidValue);
    EXPECT_CHANGE_GIVES(upload, to.corner.y = 6, cudaErrorInvalidValue);
    if (form != Form::k3D) continue;
    EXPECT_CHANGE_GIVES(upload, to.pointer = device.At(), cudaErrorInvalidValue);
    EXPECT_CHANGE_GIVES(download, to = In(bytes), cudaErrorInvalidValue);
  }
  const Volume other(Place::kDevice, {40, 6, 0});
  const RegionCopy peer = {Form::kWrapped, stream(),    In(device),
                           In(other),      {240, 1, 1}, cudaMemcpyDefault};
  EXPECT_CHANGE_GIVES(peer, to_device = 99, cudaErrorInvalidDevice);
  EXPECT_CHANGE_GIVES(peer, box.width = 241, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(peer, from = In(host), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemcpy3D(nullptr), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemcpy3DPeer(nullptr), cudaErrorInvalidValue);
}

INSTANTIATE_TEST_SUITE_P(Asynchronous, RegionCopies, testing::Bool(),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
