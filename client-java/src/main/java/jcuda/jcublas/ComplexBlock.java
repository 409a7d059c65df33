package jcuda.jcublas;

import io.gpuwire.internal.Library;
import java.util.function.IntConsumer;
import java.util.function.ToIntFunction;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;

/**
 * A matrix in a {@code cuComplex[]} or {@code cuDoubleComplex[]}, and a copy of its numbers for a
 * transfer. A vector is one row. The objects in the gaps are neither read nor written.
 */
final class ComplexBlock {
  private final Object[] elements;
  private final int offset;
  private final int rows;
  private final int columns;
  private final int leading;
  private final int span;

  // One of these is empty. They begin with the element at the offset.
  private final float[] floats;
  private final double[] doubles;

  ComplexBlock(
      String function, String name, Object[] elements, int offset, int rows, int cols, int ld) {
    Library.requireParameter(elements, name, function);
    this.elements = elements;
    this.offset = offset;
    this.rows = rows;
    this.columns = cols;
    this.leading = ld;
    // With bad sizes it is empty or too short, and the transfer refuses them as for any array.
    long needed = rows > 0 && cols > 0 && ld >= rows ? (cols - 1L) * ld + rows : 0;
    long room = offset < 0 ? 0 : Math.max(0, elements.length - offset);
    this.span = needed <= room ? (int) needed : 0;
    int numbers = Math.multiplyExact(2, (int) Math.min(needed, room));
    this.floats = new float[elements instanceof cuComplex[] ? numbers : 0];
    this.doubles = new double[numbers - floats.length];
  }

  /** Gives the status of {@code transfer}, which reads the numbers. */
  int upload(ToIntFunction<Pointer> transfer) {
    forEachElement(this::read);
    return transfer.applyAsInt(pointer());
  }

  /** Gives the status of {@code transfer}, which writes the numbers. */
  int download(ToIntFunction<Pointer> transfer) {
    int status = transfer.applyAsInt(pointer());
    if (status == cublasStatus.CUBLAS_STATUS_SUCCESS) {
      forEachElement(this::write);
    }
    return status;
  }

  private Pointer pointer() {
    return floats.length > 0 ? Pointer.to(floats) : Pointer.to(doubles);
  }

  private void forEachElement(IntConsumer action) {
    for (int column = 0; span > 0 && column < columns; column++) {
      for (int row = 0; row < rows; row++) {
        action.accept(column * leading + row);
      }
    }
  }

  private void read(int i) {
    if (elements[offset + i] instanceof cuComplex value) {
      floats[2 * i] = value.x;
      floats[2 * i + 1] = value.y;
    } else if (elements[offset + i] instanceof cuDoubleComplex value) {
      doubles[2 * i] = value.x;
      doubles[2 * i + 1] = value.y;
    } else {
      throw new NullPointerException("Element " + (offset + i) + " of the array is null");
    }
  }

  /** It changes the program's object, as JCuda does, and makes one where there is none. */
  private void write(int i) {
    if (elements[offset + i] == null) {
      elements[offset + i] =
          floats.length > 0 ? cuComplex.cuCmplx(0, 0) : cuDoubleComplex.cuCmplx(0, 0);
    }
    if (elements[offset + i] instanceof cuComplex value) {
      value.x = floats[2 * i];
      value.y = floats[2 * i + 1];
    } else if (elements[offset + i] instanceof cuDoubleComplex value) {
      value.x = doubles[2 * i];
      value.y = doubles[2 * i + 1];
    }
  }
}
