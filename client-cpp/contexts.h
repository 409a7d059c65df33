// A thread's stack of contexts, which the runtime and the driver share.

#ifndef GPUWIRE_CLIENT_CPP_CONTEXTS_H_
#define GPUWIRE_CLIENT_CPP_CONTEXTS_H_

#include <cstdint>

namespace gpuwire::wire {
struct OperationSpec;
}  // namespace gpuwire::wire

namespace gpuwire::client {

struct Caller;

// Call.context for a call of this thread.
uint64_t ContextOfCall(const Caller& caller, const wire::OperationSpec& operation);

// After a call. The runtime and the libraries take a primary context if the thread has none.
void FollowCall(const Caller& caller, const wire::OperationSpec& operation, bool succeeded);

// Brings the thread's state up to date if the session has a new connection, and so no created
// context.
void CatchUp(const Caller& caller);

// AskForErrorString for the driver.
const char* AskForDriverErrorString(int status);

// Each takes the name of the function that the program called, and gives its status.
int CreateContext(const char* name, uint64_t* context, unsigned flags, int device);
int DestroyContext(const char* name, uint64_t context, bool detaches);
// It replaces the current one unless it `pushes`.
int SelectContext(const char* name, uint64_t context, bool pushes);
// These two store the context that was current, if `context` is not null.
int PopContext(const char* name, uint64_t* context);
int GetContext(const char* name, uint64_t* context);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_CONTEXTS_H_
