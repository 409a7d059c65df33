package io.gpuwire.internal;

import static io.gpuwire.internal.OwnCalls.begin;
import static io.gpuwire.internal.OwnCalls.inSession;

import io.gpuwire.generated.RuntimeOperations;
import io.gpuwire.internal.HostRegion.Kind;
import io.gpuwire.internal.HostRegion.Place;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaMemoryType;
import jcuda.runtime.cudaPointerAttributes;
import jcuda.runtime.cudaStream_t;

/**
 * The runtime's functions that need the session's books of host memory, its stops or a new
 * connection. Each takes the name of the method that the program called.
 */
public final class HostCalls {
  private HostCalls() {}

  public static Result allocatePinned(String function, Pointer pointer, long size, int flags) {
    return inSession(function, c -> allocate(c, function, Kind.PINNED, pointer, size, flags));
  }

  /** As in JCuda, only memory that is attached to the host has a buffer. */
  public static Result allocateManaged(String function, Pointer pointer, long size, int flags) {
    return inSession(
        function,
        c ->
            flags == JCuda.cudaMemAttachHost
                ? allocate(c, function, Kind.MANAGED, pointer, size, flags)
                : allocateMirror(c, function, Kind.MANAGED, pointer, size, flags));
  }

  public static Result freePinned(String function, Pointer pointer) {
    return inSession(
        function,
        c -> {
          Place place = c.regions.atHost(pointer);
          boolean isNull = !PointerAccess.isHost(pointer) && PointerAccess.address(pointer) == 0;
          if (!isNull && (place == null || place.region().kind != Kind.PINNED)) {
            throw new Refusal("ptr is not live memory from cudaMallocHost or cudaHostAlloc");
          }
          return free(c, function, Kind.PINNED, isNull ? 0 : place.deviceAddress());
        });
  }

  public static Result register(String function, Pointer pointer, long size, int flags) {
    return inSession(
        function,
        c -> {
          Place place = c.regions.atHost(pointer);
          if (place != null && place.region().kind != Kind.REGISTERED) {
            throw new Refusal("ptr is pinned or managed memory");
          }
          if (HostRegion.hostAddressOf(pointer) == 0) {
            throw new Refusal("ptr is in no direct buffer, or the JVM denies sun.misc.Unsafe");
          }
          if ((flags & JCuda.cudaHostRegisterReadOnly) == 0) {
            HostMemory.forWriting(pointer, "ptr", size);
          } else {
            HostMemory.forReading(pointer, "ptr", size);
          }
          Pointer mirror = new Pointer();
          Result result = allocateMirror(c, function, Kind.REGISTERED, mirror, size, flags);
          return result.succeeded()
              ? keep(
                  c,
                  function,
                  new HostRegion(
                      Kind.REGISTERED,
                      pointer,
                      (int) size,
                      PointerAccess.address(mirror),
                      null,
                      flags))
              : result;
        });
  }

  public static Result unregister(String function, Pointer pointer) {
    return inSession(
        function,
        c -> {
          Place place = c.regions.atHost(pointer);
          if (place == null && PointerAccess.isHost(pointer)) {
            return Result.failure(
                function, cudaError.cudaErrorHostMemoryNotRegistered, "ptr is not registered");
          }
          if (place == null || place.region().kind != Kind.REGISTERED || place.offset() != 0) {
            throw new Refusal("ptr is not the start of registered memory");
          }
          // What the device has written is the program's to keep.
          Result result =
              place.region().isShared()
                  ? c.call(OwnCalls.synchronizeDevice(function))
                  : Result.SUCCESS;
          return result.succeeded()
              ? free(c, function, Kind.REGISTERED, place.deviceAddress())
              : result;
        });
  }

  public static Result getDevicePointer(String function, Pointer device, Pointer host, int flags) {
    return inSession(
        function,
        c -> {
          Place place = c.regions.atHost(host);
          if (place == null || place.region().kind == Kind.MANAGED || flags != 0) {
            throw new Refusal("pHost is not pinned, or flags is not zero");
          }
          Result result = HostSide.share(c, place.region(), function);
          if (result.succeeded()) {
            PointerAccess.setAddress(device, place.deviceAddress());
          }
          return result;
        });
  }

  public static Result getFlags(String function, int[] flags, Pointer host) {
    return inSession(
        function,
        c -> {
          Place place = c.regions.atHost(host);
          if (place == null || flags.length == 0) {
            throw new Refusal("p is not pinned, or pFlags is empty");
          }
          flags[0] =
              (place.region().kind == Kind.MANAGED ? 0 : place.region().flags)
                  | JCuda.cudaHostAllocMapped;
          return Result.SUCCESS;
        });
  }

  /**
   * Runs a call that changes mappings. If it {@code grants} full access, calls on them need not
   * wait.
   */
  public static Result changeAccess(long start, long size, boolean grants, Supplier<Result> call) {
    Connection connection = ThreadState.current().session().connectionIfAny();
    if (connection == null) {
      return call.get();
    }
    connection.allocations.removeOverlapping(start, size);
    Result result = call.get();
    if (grants && result.succeeded()) {
      connection.allocations.add(start, size);
    }
    return result;
  }

  public static Result getAttributes(
      String function, cudaPointerAttributes found, Pointer pointer) {
    return inSession(
        function,
        c -> {
          long address = c.regions.deviceAddress(pointer);
          int[] type = new int[1];
          int[] device = new int[1];
          Result result =
              c.call(
                  begin(RuntimeOperations.PointerGetAttributes.INSTANCE, function, address)
                      .object(1, type, "type")
                      .object(2, device, "device"));
          if (!result.succeeded()) {
            return result;
          }
          boolean unregistered = type[0] == cudaMemoryType.cudaMemoryTypeUnregistered;
          Place place = c.regions.atMirror(address);
          found.type = type[0];
          found.isManaged = type[0] == cudaMemoryType.cudaMemoryTypeManaged ? 1 : 0;
          found.memoryType = found.isManaged != 0 ? cudaMemoryType.cudaMemoryTypeDevice : type[0];
          found.device = device[0];
          found.devicePointer = new Pointer();
          PointerAccess.setAddress(found.devicePointer, unregistered ? 0 : address);
          if (place != null) {
            found.hostPointer = place.region().start.withByteOffset(place.offset());
          } else {
            boolean onDevice = type[0] == cudaMemoryType.cudaMemoryTypeDevice;
            found.hostPointer = onDevice ? new Pointer() : pointer.withByteOffset(0);
          }
          return result;
        });
  }

  /** The address by which the device knows a pointer. Zero for other Java memory. */
  public static long deviceAddress(Pointer pointer) {
    Connection connection = ThreadState.current().session().connectionIfAny();
    return connection == null ? 0 : connection.regions.deviceAddress(pointer);
  }

  /** Before a copy from host to host: waits for what the stream may still do to host memory. */
  public static Result prepareHostCopy(String function, cudaStream_t stream) {
    Connection connection = ThreadState.current().session().connectionIfAny();
    if (connection == null
        || (connection.stops.isEmpty()
            && !connection.regions.hasSharedOrMapped()
            && !connection.isCapturing())) {
      return Result.SUCCESS;
    }
    return OwnCalls.synchronizeStream(function, PointerAccess.address(stream)).run();
  }

  /** The callback gets the stream's status. */
  public static Result addCallback(
      String function, NativePointerObject stream, IntConsumer callback) {
    Invocation call =
        begin(RuntimeOperations.StreamStop.INSTANCE, function, PointerAccess.address(stream));
    call.callback = callback;
    return call.run();
  }

  public static Result reset(String function) {
    Invocation call = OwnCalls.begin(RuntimeOperations.DeviceReset.INSTANCE, function);
    return inSession(function, c -> ThreadState.current().session().reset(c, call));
  }

  private static Result allocate(
      Connection c, String function, Kind kind, Pointer pointer, long size, int flags)
      throws Refusal, Unreachable {
    PointerAccess.setAddress(pointer, 0);
    if (size < 0 || size > Integer.MAX_VALUE) {
      return noBuffer(function, size, "one ends at 2 GiB");
    }
    Result result = allocateMirror(c, function, kind, pointer, size, flags);
    long mirror = PointerAccess.address(pointer);
    if (mirror == 0) {
      return result;
    }
    SessionFile.Mapping mapping;
    try {
      mapping = c.mapAllocation((int) size);
      PointerAccess.attach(
          pointer, mapping != null ? mapping.buffer : ByteBuffer.allocateDirect((int) size));
    } catch (IOException | OutOfMemoryError e) {
      PointerAccess.setAddress(pointer, 0);
      free(c, function, kind, mirror);
      return noBuffer(
          function,
          size,
          e instanceof IOException ? e.getMessage() : "all end at -XX:MaxDirectMemorySize");
    }
    result = keep(c, function, new HostRegion(kind, pointer, (int) size, mirror, mapping, flags));
    if (!result.succeeded()) {
      PointerAccess.setAddress(pointer, 0);
    }
    return result;
  }

  private static Result noBuffer(String function, long size, String cause) {
    return Result.failure(
        function,
        cudaError.cudaErrorMemoryAllocation,
        "no direct buffer of " + size + " bytes can be had: " + cause);
  }

  private static Result allocateMirror(
      Connection c, String function, Kind kind, Pointer mirror, long size, int flags)
      throws Refusal, Unreachable {
    Operation operation =
        switch (kind) {
          case PINNED -> RuntimeOperations.HostAlloc.INSTANCE;
          case REGISTERED -> RuntimeOperations.HostRegister.INSTANCE;
          case MANAGED -> RuntimeOperations.MallocManaged.INSTANCE;
        };
    PointerAccess.setAddress(mirror, 0);
    return c.call(begin(operation, function, size, flags).object(2, mirror, "ptr"));
  }

  /** Puts a new region on the books, or else frees its mirror. */
  private static Result keep(Connection c, String function, HostRegion region)
      throws Refusal, Unreachable {
    Result result = Result.SUCCESS;
    if (!c.regions.add(region)) {
      result =
          Result.failure(
              function,
              cudaError.cudaErrorHostMemoryAlreadyRegistered,
              "a part of the range is registered already");
    } else if (region.kind == Kind.MANAGED) {
      result = HostSide.share(c, region, function);
    }
    if (!result.succeeded()) {
      free(c, function, region.kind, region.mirror);
    }
    return result;
  }

  private static Result free(Connection c, String function, Kind kind, long mirror)
      throws Refusal, Unreachable {
    Operation operation =
        kind == Kind.MANAGED
            ? RuntimeOperations.Free.INSTANCE
            : RuntimeOperations.FreeHost.INSTANCE;
    return c.call(begin(operation, function, mirror));
  }
}
