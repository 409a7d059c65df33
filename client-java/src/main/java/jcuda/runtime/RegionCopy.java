package jcuda.runtime;

import static jcuda.runtime.CopySide.size;
import static jcuda.runtime.cudaError.cudaErrorInvalidMemcpyDirection;
import static jcuda.runtime.cudaError.cudaErrorInvalidPitchValue;
import static jcuda.runtime.cudaError.cudaErrorInvalidResourceHandle;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToHost;

import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.HostMemory;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Refusal;
import io.gpuwire.internal.Result;
import java.util.List;
import jcuda.Pointer;
import jcuda.PointerAccess;

/**
 * One 2D or 3D copy, or one with an array. It becomes the operation of runtime_copy.proto for its
 * direction. Pitches, positions and kinds are judged here, in the order that CUDA does.
 */
final class RegionCopy {
  private final String function;
  private boolean asynchronous;
  private cudaStream_t stream;
  private CopySide to;
  private CopySide from;
  private cudaExtent box;
  private int kind;
  private boolean wraps;
  private boolean peer;
  private int toDevice;
  private int fromDevice;

  RegionCopy(String function) {
    this.function = function;
  }

  RegionCopy(String function, cudaStream_t stream) {
    this(function);
    this.asynchronous = true;
    this.stream = stream;
  }

  RegionCopy to(Pointer dst, long pitch) {
    to = CopySide.memory(function, "dst", dst, pitch);
    return this;
  }

  RegionCopy to(cudaArray dst, long x, long y) {
    to = CopySide.array(function, "dst", dst, x, y);
    return this;
  }

  RegionCopy from(Pointer src, long pitch) {
    from = CopySide.memory(function, "src", src, pitch);
    return this;
  }

  RegionCopy from(cudaArray src, long x, long y) {
    from = CopySide.array(function, "src", src, x, y);
    return this;
  }

  int rectangle(long width, long height, int direction) {
    kind = direction;
    box = new cudaExtent(size(width), size(height), 1);
    return JCuda.API.report(isEmpty() ? Result.SUCCESS : run2D());
  }

  int wrapped(long count, int direction) {
    wraps = true;
    return rectangle(count, 1, direction);
  }

  int box(cudaMemcpy3DParms p) {
    Library.requireParameter(p, "p", function);
    to = CopySide.of(p.dstArray, p.dstPos, p.dstPtr);
    from = CopySide.of(p.srcArray, p.srcPos, p.srcPtr);
    kind = p.kind;
    return JCuda.API.report(run3D(p.extent));
  }

  int box(cudaMemcpy3DPeerParms p) {
    Library.requireParameter(p, "p", function);
    to = CopySide.of(p.dstArray, p.dstPos, p.dstPtr);
    from = CopySide.of(p.srcArray, p.srcPos, p.srcPtr);
    kind = cudaMemcpyDeviceToDevice;
    peer = true;
    toDevice = p.dstDevice;
    fromDevice = p.srcDevice;
    return JCuda.API.report(run3D(p.extent));
  }

  /** For the driver, which counts in bytes. {@code devices} is null unless they are peers. */
  Result bytes(cudaMemcpy3DParms p, int[] devices) {
    to = CopySide.of(p.dstArray, p.dstPos, p.dstPtr);
    from = CopySide.of(p.srcArray, p.srcPos, p.srcPtr);
    kind = p.kind;
    box = new cudaExtent(size(p.extent.width), size(p.extent.height), size(p.extent.depth));
    to.complete(box);
    from.complete(box);
    if (devices != null) {
      peer = true;
      toDevice = devices[0];
      fromDevice = devices[1];
    }
    return send();
  }

  private boolean isEmpty() {
    return box.width == 0 || box.height == 0 || box.depth == 0;
  }

  private boolean isKindKnown() {
    return kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault;
  }

  private boolean putsAnArrayOnTheHost() {
    return (to.isArray && kind == cudaMemcpyDeviceToHost)
        || (from.isArray && kind == cudaMemcpyHostToDevice);
  }

  private Result refuse(int status, String detail) {
    return Result.failure(function, status, detail);
  }

  private Result refusePitch() {
    return refuse(
        cudaErrorInvalidPitchValue,
        "a pitch is less than the width, or ysize less than the height");
  }

  private Result refuseKind() {
    return refuse(
        cudaErrorInvalidMemcpyDirection, "kind is no cudaMemcpyKind, or puts an array on the host");
  }

  private Result run2D() {
    if (to.overlaps(box) || from.overlaps(box)) {
      return refusePitch();
    }
    if (!isKindKnown()
        || putsAnArrayOnTheHost()
        || ((to.isArray || from.isArray) && kind == cudaMemcpyHostToHost)) {
      return refuseKind();
    }
    for (CopySide side : List.of(to, from)) {
      if (side.isArray && PointerAccess.address(side.array) == 0) {
        // cudaMemcpy2DArrayToArray has another status for its destination.
        boolean odd = !wraps && PointerAccess.address(from.array) != 0;
        return refuse(
            odd ? cudaErrorInvalidValue : cudaErrorInvalidResourceHandle, "an array is null");
      }
    }
    return send();
  }

  private Result run3D(cudaExtent extent) {
    box =
        extent == null
            ? new cudaExtent()
            : new cudaExtent(size(extent.width), size(extent.height), size(extent.depth));
    if (isEmpty()) {
      return peer ? onDevice() : Result.SUCCESS;
    }
    if (!isKindKnown()) {
      return refuseKind();
    }
    if (to.isArray == to.hasPointer() || from.isArray == from.hasPointer()) {
      return refuse(cudaErrorInvalidValue, "each side needs an array or a pointer, and not both");
    }
    if (putsAnArrayOnTheHost()) {
      return refuse(cudaErrorInvalidValue, "kind puts an array on the host");
    }
    Result counted = countInBytes();
    return counted.succeeded() ? send() : counted;
  }

  /**
   * With an array, CUDA counts the width and both sides' x in its elements. It compares a pitch
   * with that count.
   */
  private Result countInBytes() {
    int bytes = 0;
    int blockSide = 1;
    for (CopySide side : List.of(to, from)) {
      if (!side.isArray) {
        continue;
      }
      int[] ownBytes = new int[1];
      int[] ownSide = new int[1];
      Result result = JCuda.getArrayElement(function, ownBytes, ownSide, side.array);
      if (!result.succeeded()) {
        return result;
      }
      if (bytes != 0 && bytes != ownBytes[0]) {
        return refuse(cudaErrorInvalidValue, "the arrays' elements differ in size");
      }
      bytes = ownBytes[0];
      blockSide = Math.max(blockSide, ownSide[0]);
      side.x = size(side.x) / ownSide[0];
      side.y = size(side.y) / ownSide[0];
    }
    box.width = (box.width - 1) / blockSide + 1;
    box.height = (box.height - 1) / blockSide + 1;
    if (to.overlaps(box) || from.overlaps(box)) {
      return refusePitch();
    }
    bytes = Math.max(bytes, 1);
    box.width *= bytes;
    to.x = size(to.x) * bytes;
    from.x = size(from.x) * bytes;
    return Result.SUCCESS;
  }

  /** As in cudaMemcpy, a side that the kind puts on the device must be there. */
  private Result send() {
    if (!to.fit(box) || !from.fit(box)) {
      return refuse(cudaErrorInvalidValue, "the copy reaches past a side's pitch or ysize");
    }
    boolean both = kind == cudaMemcpyDeviceToDevice;
    boolean toHost = to.isHost() && !both && kind != cudaMemcpyHostToDevice;
    boolean fromHost = from.isHost() && !both && kind != cudaMemcpyDeviceToHost;
    if (toHost == fromHost) {
      return toHost ? onHost() : onDevice();
    }
    if (fromHost) {
      return JCuda.copyToRegion(
          function,
          to.pointer,
          to.pitch,
          to.rows,
          to.array,
          to.x,
          to.y,
          to.z,
          from.at(0, 0),
          from.pitch,
          from.rows,
          box.width,
          box.height,
          box.depth,
          wraps,
          asynchronous,
          stream);
    }
    return JCuda.copyFromRegion(
        function,
        to.at(0, 0),
        to.pitch,
        to.rows,
        from.pointer,
        from.pitch,
        from.rows,
        from.array,
        from.x,
        from.y,
        from.z,
        box.width,
        box.height,
        box.depth,
        wraps,
        asynchronous,
        stream);
  }

  private Result onDevice() {
    return JCuda.copyBetweenRegions(
        function,
        to.pointer,
        to.pitch,
        to.rows,
        to.array,
        to.x,
        to.y,
        to.z,
        from.pointer,
        from.pitch,
        from.rows,
        from.array,
        from.x,
        from.y,
        from.z,
        box.width,
        box.height,
        box.depth,
        wraps,
        asynchronous,
        stream,
        peer,
        toDevice,
        fromDevice);
  }

  private Result onHost() {
    Result prepared = HostCalls.prepareHostCopy(function, stream);
    if (!prepared.succeeded()) {
      return prepared;
    }
    try {
      // All of it is checked before any of it is written.
      HostMemory.forReading(from.at(0, 0), "src", from.extent(box));
      HostMemory.forWriting(to.at(0, 0), "dst", to.extent(box));
      for (long z = 0; z < box.depth; z++) {
        for (long y = 0; y < box.height; y++) {
          HostMemory.forReading(from.at(y, z), "src", box.width)
              .copyTo(HostMemory.forWriting(to.at(y, z), "dst", box.width), box.width);
        }
      }
      return Result.SUCCESS;
    } catch (Refusal refusal) {
      return refuse(cudaErrorInvalidValue, refusal.getMessage());
    }
  }
}
