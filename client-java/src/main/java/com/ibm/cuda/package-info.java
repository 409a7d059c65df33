/** CUDA4J, the CUDA API of the OpenJ9 JVM, on any JVM. It is a layer over {@code jcuda}. */
package com.ibm.cuda;
