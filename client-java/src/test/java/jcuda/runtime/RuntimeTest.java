package jcuda.runtime;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.newStream;
import static jcuda.runtime.JCuda.cudaDeviceGetAttribute;
import static jcuda.runtime.JCuda.cudaDeviceGetStreamPriorityRange;
import static jcuda.runtime.JCuda.cudaDriverGetVersion;
import static jcuda.runtime.JCuda.cudaEventBlockingSync;
import static jcuda.runtime.JCuda.cudaEventCreate;
import static jcuda.runtime.JCuda.cudaEventCreateWithFlags;
import static jcuda.runtime.JCuda.cudaEventElapsedTime;
import static jcuda.runtime.JCuda.cudaEventQuery;
import static jcuda.runtime.JCuda.cudaEventRecord;
import static jcuda.runtime.JCuda.cudaEventRecordDefault;
import static jcuda.runtime.JCuda.cudaEventRecordWithFlags;
import static jcuda.runtime.JCuda.cudaGetDevice;
import static jcuda.runtime.JCuda.cudaGetDeviceCount;
import static jcuda.runtime.JCuda.cudaGetDeviceProperties;
import static jcuda.runtime.JCuda.cudaMemGetInfo;
import static jcuda.runtime.JCuda.cudaRuntimeGetVersion;
import static jcuda.runtime.JCuda.cudaSetDevice;
import static jcuda.runtime.JCuda.cudaStreamCreate;
import static jcuda.runtime.JCuda.cudaStreamCreateWithPriority;
import static jcuda.runtime.JCuda.cudaStreamDefault;
import static jcuda.runtime.JCuda.cudaStreamGetFlags;
import static jcuda.runtime.JCuda.cudaStreamGetPriority;
import static jcuda.runtime.JCuda.cudaStreamLegacy;
import static jcuda.runtime.JCuda.cudaStreamNonBlocking;
import static jcuda.runtime.JCuda.cudaStreamPerThread;
import static jcuda.runtime.JCuda.cudaStreamQuery;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static jcuda.runtime.JCuda.cudaStreamWaitEvent;
import static jcuda.runtime.cudaDeviceAttr.cudaDevAttrClockRate;
import static jcuda.runtime.cudaDeviceAttr.cudaDevAttrMaxBlockDimZ;
import static jcuda.runtime.cudaError.cudaErrorInvalidDevice;
import static jcuda.runtime.cudaError.cudaErrorNotReady;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;

/** Devices, streams and events. */
class RuntimeTest extends SessionFixture {
  @Test
  void propertiesAgreeWithAttributes() {
    cudaDeviceProp properties = new cudaDeviceProp();
    ok(cudaGetDeviceProperties(properties, 0));
    assertTrue(properties.getName().matches("[ -~]+"), properties.getName());
    assertContains("name=" + properties.getName() + "\n", properties.toFormattedString());
    assertContains("warpSize=" + properties.warpSize + ",", properties.toString());
    int[] value = {0};
    ok(cudaDeviceGetAttribute(value, cudaDevAttrMaxBlockDimZ, 0));
    assertEquals(value[0], properties.maxThreadsDim[2]);
    ok(cudaDeviceGetAttribute(value, cudaDevAttrClockRate, 0));
    assertEquals(value[0], properties.clockRate);
    long[] free = {0};
    long[] total = {0};
    ok(cudaMemGetInfo(free, total));
    assertTrue(free[0] > 0 && free[0] <= total[0]);
    assertEquals(total[0], properties.totalGlobalMem);
  }

  @Test
  void selectsDevicesAndGivesVersions() {
    int[] value = {-1};
    ok(cudaGetDeviceCount(value));
    assertEquals(cudaErrorInvalidDevice, cudaSetDevice(value[0]));
    int last = value[0] - 1;
    ok(cudaSetDevice(last));
    ok(cudaGetDevice(value));
    assertEquals(last, value[0]);
    ok(cudaRuntimeGetVersion(value));
    assertEquals(13, value[0] / 1000);
    ok(cudaDriverGetVersion(value));
    assertTrue(value[0] >= 13_000);
  }

  @Test
  void streamsKeepFlagsAndPriority() {
    int[] greatest = {1};
    ok(cudaDeviceGetStreamPriorityRange(null, greatest));
    cudaStream_t stream = new cudaStream_t();
    ok(cudaStreamCreateWithPriority(stream, cudaStreamNonBlocking, greatest[0]));
    int[] value = {-99};
    ok(cudaStreamGetPriority(stream, value));
    assertEquals(greatest[0], value[0]);
    ok(cudaStreamGetFlags(new cudaStream_t(new CUstream(stream)), value));
    assertEquals(cudaStreamNonBlocking, value[0]);
    ok(cudaStreamCreate(stream));
    ok(cudaStreamGetFlags(stream, value));
    assertEquals(cudaStreamDefault, value[0]);
    ok(cudaStreamSynchronize(cudaStreamLegacy));
    ok(cudaStreamSynchronize(cudaStreamPerThread));
  }

  @Test
  void eventsOrderAndTimeStreams() throws IOException {
    Faults faults = new Faults();
    cudaStream_t follower = newStream();
    cudaEvent_t start = new cudaEvent_t();
    cudaEvent_t end = new cudaEvent_t();
    ok(cudaEventCreate(start));
    ok(cudaEventCreateWithFlags(end, cudaEventBlockingSync));
    ok(cudaEventRecord(start, faults.stream));
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    ok(cudaEventRecordWithFlags(end, faults.stream, cudaEventRecordDefault));
    ok(cudaStreamWaitEvent(follower, end, 0));
    assertEquals(cudaErrorNotReady, cudaEventQuery(end));
    assertEquals(cudaErrorNotReady, cudaStreamQuery(follower));
    gate.release();
    ok(cudaStreamSynchronize(follower));
    ok(cudaEventQuery(end));
    float[] milliseconds = {-1};
    ok(cudaEventElapsedTime(milliseconds, start, end));
    assertTrue(milliseconds[0] > 0);
  }
}
