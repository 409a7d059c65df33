// The client's part of a copy that goes through a window (docs/same-host.md).

#ifndef GPUWIRE_CLIENT_CPP_WINDOW_COPY_H_
#define GPUWIRE_CLIENT_CPP_WINDOW_COPY_H_

#include <algorithm>
#include <atomic>

#include "client-cpp/crew.h"
#include "client-cpp/exchange.h"
#include "proto/wire/poll.h"
#include "proto/wire/rows.h"
#include "proto/wire/window.h"

namespace gpuwire::client {

// Returns when every piece has been put into the window or taken out of it, or the call has failed.
inline void CopyThroughWindow(Crew& crew, wire::Window window, const Exchange& exchange,
                              const wire::Rows& rows, char* host, bool uploads) {
  using wire::Window;
  const uint64_t total = rows.packed_size();
  const uint64_t pieces = Window::PiecesOf(total);
  const uint64_t most_threads = std::clamp(wire::Cores() / 2, 1, 8);
  std::atomic<uint64_t> next = 0;
  crew.Run(static_cast<int>(std::min(most_threads, pieces)), [&](int /*thread*/) {
    for (uint64_t piece = next++; piece < pieces; piece = next++) {
      wire::PollUntil([&] { return window.IsReady(piece, uploads) || exchange.failed(); });
      if (exchange.failed()) return;
      const uint64_t offset = piece * Window::kPieceBytes;
      const uint64_t size = std::min(Window::kPieceBytes, total - offset);
      uploads ? rows.Pack(host, offset, size, window.SlotOf(piece))
              : rows.Unpack(window.SlotOf(piece), offset, size, host);
      window.MarkDone(piece, uploads);
    }
  });
}

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_WINDOW_COPY_H_
