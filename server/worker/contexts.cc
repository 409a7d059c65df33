#include "server/worker/contexts.h"

#include <vector>

namespace gpuwire::worker {
namespace {

std::vector<void (*)(SessionState&, Place)>& Listeners() {
  static auto& listeners = *new std::vector<void (*)(SessionState&, Place)>;
  return listeners;
}

}  // namespace

OnContextEnd::OnContextEnd(void (*forget)(SessionState&, Place)) { Listeners().push_back(forget); }

void AnnounceContextEnd(SessionState& session, Place place) {
  for (const auto forget : Listeners()) forget(session, place);
}

}  // namespace gpuwire::worker
