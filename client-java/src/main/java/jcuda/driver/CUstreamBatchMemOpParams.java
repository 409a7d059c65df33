package jcuda.driver;

/** One of a batch of a stream's memory operations. JCuda gives it no members. */
public class CUstreamBatchMemOpParams {
  public CUstreamBatchMemOpParams() {}
}
