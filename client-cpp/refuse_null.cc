#include "client-cpp/refuse_null.h"

#include "absl/strings/str_cat.h"
#include "client-cpp/in_session.h"

namespace gpuwire::client {

int RefuseNull(size_t function, const char* parameter) {
  const wire::FunctionSpec& spec = wire::Functions()[function];
  const wire::LibrarySpec& library = *wire::Operations()[spec.operation].library;
  return InSession(spec.name, library, [&](const Caller& /*caller*/) {
    return Outcome{library.Status(wire::Failure::kInvalidValue),
                   absl::StrCat(parameter, " is null")};
  });
}

}  // namespace gpuwire::client
