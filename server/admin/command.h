// What the subcommands of `gpuwire` share.

#ifndef GPUWIRE_SERVER_ADMIN_COMMAND_H_
#define GPUWIRE_SERVER_ADMIN_COMMAND_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "gpuwire/gpuwire.h"
#include "proto/wire/endpoint.h"
#include "server/text.h"

namespace google::protobuf {
class MessageLite;
}  // namespace google::protobuf

namespace gpuwire::admin {

// From the flags. What they leave empty comes from the environment.
Options ClientOptions();
bool WantsJson();

// Every server that the settings name.
absl::StatusOr<std::vector<wire::Endpoint>> Servers();

absl::Status Ask(const wire::Endpoint& server, const char* method,
                 const google::protobuf::MessageLite& request,
                 google::protobuf::MessageLite& response, int seconds = 4);

// Both write to standard output. No cell's text can steer a terminal.
void Print(const Json& object);
void PrintTable(const std::vector<std::vector<std::string>>& rows);

// The subcommands that have files of their own.
absl::Status ShowStatus();
absl::Status ShowHealth();
absl::Status ShowSessions();
// Without a `count`, until it is interrupted; or once, if the output is no terminal.
absl::Status ShowTop(double interval_seconds, int count);
absl::Status Doctor();

}  // namespace gpuwire::admin

#endif  // GPUWIRE_SERVER_ADMIN_COMMAND_H_
