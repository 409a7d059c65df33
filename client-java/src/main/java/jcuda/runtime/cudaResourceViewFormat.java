package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The formats in which a texture object can view an array. */
public class cudaResourceViewFormat {
  public static final int cudaResViewFormatNone = 0;
  public static final int cudaResViewFormatUnsignedChar1 = 1;
  public static final int cudaResViewFormatUnsignedChar2 = 2;
  public static final int cudaResViewFormatUnsignedChar4 = 3;
  public static final int cudaResViewFormatSignedChar1 = 4;
  public static final int cudaResViewFormatSignedChar2 = 5;
  public static final int cudaResViewFormatSignedChar4 = 6;
  public static final int cudaResViewFormatUnsignedShort1 = 7;
  public static final int cudaResViewFormatUnsignedShort2 = 8;
  public static final int cudaResViewFormatUnsignedShort4 = 9;
  public static final int cudaResViewFormatSignedShort1 = 10;
  public static final int cudaResViewFormatSignedShort2 = 11;
  public static final int cudaResViewFormatSignedShort4 = 12;
  public static final int cudaResViewFormatUnsignedInt1 = 13;
  public static final int cudaResViewFormatUnsignedInt2 = 14;
  public static final int cudaResViewFormatUnsignedInt4 = 15;
  public static final int cudaResViewFormatSignedInt1 = 16;
  public static final int cudaResViewFormatSignedInt2 = 17;
  public static final int cudaResViewFormatSignedInt4 = 18;
  public static final int cudaResViewFormatHalf1 = 19;
  public static final int cudaResViewFormatHalf2 = 20;
  public static final int cudaResViewFormatHalf4 = 21;
  public static final int cudaResViewFormatFloat1 = 22;
  public static final int cudaResViewFormatFloat2 = 23;
  public static final int cudaResViewFormatFloat4 = 24;
  public static final int cudaResViewFormatUnsignedBlockCompressed1 = 25;
  public static final int cudaResViewFormatUnsignedBlockCompressed2 = 26;
  public static final int cudaResViewFormatUnsignedBlockCompressed3 = 27;
  public static final int cudaResViewFormatUnsignedBlockCompressed4 = 28;
  public static final int cudaResViewFormatSignedBlockCompressed4 = 29;
  public static final int cudaResViewFormatUnsignedBlockCompressed5 = 30;
  public static final int cudaResViewFormatSignedBlockCompressed5 = 31;
  public static final int cudaResViewFormatUnsignedBlockCompressed6H = 32;
  public static final int cudaResViewFormatSignedBlockCompressed6H = 33;
  public static final int cudaResViewFormatUnsignedBlockCompressed7 = 34;

  private cudaResourceViewFormat() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaResourceViewFormat.class, value);
  }
}
