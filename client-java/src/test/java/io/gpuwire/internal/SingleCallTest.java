package io.gpuwire.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import io.gpuwire.proto.v1.Call;
import io.gpuwire.proto.v1.RunRequest;
import io.gpuwire.testing.Device;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SingleCallTest {
  private final Random random = new Random(1);

  private long anyNumber() {
    return random.nextBoolean() ? 0 : random.nextLong() >>> random.nextInt(Long.SIZE);
  }

  /** It finds the fields by reflection, so one that is added to the proto cannot be forgotten. */
  private Call anyCall() throws IOException, IllegalAccessException {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    for (Field constant : Call.class.getFields()) {
      if (constant.getName().equals("REQUEST_FIELD_NUMBER")) {
        out.writeByteArray(constant.getInt(null), Device.randomBytes(random.nextInt(200)));
      } else {
        out.writeUInt64(constant.getInt(null), anyNumber());
      }
    }
    out.flush();
    return Call.parseFrom(bytes.toByteString());
  }

  @Test
  void protobufReadsBackEveryField() throws IOException, IllegalAccessException {
    for (int i = 0; i < 1000; i++) {
      RunRequest request =
          RunRequest.newBuilder()
              .setFirstSequence(anyNumber())
              .addCalls(anyCall())
              .setAcknowledged(anyNumber())
              .setArrivedNs(anyNumber())
              .build();
      byte[] bytes =
          SingleCall.encode(
              request.getFirstSequence(),
              request.getCalls(0),
              request.getAcknowledged(),
              request.getArrivedNs());
      assertEquals(request, RunRequest.parseFrom(bytes));
    }
  }
}
