package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of memory operation that a stream can do. */
public class CUstreamBatchMemOpType {
  public static final int CU_STREAM_MEM_OP_WAIT_VALUE_32 = 1;
  public static final int CU_STREAM_MEM_OP_WRITE_VALUE_32 = 2;
  public static final int CU_STREAM_MEM_OP_WAIT_VALUE_64 = 4;
  public static final int CU_STREAM_MEM_OP_WRITE_VALUE_64 = 5;
  public static final int CU_STREAM_MEM_OP_BARRIER = 6;
  public static final int CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES = 3;

  private CUstreamBatchMemOpType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUstreamBatchMemOpType.class, value);
  }
}
