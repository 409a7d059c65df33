package io.gpuwire.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuwire.Options;
import io.grpc.netty.GrpcSslContexts;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How a client and its server know each other. Thread-safe. */
final class Credentials {
  private static final List<String> FILES = List.of("token_file", "tls_ca", "tls_cert", "tls_key");
  private static final int MAX_FILE_BYTES = 4 << 20;

  /** What one reading of the files gave. The context is null without TLS. */
  record Loaded(String token, SslContext tls) {}

  /** Empty for the address's own. */
  final String serverName;

  final boolean usesTls;

  private final String givenToken;

  /** By setting. Both hold only those that are set. */
  private final Map<String, String> paths = new HashMap<>();

  private Map<String, String> texts = Map.of();
  private Loaded loaded;

  /** Throws for a bad value, and names its setting. */
  Credentials(Options options, boolean serverIsLocal) throws Unreachable {
    Map<String, String> inCode = options.others();
    String tls = Settings.value("tls", inCode.get("tls"), "auto");
    if (!List.of("auto", "on", "off").contains(tls)) {
      throw Settings.bad("tls", tls, "it must be auto, on or off");
    }
    boolean off = tls.equals("off");
    for (String name : FILES) {
      String path = Settings.value(name, inCode.get(name), "");
      if (!path.isEmpty() && !(off && name.startsWith("tls"))) {
        paths.put(name, path);
      }
    }
    // A token from code outranks a file from elsewhere, and the other way round.
    boolean tokenInCode = !inCode.getOrDefault("token", "").isEmpty();
    boolean fileInCode = !inCode.getOrDefault("token_file", "").isEmpty();
    givenToken = fileInCode && !tokenInCode ? "" : Settings.value("token", inCode.get("token"), "");
    if (tokenInCode && !fileInCode) {
      paths.remove("token_file");
    }
    if (!givenToken.isEmpty() && paths.containsKey("token_file")) {
      throw bad("token_file", "GPUWIRE_TOKEN is set too; keep one");
    }
    if (paths.containsKey("tls_cert") != paths.containsKey("tls_key")) {
      throw paths.containsKey("tls_cert")
          ? bad("tls_cert", "GPUWIRE_TLS_KEY is not set")
          : bad("tls_key", "GPUWIRE_TLS_CERT is not set");
    }
    serverName = Settings.value("tls_server_name", inCode.get("tls_server_name"), "");
    if (!serverName.matches("[\\w.-]*")) {
      throw Settings.bad("tls_server_name", serverName, "it must be a host name");
    }
    boolean hasToken = !givenToken.isEmpty() || paths.containsKey("token_file");
    usesTls =
        !off
            && (tls.equals("on")
                || paths.containsKey("tls_ca")
                || hasCertificate()
                || !serverName.isEmpty()
                || (hasToken && !serverIsLocal));
    load();
  }

  boolean hasCertificate() {
    return paths.containsKey("tls_cert");
  }

  /** With what the files hold now, if that is usable: certificates expire while a session lasts. */
  synchronized Loaded current() {
    try {
      load();
    } catch (Unreachable e) {
      // A file is being replaced. The last good one may still serve.
    }
    return loaded;
  }

  private void load() throws Unreachable {
    Map<String, String> fresh = new HashMap<>();
    for (String name : paths.keySet()) {
      fresh.put(name, read(name));
    }
    if (loaded != null && fresh.equals(texts)) {
      return;
    }
    String token = fresh.getOrDefault("token_file", givenToken).strip();
    boolean inFile = fresh.containsKey("token_file");
    if (!token.matches("[!-~]{0,4096}") || (inFile && token.isEmpty())) {
      String rule = "must hold one token and nothing else: up to 4096 ASCII characters, no spaces";
      throw inFile
          ? bad("token_file", "it " + rule)
          : Unreachable.noServer(Settings.describe("token") + " " + rule);
    }
    loaded = new Loaded(token, usesTls ? newContext(fresh) : null);
    texts = fresh;
  }

  private String read(String name) throws Unreachable {
    if (loaded != null && !Files.isRegularFile(Path.of(paths.get(name)))) {
      return texts.get(name); // A pipe can be read only once.
    }
    try (InputStream file = new FileInputStream(paths.get(name))) {
      // Not the file's own readNBytes, which seeks.
      String text = new String(new BufferedInputStream(file).readNBytes(MAX_FILE_BYTES), UTF_8);
      if (text.contains("\0")) {
        throw bad(name, "that is binary or UTF-16; it must be text in UTF-8");
      }
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (IOException e) {
      throw bad(name, "it cannot be read: " + e.getMessage());
    }
  }

  private SslContext newContext(Map<String, String> pem) throws Unreachable {
    for (String name : List.of("tls_ca", "tls_cert")) {
      if (pem.containsKey(name) && !pem.get(name).contains("BEGIN CERTIFICATE")) {
        throw bad(name, "that holds no certificate in PEM format");
      }
    }
    if (hasCertificate() && !pem.get("tls_key").contains("BEGIN PRIVATE KEY")) {
      throw bad(
          "tls_key",
          "Java needs a PEM key in PKCS #8 without a password; `openssl pkey -in OLD -out NEW`"
              + " makes one");
    }
    String reading = "tls_ca";
    try {
      SslContextBuilder builder = GrpcSslContexts.forClient();
      if (pem.containsKey("tls_ca")) {
        builder.trustManager(streamOf(pem.get("tls_ca")));
      }
      if (hasCertificate()) {
        reading = "tls_cert";
        builder.keyManager(streamOf(pem.get("tls_cert")), streamOf(pem.get("tls_key")));
      }
      return builder.build();
    } catch (IOException | IllegalArgumentException e) {
      throw bad(reading, "TLS cannot be set up: " + e.getMessage());
    }
  }

  private static InputStream streamOf(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  private Unreachable bad(String name, String problem) {
    return Settings.bad(name, paths.getOrDefault(name, ""), problem);
  }
}
