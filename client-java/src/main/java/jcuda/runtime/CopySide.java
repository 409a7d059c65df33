package jcuda.runtime;

import static io.gpuwire.internal.Saturating.add;
import static io.gpuwire.internal.Saturating.multiply;

import io.gpuwire.internal.Library;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** One side of a {@link RegionCopy}: an array or pitched memory, and the box's corner in it. */
final class CopySide {
  private static final long ADDRESS_SPACE = 1L << 56;

  final boolean isArray;
  cudaArray array = new cudaArray();
  Pointer pointer = new Pointer();
  long pitch;
  long rows;
  long x;
  long y;
  long z;

  private CopySide(boolean isArray) {
    this.isArray = isArray;
  }

  static CopySide memory(String function, String name, Pointer pointer, long pitch) {
    Library.requireParameter(pointer, name, function);
    CopySide side = new CopySide(/* isArray= */ false);
    side.pointer = pointer;
    side.pitch = pitch;
    return side;
  }

  static CopySide array(String function, String name, cudaArray array, long x, long y) {
    Library.requireParameter(array, name, function);
    CopySide side = new CopySide(/* isArray= */ true);
    side.array = array;
    side.x = x;
    side.y = y;
    return side;
  }

  /** A null member is as one that is all zeros. */
  static CopySide of(cudaArray array, cudaPos corner, cudaPitchedPtr memory) {
    CopySide side = new CopySide(PointerAccess.address(array) != 0);
    if (array != null) {
      side.array = array;
    }
    if (memory != null && memory.ptr != null) {
      side.pointer = memory.ptr;
      side.pitch = memory.pitch;
      side.rows = memory.ysize;
    }
    if (corner != null) {
      side.x = corner.x;
      side.y = corner.y;
      side.z = corner.z;
    }
    return side;
  }

  /** A size_t, or for a huge one a number that is beyond any memory too. */
  static long size(long unsigned) {
    return unsigned < 0 ? ADDRESS_SPACE : Math.min(unsigned, ADDRESS_SPACE);
  }

  boolean isHost() {
    return PointerAccess.isHost(pointer);
  }

  boolean hasPointer() {
    return isHost() || PointerAccess.address(pointer) != 0;
  }

  /** Whether the rows, or the slices, of a box would overlap. */
  boolean overlaps(cudaExtent box) {
    return !isArray
        && (((box.height > 1 || box.depth > 1) && box.width > size(pitch))
            || (box.depth > 1 && box.height > size(rows)));
  }

  long offset(long column, long row, long slice) {
    return add(
        multiply(add(multiply(size(slice), size(rows)), size(row)), size(pitch)), size(column));
  }

  long extent(cudaExtent box) {
    return offset(box.width, box.height - 1, box.depth - 1);
  }

  /** CUDA takes a pitch or rows of zero for as many as are needed. */
  void complete(cudaExtent box) {
    if (!isArray) {
      pitch = pitch == 0 ? size(x) + box.width : pitch;
      rows = rows == 0 ? size(y) + box.height : rows;
    }
  }

  /** Whether the box fits at its corner. */
  boolean fit(cudaExtent box) {
    if (isArray) {
      return true;
    }
    long right = size(x) + box.width;
    long bottom = size(y) + box.height;
    if (overlaps(box)) {
      return false;
    }
    complete(box);
    return right <= size(pitch)
        && bottom <= size(rows)
        && Math.max(offset(x, y, z), extent(box)) < ADDRESS_SPACE;
  }

  /** The start of one of the box's rows on the host. On the device, the worker finds the corner. */
  Pointer at(long row, long slice) {
    return pointer.withByteOffset(offset(x, y, z) + offset(0, row, slice));
  }
}
