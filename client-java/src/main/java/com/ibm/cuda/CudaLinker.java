package com.ibm.cuda;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import jcuda.Pointer;
import jcuda.driver.CUlinkState;
import jcuda.driver.JCudaDriver;

/** Links pieces of device code into an image for a {@link CudaModule}. Options may be null. */
public final class CudaLinker {
  private final CudaDevice device;
  private final CudaJitOptions options;
  private final CUlinkState state = new CUlinkState();
  private final AtomicBoolean open = new AtomicBoolean(true);

  public CudaLinker(CudaDevice device) throws CudaException {
    this(device, null);
  }

  public CudaLinker(CudaDevice device, CudaJitOptions options) throws CudaException {
    this.device = device;
    this.options = options == null ? new CudaJitOptions() : options;
    device.run(() -> JCudaDriver.cuLinkCreate(CudaJitOptions.forDriver(options), state));
  }

  public CudaLinker add(CudaJitInputType type, byte[] data, String name) throws CudaException {
    return add(type, data, name, null);
  }

  /** Adds a piece. The logs call it by its name. */
  public CudaLinker add(CudaJitInputType type, byte[] data, String name, CudaJitOptions options)
      throws CudaException {
    boolean unended =
        type == CudaJitInputType.PTX && (data.length == 0 || data[data.length - 1] != 0);
    byte[] bytes = unended ? Arrays.copyOf(data, data.length + 1) : data;
    device.run(
        () ->
            JCudaDriver.cuLinkAddData(
                handle(),
                type.value,
                Pointer.to(bytes),
                bytes.length,
                name == null ? "" : name,
                CudaJitOptions.forDriver(options)));
    return this;
  }

  public CudaLinker add(CudaJitInputType type, InputStream input, String name)
      throws CudaException, IOException {
    return add(type, input, name, null);
  }

  public CudaLinker add(
      CudaJitInputType type, InputStream input, String name, CudaJitOptions options)
      throws CudaException, IOException {
    return add(type, input.readAllBytes(), name, options);
  }

  /** Gives the linked image. */
  public byte[] complete() throws CudaException {
    Pointer cubin = new Pointer();
    long[] size = new long[1];
    device.run(() -> JCudaDriver.cuLinkComplete(handle(), cubin, size));
    byte[] image = new byte[Math.toIntExact(size[0])];
    cubin.getByteBuffer().get(image);
    return image;
  }

  /** Releases the linker. Its logs stay. */
  public void destroy() throws CudaException {
    if (open.getAndSet(false)) {
      device.run(() -> JCudaDriver.cuLinkDestroy(state));
    }
  }

  public String getErrorLogBuffer() {
    return options.getErrorLogBuffer();
  }

  public String getInfoLogBuffer() {
    return options.getInfoLogBuffer();
  }

  public float getWallTime() {
    return options.getWallTime();
  }

  private CUlinkState handle() {
    return Calls.ifOpen(open, state);
  }
}
