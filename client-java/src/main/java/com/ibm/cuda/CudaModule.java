package com.ibm.cuda;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToIntFunction;
import jcuda.Pointer;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/**
 * Device code that is loaded on a device, from PTX, a cubin or a fatbin. Options may be null. Any
 * use after {@link #unload} throws {@link IllegalStateException}. Thread-safe.
 */
public final class CudaModule {
  /** Keeps modules by device and a key of the program's. Thread-safe. */
  public static final class Cache {
    private final Map<List<Object>, CudaModule> modules = new ConcurrentHashMap<>();

    public Cache() {}

    /** Gives null if there is none. */
    public CudaModule get(CudaDevice device, Object key) {
      return modules.get(Arrays.asList(device, key));
    }

    /** Gives the module that was there, or null. */
    public CudaModule put(CudaDevice device, Object key, CudaModule module) {
      List<Object> both = Arrays.asList(device, key);
      return module == null ? modules.remove(both) : modules.put(both, module);
    }
  }

  final CudaDevice device;
  private final CUmodule module = new CUmodule();
  private final AtomicBoolean open = new AtomicBoolean(true);
  private final Map<List<Object>, Object> members = new ConcurrentHashMap<>();

  public CudaModule(CudaDevice device, byte[] image) throws CudaException {
    this(device, image, null);
  }

  public CudaModule(CudaDevice device, byte[] image, CudaJitOptions options) throws CudaException {
    Calls.require("loadModule");
    this.device = device;
    Pointer ended = Pointer.to(Arrays.copyOf(image, image.length + 1));
    device.run(
        () -> JCudaDriver.cuModuleLoadDataJIT(module, ended, CudaJitOptions.forDriver(options)));
  }

  public CudaModule(CudaDevice device, InputStream input) throws CudaException, IOException {
    this(device, input, null);
  }

  public CudaModule(CudaDevice device, InputStream input, CudaJitOptions options)
      throws CudaException, IOException {
    this(device, input.readAllBytes(), options);
  }

  public CudaFunction getFunction(String name) throws CudaException {
    return find(
        name,
        new CudaFunction(device),
        f -> JCudaDriver.cuModuleGetFunction(f.handle, module, name));
  }

  public CudaGlobal getGlobal(String name) throws CudaException {
    return find(
        name,
        new CudaGlobal(),
        g -> JCudaDriver.cuModuleGetGlobal(g.handle, new long[1], module, name));
  }

  public CudaSurface getSurface(String name) throws CudaException {
    return find(
        name, new CudaSurface(), s -> JCudaDriver.cuModuleGetSurfRef(s.handle, module, name));
  }

  public CudaTexture getTexture(String name) throws CudaException {
    return find(
        name, new CudaTexture(), t -> JCudaDriver.cuModuleGetTexRef(t.handle, module, name));
  }

  public void unload() throws CudaException {
    if (open.getAndSet(false)) {
      device.run(() -> JCudaDriver.cuModuleUnload(module));
    }
  }

  /** A name gives the same object each time. */
  @SuppressWarnings("unchecked") // The key has the class.
  private <T> T find(String name, T fresh, ToIntFunction<T> lookUp) throws CudaException {
    List<Object> key = List.of(fresh.getClass(), name);
    if (!Calls.ifOpen(open, members).containsKey(key)) {
      device.run(() -> lookUp.applyAsInt(fresh));
      members.putIfAbsent(key, fresh);
    }
    return (T) members.get(key);
  }
}
