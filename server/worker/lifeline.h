// How a worker ends. It never unwinds: the end of the process is what frees a session's GPU memory
// and handles, whatever its threads are stuck in.

#ifndef GPUWIRE_SERVER_WORKER_LIFELINE_H_
#define GPUWIRE_SERVER_WORKER_LIFELINE_H_

#include <string>
#include <string_view>

#include "server/worker_contract.h"

namespace gpuwire::worker {

// Starts a thread that ends the process when the gateway has gone.
void ExitWithGateway();

// Has that thread remove a file or a folder, which is otherwise the gateway's business. The last
// goes first, as a confined worker may be unable to list a folder.
void RemoveIfGatewayGoes(std::string path);

// Tells the gateway why, and ends the process.
[[noreturn]] void Exit(WorkerExit code, std::string_view last_words);

[[noreturn]] inline void ProtocolError(std::string_view what) {
  Exit(WorkerExit::kProtocolError, what);
}

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_LIFELINE_H_
