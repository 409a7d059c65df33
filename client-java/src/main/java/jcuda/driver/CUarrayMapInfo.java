package jcuda.driver;

/** A part of a sparse array to map or unmap. JCuda gives it no members. */
public class CUarrayMapInfo {
  public CUarrayMapInfo() {}
}
