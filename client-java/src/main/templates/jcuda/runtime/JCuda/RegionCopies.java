package jcuda.runtime;

import jcuda.Pointer;

class RegionCopies {
  /** Copies {@code width} bytes of each of {@code height} rows. */
  public static int cudaMemcpy2D(
      Pointer dst, long dpitch, Pointer src, long spitch, long width, long height, int kind) {
    return new RegionCopy("cudaMemcpy2D")
        .to(dst, dpitch)
        .from(src, spitch)
        .rectangle(width, height, kind);
  }

  /** {@link #cudaMemcpy2D} in a stream's order. */
  public static int cudaMemcpy2DAsync(
      Pointer dst,
      long dpitch,
      Pointer src,
      long spitch,
      long width,
      long height,
      int kind,
      cudaStream_t stream) {
    return new RegionCopy("cudaMemcpy2DAsync", stream)
        .to(dst, dpitch)
        .from(src, spitch)
        .rectangle(width, height, kind);
  }

  /** Copies rows into an array. The width and {@code wOffset} are in bytes. */
  public static int cudaMemcpy2DToArray(
      cudaArray dst,
      long wOffset,
      long hOffset,
      Pointer src,
      long spitch,
      long width,
      long height,
      int kind) {
    return new RegionCopy("cudaMemcpy2DToArray")
        .to(dst, wOffset, hOffset)
        .from(src, spitch)
        .rectangle(width, height, kind);
  }

  /** {@link #cudaMemcpy2DToArray} in a stream's order. */
  public static int cudaMemcpy2DToArrayAsync(
      cudaArray dst,
      long wOffset,
      long hOffset,
      Pointer src,
      long spitch,
      long width,
      long height,
      int kind,
      cudaStream_t stream) {
    return new RegionCopy("cudaMemcpy2DToArrayAsync", stream)
        .to(dst, wOffset, hOffset)
        .from(src, spitch)
        .rectangle(width, height, kind);
  }

  /** Copies rows out of an array. The width and {@code wOffset} are in bytes. */
  public static int cudaMemcpy2DFromArray(
      Pointer dst,
      long dpitch,
      cudaArray src,
      long wOffset,
      long hOffset,
      long width,
      long height,
      int kind) {
    return new RegionCopy("cudaMemcpy2DFromArray")
        .to(dst, dpitch)
        .from(src, wOffset, hOffset)
        .rectangle(width, height, kind);
  }

  /** {@link #cudaMemcpy2DFromArray} in a stream's order. */
  public static int cudaMemcpy2DFromArrayAsync(
      Pointer dst,
      long dpitch,
      cudaArray src,
      long wOffset,
      long hOffset,
      long width,
      long height,
      int kind,
      cudaStream_t stream) {
    return new RegionCopy("cudaMemcpy2DFromArrayAsync", stream)
        .to(dst, dpitch)
        .from(src, wOffset, hOffset)
        .rectangle(width, height, kind);
  }

  /** Copies rows between arrays. The width and the offsets along it are in bytes. */
  public static int cudaMemcpy2DArrayToArray(
      cudaArray dst,
      long wOffsetDst,
      long hOffsetDst,
      cudaArray src,
      long wOffsetSrc,
      long hOffsetSrc,
      long width,
      long height,
      int kind) {
    return new RegionCopy("cudaMemcpy2DArrayToArray")
        .to(dst, wOffsetDst, hOffsetDst)
        .from(src, wOffsetSrc, hOffsetSrc)
        .rectangle(width, height, kind);
  }

  /** Copies bytes into an array, going on in the next row at the end of each. */
  public static int cudaMemcpyToArray(
      cudaArray dst, long wOffset, long hOffset, Pointer src, long count, int kind) {
    return new RegionCopy("cudaMemcpyToArray")
        .to(dst, wOffset, hOffset)
        .from(src, 0)
        .wrapped(count, kind);
  }

  /** {@link #cudaMemcpyToArray} in a stream's order. */
  public static int cudaMemcpyToArrayAsync(
      cudaArray dst,
      long wOffset,
      long hOffset,
      Pointer src,
      long count,
      int kind,
      cudaStream_t stream) {
    return new RegionCopy("cudaMemcpyToArrayAsync", stream)
        .to(dst, wOffset, hOffset)
        .from(src, 0)
        .wrapped(count, kind);
  }

  /** Copies bytes out of an array, going on in the next row at the end of each. */
  public static int cudaMemcpyFromArray(
      Pointer dst, cudaArray src, long wOffset, long hOffset, long count, int kind) {
    return new RegionCopy("cudaMemcpyFromArray")
        .to(dst, 0)
        .from(src, wOffset, hOffset)
        .wrapped(count, kind);
  }

  /** {@link #cudaMemcpyFromArray} in a stream's order. */
  public static int cudaMemcpyFromArrayAsync(
      Pointer dst,
      cudaArray src,
      long wOffset,
      long hOffset,
      long count,
      int kind,
      cudaStream_t stream) {
    return new RegionCopy("cudaMemcpyFromArrayAsync", stream)
        .to(dst, 0)
        .from(src, wOffset, hOffset)
        .wrapped(count, kind);
  }

  /** Copies bytes between arrays, going on in the next row at the end of each. */
  public static int cudaMemcpyArrayToArray(
      cudaArray dst,
      long wOffsetDst,
      long hOffsetDst,
      cudaArray src,
      long wOffsetSrc,
      long hOffsetSrc,
      long count,
      int kind) {
    return new RegionCopy("cudaMemcpyArrayToArray")
        .to(dst, wOffsetDst, hOffsetDst)
        .from(src, wOffsetSrc, hOffsetSrc)
        .wrapped(count, kind);
  }

  /** Copies a box. With an array, the width and both sides' x count its elements. */
  public static int cudaMemcpy3D(cudaMemcpy3DParms p) {
    return new RegionCopy("cudaMemcpy3D").box(p);
  }

  /** {@link #cudaMemcpy3D} in a stream's order. */
  public static int cudaMemcpy3DAsync(cudaMemcpy3DParms p, cudaStream_t stream) {
    return new RegionCopy("cudaMemcpy3DAsync", stream).box(p);
  }

  /** Copies a box between two devices. */
  public static int cudaMemcpy3DPeer(cudaMemcpy3DPeerParms p) {
    return new RegionCopy("cudaMemcpy3DPeer").box(p);
  }

  /** {@link #cudaMemcpy3DPeer} in a stream's order. */
  public static int cudaMemcpy3DPeerAsync(cudaMemcpy3DPeerParms p, cudaStream_t stream) {
    return new RegionCopy("cudaMemcpy3DPeerAsync", stream).box(p);
  }
}
