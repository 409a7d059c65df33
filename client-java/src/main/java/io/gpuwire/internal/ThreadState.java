package io.gpuwire.internal;

/** What a thread keeps whichever session it calls. Only that thread may use it. */
public final class ThreadState {
  private static final ThreadLocal<ThreadState> CURRENT = ThreadLocal.withInitial(ThreadState::new);

  int lastError;
  boolean runsCallbacks;
  private String lastDetail = "";
  private SessionCore session = SessionCore.DEFAULT;

  private ThreadState() {}

  public static ThreadState current() {
    return CURRENT.get();
  }

  public SessionCore session() {
    return session;
  }

  /** Gives the session that the thread had. */
  public SessionCore swapSession(SessionCore next) {
    SessionCore previous = session;
    session = next;
    return previous;
  }

  public String lastDetail() {
    return lastDetail;
  }

  void setLastDetail(String detail) {
    lastDetail = detail;
  }
}
