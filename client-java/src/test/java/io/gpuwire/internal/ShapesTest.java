package io.gpuwire.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;

class ShapesTest {
  private final Shapes shapes = new Shapes();

  private static Shape shape(long word) {
    Shape.Builder builder = new Shape.Builder();
    builder.add(word);
    return builder.build();
  }

  private long learn(long word) {
    return shapes.learn(shape(word), List.of(), Message.EMPTY);
  }

  @Test
  void isBoundedAndKeepsWhatIsUsed() {
    long used = learn(0);
    for (int word = 1; word < 50_000; word++) {
      learn(word);
      assertEquals(used, shapes.find(shape(0)).serial());
      assertTrue(shapes.size() <= 16_384);
    }
    assertNull(shapes.find(shape(1)));
    assertNotNull(shapes.find(shape(42_000)));
  }

  @Test
  void serialLastsUntilTheShapeIsForgotten() {
    long serial = learn(1);
    assertEquals(serial, learn(1));
    shapes.forget(shape(1));
    assertNull(shapes.find(shape(1)));
    assertNotEquals(serial, learn(1));
  }
}
