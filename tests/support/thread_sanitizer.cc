// Linked into everything that is built with TSan. Abseil's headers then call a function that its
// libraries, which are built without, leave out.

#include "absl/synchronization/mutex.h"

#ifdef ABSL_HAVE_THREAD_SANITIZER
void absl::Mutex::Dtor() {}
#endif
