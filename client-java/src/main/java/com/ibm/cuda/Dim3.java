package com.ibm.cuda;

/** The size of a grid or a block. What is not given is 1. */
public final class Dim3 {
  public int x;
  public int y;
  public int z;

  public Dim3(int x) {
    this(x, 1, 1);
  }

  public Dim3(int x, int y) {
    this(x, y, 1);
  }

  public Dim3(int x, int y, int z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }
}
