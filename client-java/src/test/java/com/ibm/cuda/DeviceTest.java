package com.ibm.cuda;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.ok;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaDevice.CacheConfig;
import com.ibm.cuda.CudaDevice.Limit;
import com.ibm.cuda.CudaDevice.SharedMemConfig;
import io.gpuwire.Session;
import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** CUDA4J's devices, streams, events and errors. */
class DeviceTest extends SessionFixture {
  private final CudaDevice device = new CudaDevice(0);

  static CudaException assertCode(int code, Executable call) {
    CudaException failure = assertThrows(CudaException.class, call);
    assertEquals(code, failure.code, () -> failure.getCause().toString());
    return failure;
  }

  @Test
  void describesWhatTheRuntimeDoes() throws CudaException {
    cudaDeviceProp properties = new cudaDeviceProp();
    ok(JCuda.cudaGetDeviceProperties(properties, 0));
    assertEquals(properties.getName(), device.getName());
    assertEquals(properties.warpSize, device.getAttribute(CudaDevice.ATTRIBUTE_WARP_SIZE));
    assertEquals(
        10 * properties.major + properties.minor,
        device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY));
    assertEquals(properties.totalGlobalMem, device.getTotalMemory());
    assertTrue(device.getFreeMemory() > 0 && device.getFreeMemory() <= device.getTotalMemory());
    assertEquals(
        List.of(0, -5),
        List.of(device.getLeastStreamPriority(), device.getGreatestStreamPriority()));
    assertEquals(Calls.ask(JCuda::cudaGetDeviceCount), CudaDevice.getCount());
    assertEquals(Calls.ask(JCuda::cudaDriverGetVersion), CudaDevice.getDriverVersion());
    assertEquals(13, CudaDevice.getRuntimeVersion() / 1000);
    assertEquals(Map.of(new CudaDevice(0), 0), Map.of(device, device.getDeviceId()));
    assertNotEquals(device, new CudaDevice(1));
  }

  @Test
  void keepsSettings() throws CudaException {
    for (CacheConfig config : CacheConfig.values()) {
      device.setCacheConfig(config);
      assertEquals(config, device.getCacheConfig());
    }
    device.setSharedMemConfig(SharedMemConfig.FOUR_BYTE_BANK_SIZE);
    assertEquals(SharedMemConfig.FOUR_BYTE_BANK_SIZE, device.getSharedMemConfig());
    device.setLimit(Limit.STACK_SIZE, 2048);
    device.setLimit(Limit.MALLOC_HEAP_SIZE, 16 << 20);
    assertEquals(2048, device.getLimit(Limit.STACK_SIZE));
    assertEquals(16 << 20, device.getLimit(Limit.MALLOC_HEAP_SIZE));
  }

  @Test
  void aDeviceIsNotItsOwnPeer() throws CudaException {
    assertFalse(device.canAccessPeer(device));
    assertCode(CudaError.PeerAccessUnsupported, () -> device.enablePeerAccess(device));
    assertCode(CudaError.InvalidDevice, () -> device.disablePeerAccess(new CudaDevice(99)));
  }

  @Test
  void failuresHaveTheOldNumbersWhateverJCudasSwitch() {
    for (boolean exceptions : new boolean[] {false, true}) {
      JCuda.setExceptionsEnabled(exceptions);
      JCudaDriver.setExceptionsEnabled(exceptions);
      try {
        assertCode(CudaError.InvalidDevice, new CudaDevice(99)::synchronize);
        CudaException failure =
            assertCode(CudaError.InvalidValue, () -> new CudaEvent(device, 999));
        assertEquals("invalid value", failure.getMessage());
        assertContains("cudaEventCreateWithFlags", failure.getCause().getMessage());
        assertCode(CudaError.InvalidValue, () -> device.run(() -> JCudaDriver.cuInit(1)));
      } finally {
        JCudaDriver.setExceptionsEnabled(false);
      }
    }
    assertEquals(CudaError.LaunchFailure, Calls.code(() -> 719));
    assertEquals(77, Calls.code(() -> 700));
    assertEquals(CudaError.Unknown, Calls.code(() -> 900));
    assertEquals("CUDA error 77", new CudaException(77).getMessage());
    assertTrue(
        new CudaPermission("peerAccess.*").implies(new CudaPermission("peerAccess.enable", "")));
    assertThrows(IllegalArgumentException.class, () -> new CudaPermission("loadModule", "read"));
  }

  @Test
  void withoutAServerThereAreNoDevices() throws CudaException {
    TestServer stopped = new TestServer();
    stopped.close();
    try (Session lonely = new Session(stopped.options())) {
      Session.Scope scope = lonely.enter();
      try {
        assertEquals(0, Cuda.getDeviceCount());
        assertCode(CudaError.NoDevice, () -> new CudaBuffer(device, 1));
      } finally {
        scope.close();
      }
    }
  }

  @Test
  void aStreamWaitsForAnEventBehindACallback() throws CudaException {
    CompletableFuture<Void> release = new CompletableFuture<>();
    AtomicInteger order = new AtomicInteger();
    try (CudaStream first = new CudaStream(device, CudaStream.FLAG_NON_BLOCKING, -1);
        CudaStream second = new CudaStream(device);
        CudaEvent start = new CudaEvent(device);
        CudaEvent end = new CudaEvent(device, CudaEvent.FLAG_BLOCKING_SYNC)) {
      assertEquals(
          List.of(1, -1, 0), List.of(first.getFlags(), first.getPriority(), second.getFlags()));
      start.record(device);
      start.synchronize();
      try {
        first.addCallback(
            () -> {
              release.join();
              order.compareAndSet(0, 1);
            });
        end.record(first);
        second.waitFor(end);
        second.addCallback(() -> order.compareAndSet(1, 2));
        assertEquals(
            List.of(CudaError.NotReady, CudaError.NotReady), List.of(end.query(), second.query()));
        assertCode(CudaError.NotReady, () -> end.elapsedTimeSince(start));
      } finally {
        release.complete(null);
      }
      second.synchronize();
      assertEquals(
          List.of(2, CudaError.Success, CudaError.Success),
          List.of(order.get(), end.query(), second.query()));
      assertTrue(end.elapsedTimeSince(start) > 0);
      device.addCallback(order::incrementAndGet);
      device.synchronize();
      assertEquals(3, order.get());
    }
  }

  @Test
  void whatIsClosedCannotBeUsed() throws CudaException {
    CudaStream stream = new CudaStream(device);
    CudaEvent event = new CudaEvent(device);
    event.close();
    event.close();
    assertThrows(IllegalStateException.class, event::query);
    assertThrows(IllegalStateException.class, () -> stream.waitFor(event));
    stream.close();
    stream.close();
    assertThrows(IllegalStateException.class, stream::synchronize);
  }
}
