package jcuda.driver;

import io.gpuwire.internal.Library;
import io.gpuwire.internal.Names;
import io.gpuwire.internal.Result;
import io.gpuwire.internal.ThreadState;
import java.nio.charset.StandardCharsets;

class Descriptions {
  /** Gives the name of a status's constant, or null if there is none. */
  public static int cuGetErrorName(int error, String[] pStr) {
    return describeStatus("cuGetErrorName", error, pStr);
  }

  /** Describes a status, in the backend's words if the session is connected. Never connects. */
  public static int cuGetErrorString(int error, String[] pStr) {
    int status = describeStatus("cuGetErrorString", error, pStr);
    if (status != 0) {
      return status;
    }
    pStr[0] = Names.inWords(pStr[0]);
    if (ThreadState.current().session().isConnected()) {
      Result result = driverErrorString("cuGetErrorString", error);
      if (result.succeeded()) {
        pStr[0] = result.returned().asString();
      }
    }
    return 0;
  }

  private static int describeStatus(String function, int error, String[] pStr) {
    Library.requireParameter(pStr, "pStr", function);
    if (pStr.length == 0) {
      return API.report(
          Result.failure(function, CUresult.CUDA_ERROR_INVALID_VALUE, "pStr is empty"));
    }
    pStr[0] = Names.ofConstant(CUresult.class, error, null);
    return pStr[0] != null
        ? 0
        : API.report(Result.failure(function, CUresult.CUDA_ERROR_INVALID_VALUE, ""));
  }

  /** Gives as much of a device's name as fits, with a zero behind it. */
  public static int cuDeviceGetName(byte[] name, int len, CUdevice dev) {
    Library.requireParameter(name, "name", "cuDeviceGetName");
    int room = Math.max(0, Math.min(len, name.length));
    String[] text = {""};
    int status = API.report(deviceGetName("cuDeviceGetName", text, room, dev));
    if (status == 0) {
      byte[] bytes = (text[0] + "\0").getBytes(StandardCharsets.UTF_8);
      System.arraycopy(bytes, 0, name, 0, Math.min(bytes.length, room));
    }
    return status;
  }
}
