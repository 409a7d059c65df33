// The functions that take Options, for programs that were compiled when it had three members.

#include <new>
#include <string>

#include "gpuwire/gpuwire.h"

namespace gpuwire::client {

struct FirstOptions {
  Options Widen() const { return {.server = server, .transport = transport, .calls = calls}; }

  std::string server;
  std::string transport;
  std::string calls;
};

void Construct(Session* session,
               const FirstOptions& options) asm("_ZN7gpuwire7SessionC1ERKNS_7OptionsE");
bool ConfigureDefault(const FirstOptions& options) asm(
    "_ZN7gpuwire7Session16ConfigureDefaultERKNS_7OptionsE");

void Construct(Session* session, const FirstOptions& options) {
  new (session) Session(options.Widen());
}

bool ConfigureDefault(const FirstOptions& options) {
  return Session::ConfigureDefault(options.Widen());
}

}  // namespace gpuwire::client
