package io.gpuwire.internal;

import io.grpc.Status;
import java.security.cert.CertificateException;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Says why no session could be opened, and what to change. */
final class Refusals {
  /** A server's considered no. */
  private static final Set<Status.Code> CODES =
      EnumSet.of(
          Status.Code.FAILED_PRECONDITION,
          Status.Code.UNAUTHENTICATED,
          Status.Code.PERMISSION_DENIED,
          Status.Code.RESOURCE_EXHAUSTED,
          Status.Code.NOT_FOUND);

  private Refusals() {}

  static Unreachable explain(Settings settings, Status status) {
    String cause = Link.describe(status);
    if (CODES.contains(status.getCode()) || cause.contains(Servers.DRAINING)) {
      return Unreachable.noServer("the server at " + settings.server() + " refused: " + cause);
    }
    String advice = adviceOnTls(settings.credentials(), status);
    return advice == null ? noAnswer(settings, cause) : failure(settings, cause, advice);
  }

  static Unreachable noAnswer(Settings settings, String cause) {
    return failure(
        settings,
        cause,
        "Start gpuwired there, or set " + Settings.describe("server") + " to a server's HOST:PORT");
  }

  private static Unreachable failure(Settings settings, String cause, String advice) {
    return Unreachable.noServer(
        "cannot open a session at " + settings.server() + " (" + cause + "). " + advice);
  }

  /** Null if TLS has no part in it. */
  private static String adviceOnTls(Credentials credentials, Status status) {
    StringBuilder all = new StringBuilder(String.valueOf(status.getDescription()));
    boolean certificate = false;
    for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
      all.append(' ').append(cause);
      certificate |= cause instanceof CertificateException;
    }
    String words = all.toString().toLowerCase(Locale.ROOT);
    if (certificate) {
      return words.contains("matching") || words.contains("alternative names")
          ? "Its certificate is for another name; connect by that, or set GPUWIRE_TLS_SERVER_NAME"
          : "Its certificate is not trusted; set GPUWIRE_TLS_CA to the authority that issued it";
    }
    if (words.contains("not an ssl/tls record")) {
      return "It does not speak TLS; start it with --tls_cert, or set GPUWIRE_TLS=off";
    }
    if (Stream.of("closed", "reset", "broken pipe", "alert", "settings")
        .noneMatch(words::contains)) {
      return null;
    }
    if (!credentials.usesTls) {
      return "It hung up; if it has TLS, set GPUWIRE_TLS_CA or GPUWIRE_TLS=on";
    }
    return credentials.hasCertificate()
        ? "It hung up, as it does unless its --tls_client_ca accepts GPUWIRE_TLS_CERT, and"
            + " GPUWIRE_TLS_KEY is that certificate's"
        : "It hung up; if it has no TLS, set GPUWIRE_TLS=off";
  }
}
