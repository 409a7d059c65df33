package jcuda;

/**
 * A status other than success, from a class whose exceptions are enabled. The message is the name
 * of the status's constant. The cause, if there is one, says what went wrong.
 */
public class CudaException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CudaException(String message) {
    super(message);
  }

  public CudaException(String message, Throwable cause) {
    super(message, cause);
  }
}
