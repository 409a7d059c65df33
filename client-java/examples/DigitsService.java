import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.gpuwire.Options;
import io.gpuwire.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executors;
import jcuda.CudaException;
import jcuda.jcublas.JCublas2;
import jcuda.jcudnn.JCudnn;
import jcuda.runtime.JCuda;

/**
 * An HTTP service on loopback that reads handwritten digits. POST an image's 64 pixels, each from 0
 * to 16, with commas. It answers 503 while it has no server, and recovers by itself.
 */
public final class DigitsService {
  private static final int THREADS = 8;

  private DigitsService() {}

  public static void main(String[] args) throws IOException {
    if (args.length != 2 || !args[1].matches("\\d{1,5}")) {
      System.err.println("usage: java DigitsService DIGITS.csv PORT");
      System.exit(2);
    }
    JCuda.setExceptionsEnabled(true);
    JCublas2.setExceptionsEnabled(true);
    JCudnn.setExceptionsEnabled(true);
    Classifier classifier = new Classifier(train(Digit.readAll(Path.of(args[0]))));
    InetAddress host = InetAddress.getLoopbackAddress();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(host, Integer.parseInt(args[1])), 0);
    server.createContext("/classify", exchange -> serve(classifier, exchange));
    server.setExecutor(Executors.newFixedThreadPool(THREADS));
    server.start();
    System.out.println("Serving /classify on port " + server.getAddress().getPort());
  }

  private static List<float[]> train(List<Digit> digits) {
    try (Session session = new Session(new Options())) {
      Session.Scope scope = session.enter();
      try {
        Random random = new Random(2026);
        Network network = new Network(new Gpu(), random);
        for (int epoch = 1; epoch <= Network.EPOCHS; epoch++) {
          network.trainEpoch(digits, epoch, random);
        }
        return network.save();
      } finally {
        scope.close();
      }
    }
  }

  private static void serve(Classifier classifier, HttpExchange exchange) throws IOException {
    String body = new String(exchange.getRequestBody().readNBytes(1024), UTF_8);
    Optional<Digit> digit = Digit.parseImage(body.strip());
    if (digit.isEmpty()) {
      answer(exchange, 400, "{\"error\":\"send 64 numbers from 0 to 16, with commas\"}");
      return;
    }
    try {
      Prediction found = classifier.classify(digit.get());
      answer(
          exchange,
          200,
          "{\"digit\":" + found.guess() + ",\"probability\":" + found.probability() + "}");
    } catch (CudaException e) {
      exchange.getResponseHeaders().add("Retry-After", "1");
      answer(exchange, 503, "{\"error\":\"there is no GPU at present\"}");
    }
  }

  private static void answer(HttpExchange exchange, int status, String json) throws IOException {
    try (exchange) {
      byte[] bytes = (json + "\n").getBytes(UTF_8);
      exchange.getResponseHeaders().add("Content-Type", "application/json");
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }
}
