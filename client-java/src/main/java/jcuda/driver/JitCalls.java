package jcuda.driver;

import io.gpuwire.generated.JitJobHandle;
import io.gpuwire.internal.Refusal;
import io.gpuwire.internal.Result;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import jcuda.Pointer;
import jcuda.PointerAccess;

/**
 * Loading and linking, by way of the jobs of driver_jit.proto. Each method takes the name of the
 * one that the program called.
 */
final class JitCalls {
  private static final int PART = 1 << 20;

  /** The job of each live linker. Ids are unique in the process. */
  private static final Map<Long, Job> LINKERS = new ConcurrentHashMap<>();

  /** A call that may refuse its arguments. */
  interface Work {
    Result run() throws Refusal;
  }

  /** What a call does with the bytes of a file. */
  interface FileWork {
    Result run(byte[] bytes) throws Refusal;
  }

  private record Job(JitJobHandle handle, JitSettings settings) {
    Result open(String function, byte[] image) {
      byte[] first = Arrays.copyOf(image, Math.min(image.length, PART));
      Result result =
          JCudaDriver.createJitJob(
              function,
              handle,
              image.length,
              first.length,
              first,
              settings.options.length,
              settings.options,
              settings.values);
      for (int at = first.length; result.succeeded() && at < image.length; ) {
        byte[] part = Arrays.copyOfRange(image, at, at + Math.min(image.length - at, PART));
        result = JCudaDriver.extendJitJob(function, handle, part.length, part);
        at += part.length;
      }
      return result;
    }

    Result report(String function) {
      if (!settings.hasResults()) {
        return Result.SUCCESS;
      }
      long[] values = new long[settings.values.length];
      String[] info = {""};
      String[] errors = {""};
      Result result =
          JCudaDriver.getJitReport(
              function, handle, values.length, settings.longestLog(), values, info, errors);
      return attempt(
          function,
          () -> {
            if (result.succeeded()) {
              settings.update(values, info[0], errors[0]);
            }
            return result;
          });
    }

    Result close(String function) {
      return PointerAccess.address(handle) == 0
          ? Result.SUCCESS
          : JCudaDriver.destroyJitJob(function, handle);
    }
  }

  private JitCalls() {}

  static Result attempt(String function, Work work) {
    try {
      return work.run();
    } catch (Refusal e) {
      return Result.failure(function, CUresult.CUDA_ERROR_INVALID_VALUE, e.getMessage());
    }
  }

  static Result withFile(String function, String path, FileWork work) {
    byte[] bytes;
    try {
      bytes = Files.readAllBytes(Path.of(path));
    } catch (IOException | InvalidPathException e) {
      return Result.failure(function, CUresult.CUDA_ERROR_FILE_NOT_FOUND, e.toString());
    }
    return attempt(function, () -> work.run(bytes));
  }

  static Result load(String function, CUmodule module, byte[] image, JitSettings settings) {
    return withJob(function, image, settings, job -> JCudaDriver.moduleLoad(function, module, job));
  }

  static Result createLinker(String function, CUlinkState state, JitSettings settings) {
    Job job = new Job(new JitJobHandle(), settings);
    Result result = job.open(function, new byte[0]);
    result = result.succeeded() ? JCudaDriver.linkCreate(function, state, job.handle) : result;
    if (!result.succeeded()) {
      return either(result, job.close(function));
    }
    LINKERS.put(PointerAccess.address(state), job);
    return result;
  }

  static Result add(
      String function,
      CUlinkState state,
      int type,
      byte[] image,
      String name,
      JitSettings settings) {
    Result result =
        withJob(
            function,
            image,
            settings,
            job -> JCudaDriver.linkAdd(function, state, type, job, name));
    return withReport(function, state, result);
  }

  /** Makes {@code cubin} point to a copy in Java's memory. */
  static Result complete(String function, CUlinkState state, Pointer cubin, long[] size) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    long[] total = {0};
    Result result;
    byte[] part;
    do {
      result = JCudaDriver.linkComplete(function, state, bytes.size(), total);
      part = result.returned().asBytes();
      bytes.writeBytes(part);
    } while (part.length != 0 && bytes.size() < total[0]);
    if (result.succeeded()) {
      PointerAccess.setAddress(cubin, 0);
      PointerAccess.attach(cubin, ByteBuffer.wrap(bytes.toByteArray()));
      Arrays.fill(size, 0, Math.min(size.length, 1), bytes.size());
    }
    return withReport(function, state, result);
  }

  static Result destroyLinker(String function, CUlinkState state) {
    Result result = JCudaDriver.linkDestroy(function, state);
    Job job = LINKERS.remove(PointerAccess.address(state));
    return job == null ? result : either(result, job.close(function));
  }

  private static Result withReport(String function, CUlinkState state, Result result) {
    Job job = LINKERS.get(PointerAccess.address(state));
    return job == null ? result : either(result, job.report(function));
  }

  private static Result withJob(
      String function, byte[] image, JitSettings settings, Function<JitJobHandle, Result> use) {
    Job job = new Job(new JitJobHandle(), settings);
    Result result = job.open(function, image);
    if (result.succeeded()) {
      result = either(use.apply(job.handle), job.report(function));
    }
    return either(result, job.close(function));
  }

  /** The first failure counts. */
  private static Result either(Result first, Result second) {
    return first.succeeded() ? second : first;
  }
}
