package jcuda.runtime;

import io.gpuwire.internal.Names;

/** How the bits of an array's channels are read. */
public class cudaChannelFormatKind {
  public static final int cudaChannelFormatKindSigned = 0;
  public static final int cudaChannelFormatKindUnsigned = 1;
  public static final int cudaChannelFormatKindFloat = 2;
  public static final int cudaChannelFormatKindNone = 3;
  public static final int cudaChannelFormatKindNV12 = 4;
  public static final int cudaChannelFormatKindUnsignedNormalized8X1 = 5;
  public static final int cudaChannelFormatKindUnsignedNormalized8X2 = 6;
  public static final int cudaChannelFormatKindUnsignedNormalized8X4 = 7;
  public static final int cudaChannelFormatKindUnsignedNormalized16X1 = 8;
  public static final int cudaChannelFormatKindUnsignedNormalized16X2 = 9;
  public static final int cudaChannelFormatKindUnsignedNormalized16X4 = 10;
  public static final int cudaChannelFormatKindSignedNormalized8X1 = 11;
  public static final int cudaChannelFormatKindSignedNormalized8X2 = 12;
  public static final int cudaChannelFormatKindSignedNormalized8X4 = 13;
  public static final int cudaChannelFormatKindSignedNormalized16X1 = 14;
  public static final int cudaChannelFormatKindSignedNormalized16X2 = 15;
  public static final int cudaChannelFormatKindSignedNormalized16X4 = 16;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed1 = 17;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed1SRGB = 18;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed2 = 19;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed2SRGB = 20;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed3 = 21;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed3SRGB = 22;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed4 = 23;
  public static final int cudaChannelFormatKindSignedBlockCompressed4 = 24;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed5 = 25;
  public static final int cudaChannelFormatKindSignedBlockCompressed5 = 26;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed6H = 27;
  public static final int cudaChannelFormatKindSignedBlockCompressed6H = 28;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed7 = 29;
  public static final int cudaChannelFormatKindUnsignedBlockCompressed7SRGB = 30;

  private cudaChannelFormatKind() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaChannelFormatKind.class, value);
  }
}
