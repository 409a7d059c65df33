#include "server/admin/command.h"

#include <algorithm>
#include <chrono>
#include <iostream>

#include "client-cpp/settings.h"
#include "google/protobuf/message_lite.h"
#include "proto/wire/channel.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/servers.h"

namespace gpuwire::admin {

absl::StatusOr<std::vector<wire::Endpoint>> Servers() {
  const absl::StatusOr<client::Settings> settings = client::ResolveSettings(ClientOptions());
  if (!settings.ok()) return settings.status();
  return wire::FindServers(settings->server);
}

absl::Status Ask(const wire::Endpoint& server, const char* method,
                 const google::protobuf::MessageLite& request,
                 google::protobuf::MessageLite& response, int seconds) {
  const std::shared_ptr<grpc::Channel> channel = wire::OpenChannel(server);
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(seconds));
  std::string bytes;
  const grpc::Status status =
      wire::CallUnary(*channel, context, method, request.SerializeAsString(), bytes);
  if (status.ok() && response.ParseFromString(bytes)) return absl::OkStatus();
  if (status.ok() || status.error_code() == grpc::StatusCode::UNIMPLEMENTED) {
    return absl::UnimplementedError("the server at " + server.address +
                                    " is no gpuwire server, or too old for this command");
  }
  return wire::ExplainFailure(
      server, {static_cast<absl::StatusCode>(status.error_code()), status.error_message()});
}

void Print(const Json& object) { std::cout << object.ToString() << "\n" << std::flush; }

void PrintTable(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], Printable(row[i]).size());
    }
  }
  for (const std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      std::string cell = Printable(row[i]);
      if (i + 1 < row.size()) cell.resize(widths[i] + 2, ' ');
      std::cout << cell;
    }
    std::cout << "\n";
  }
  std::cout << std::flush;
}

}  // namespace gpuwire::admin
