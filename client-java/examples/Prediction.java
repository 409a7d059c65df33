/** What the network makes of an image. */
record Prediction(Digit digit, int guess, float probability) {
  static Prediction of(Digit digit, float[] probabilities) {
    int best = 0;
    for (int i = 1; i < probabilities.length; i++) {
      best = probabilities[i] > probabilities[best] ? i : best;
    }
    return new Prediction(digit, best, probabilities[best]);
  }

  boolean isRight() {
    return guess == digit.label;
  }
}
