package io.gpuwire.internal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.internal.Downloads.Download;
import io.gpuwire.testing.Device;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RingTest {
  private static final int CAPACITY = 251;

  private final ByteBuffer memory =
      ByteBuffer.allocateDirect(Ring.HEADER_BYTES + CAPACITY).order(ByteOrder.LITTLE_ENDIAN);
  private int wakes;
  private final Ring writer = new Ring(memory, () -> wakes++);
  private final Ring reader = new Ring(memory, () -> {});

  private static Bulk bulk(byte[] bytes, boolean isDownload) throws Refusal {
    return new Bulk(Pointer.to(bytes), "host", new Rows(bytes.length, 1, 0, 1, 0), isDownload);
  }

  @Test
  void messagesOfEverySizeWrapAtEveryByte() throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      byte[] sent = Device.randomBytes(random.nextInt(CAPACITY - 7));
      assertTrue(writer.tryWrite(sent, null));
      try (Ring.Incoming message = reader.next()) {
        assertArrayEquals(sent, message.readAllBytes());
      }
      assertNull(reader.next());
    }
  }

  @Test
  void chunksOutOfOrderCountOnceTheGapIsFilled() throws IOException, Refusal {
    byte[] sent = Device.randomBytes(600);
    byte[] back = new byte[sent.length];
    Ticket ticket = new Ticket(/* getsReply= */ true, status -> {});
    ticket.sequence = 9;
    Downloads downloads = new Downloads();
    try (Download download = downloads.expect(ticket, bulk(back, true))) {
      int[][] offsetsAndPrefixes = {{300, 0}, {0, 150}, {0, 150}, {450, 150}, {150, 600}};
      for (int[] step : offsetsAndPrefixes) {
        // A request and a response have the same form.
        UploadChunk chunk = new UploadChunk(9, bulk(sent, false), step[0], 150);
        assertTrue(writer.tryWrite(chunk.header(), chunk));
        try (Ring.Incoming message = reader.next()) {
          downloads.receive(message);
        }
        assertEquals(step[1], download.prefix());
      }
    }
    assertArrayEquals(sent, back);
  }

  @Test
  void onlyASleeperIsWokenAndOnlyOnce() throws IOException {
    assertTrue(writer.tryWrite(new byte[1], null));
    assertFalse(reader.sleep());
    assertEquals(0, wakes);
    assertTrue(writer.tryWrite(new byte[1], null));
    assertTrue(writer.tryWrite(new byte[1], null));
    assertEquals(1, wakes);
  }

  @ParameterizedTest
  @CsvSource({"7, 0", "-1, 0", "252, 1", "20, 13", "20, -1", "20, 4294967297"})
  void countsAndSizesThatLieAreNotFollowed(long written, long size) {
    memory.putLong(0, written).putLong(Ring.HEADER_BYTES, size);
    assertThrows(IOException.class, reader::next);
  }

  @Test
  void aWriterWaitsForRoomAndChecksTheReadersCount() throws IOException {
    assertThrows(IOException.class, () -> writer.tryWrite(new byte[CAPACITY - 7], null));
    assertTrue(writer.tryWrite(new byte[200], null));
    assertFalse(writer.tryWrite(new byte[200], null));
    memory.putLong(64, 209);
    assertThrows(IOException.class, () -> writer.tryWrite(new byte[200], null));
  }
}
