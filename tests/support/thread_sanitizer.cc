// Linked into everything that is built with TSan, since Abseil's libraries are built without.

#include <algorithm>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "absl/time/clock.h"

#ifdef ABSL_HAVE_THREAD_SANITIZER
// The headers call it, and the libraries leave it out.
void absl::Mutex::Dtor() {}

// TSan cannot see the order that the libraries' notifications impose.
void absl::Notification::Notify() { notified_yet_.store(true, std::memory_order_release); }

bool absl::Notification::WaitForNotificationWithTimeout(Duration timeout) const {
  const Time deadline = Now() + timeout;
  for (Duration pause = Microseconds(50); !HasBeenNotified() && Now() < deadline;
       pause = std::min(2 * pause, Milliseconds(5))) {
    SleepFor(pause);
  }
  return HasBeenNotified();
}

void absl::Notification::WaitForNotification() const {
  WaitForNotificationWithTimeout(InfiniteDuration());
}
#endif
