import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;

import java.nio.ByteBuffer;
import jcuda.Pointer;
import jcuda.runtime.JCuda;

/** Sends one host buffer to the device and fetches it into another. Pageable ones are arrays. */
final class BenchCopies {
  private static final int PAGE_BYTES = 4096;

  private record Host(Pointer pointer, ByteBuffer bytes) {}

  private final int size;
  private final String name;
  private final Host sent;
  private final Host received;
  private final Pointer device;

  BenchCopies(int size, boolean pinned) {
    this.size = size;
    name = pinned ? "pinned" : "pageable";
    sent = pinned ? pinned() : pageable();
    received = pinned ? pinned() : pageable();
    device = SgemmBench.onDevice(size);
    for (int i = 0; i < size; i += Integer.BYTES) {
      sent.bytes.putInt(i, i + 1);
    }
  }

  String time(double seconds) {
    // Every page changes, so that what an earlier turn left behind does not pass the check.
    for (int i = 0; i < size; i += PAGE_BYTES) {
      sent.bytes.putInt(i, sent.bytes.getInt(i) + 1);
    }
    double up = SgemmBench.repeat(seconds / 2, this::upload);
    double down = SgemmBench.repeat(seconds / 2, this::download);
    SgemmBench.require(sent.bytes.equals(received.bytes), "other bytes came back than were sent");
    return SgemmBench.figure(name + "_up", size / up / 1e9)
        + SgemmBench.figure(name + "_down", size / down / 1e9);
  }

  private void upload() {
    JCuda.cudaMemcpy(device, sent.pointer, size, cudaMemcpyHostToDevice);
    JCuda.cudaDeviceSynchronize();
  }

  private void download() {
    JCuda.cudaMemcpy(received.pointer, device, size, cudaMemcpyDeviceToHost);
  }

  private Host pageable() {
    byte[] array = new byte[size];
    return new Host(Pointer.to(array), ByteBuffer.wrap(array));
  }

  private Host pinned() {
    Pointer memory = new Pointer();
    JCuda.cudaHostAlloc(memory, size, JCuda.cudaHostAllocDefault);
    return new Host(memory, memory.getByteBuffer(0, size));
  }
}
