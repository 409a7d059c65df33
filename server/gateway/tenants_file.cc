#include "server/gateway/tenants_file.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"
#include "gpuwire/v1/tenants.pb.h"
#include "proto/wire/protocol.h"
#include "server/gateway/options.h"

namespace gpuwire::gateway {
namespace {

namespace pb = google::protobuf;
using absl::StrCat;
using enum Resource;

constexpr uint64_t kDefaultSessions = 64;
constexpr uint64_t kDefaultHandles = 1'000'000;
constexpr uint64_t kDefaultQueuedBytes = 256 * wire::kMiB;
// A client's streams need this much.
constexpr uint64_t kLeastQueuedBytes = 64 * wire::kMiB;

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; }

// A token may have been pasted anywhere.
std::string WithoutLongWords(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t size = std::ranges::find_if_not(text, IsWordCharacter) - text.begin();
    result += size >= 24 ? "[hidden]" : text.substr(0, size);
    result +=
        absl::ascii_isprint(size < text.size() ? text[size] : ' ') ? text.substr(size, 1) : "?";
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return result;
}

// A message or a field of the file.
struct Place {
  // The parser notes only one line for a list in brackets.
  Place At(const char* name, int index = -1) const {
    const pb::FieldDescriptor* field = type->FindFieldByName(name);
    Place place = {field->message_type(), nullptr, line, name};
    if (tree == nullptr) return place;
    place.tree = tree->GetTreeForNested(field, index);
    const auto found =
        index < 0 ? tree->GetFieldLocation(field) : tree->GetFieldLocation(field, index);
    if (found.ok()) place.line = found->full.start.line;
    return found.ok() || index <= 0 ? place : Place{place.type, place.tree, At(name, 0).line, name};
  }

  const pb::Descriptor* type;
  const pb::TextFormat::ParseInfoTree* tree;
  int line;  // From 0.
  const char* name;
};

// Keeps the first failure.
class Reader : public pb::io::ErrorCollector {
 public:
  explicit Reader(const ServerFacts& server) : server_(server) {}

  void RecordError(int line, int /*column*/, absl::string_view message) override {
    status.Update(absl::InvalidArgumentError(
        StrCat("line ", std::max(line, 0) + 1, ": ", WithoutLongWords(message))));
  }

  TenantSettings Read(const v1::Tenant& tenant, const Place& place) {
    TenantSettings settings = Unrestricted(server_);
    settings.name = tenant.name();
    settings.admin = tenant.admin();
    const auto fits_a_name = [](char c) { return IsWordCharacter(c) || c == '.'; };
    if (tenant.name().empty() || tenant.name().size() > 64 ||
        !std::ranges::all_of(tenant.name(), fits_a_name)) {
      Fail(place.At("name"), "it needs 1 to 64 letters, digits, dots, hyphens and underscores");
    }
    Claim(place.At("name"), tenant.name());
    ReadCredentials(tenant, place, settings);
    if (!tenant.gpus().empty()) settings.gpus.assign(tenant.gpus().begin(), tenant.gpus().end());
    for (int i = 0; i < tenant.gpus_size(); ++i) {
      if (tenant.gpus(i) >= server_.gpus) {
        Fail(place.At("gpus", i), StrCat("there is no GPU ", tenant.gpus(i), "; this server has ",
                                         server_.gpus, ", numbered from 0"));
      } else if (std::ranges::count(settings.gpus, tenant.gpus(i)) > 1) {
        Fail(place.At("gpus", i), StrCat(tenant.gpus(i), " is there twice"));
      }
      if (!status.ok()) break;
    }
    ReadAllLimits(tenant, place, settings);
    return settings;
  }

  absl::Status status;

 private:
  void Fail(const Place& place, std::string_view problem) {
    RecordError(place.line, 0, StrCat(place.name, ": ", problem));
  }

  void Claim(const Place& place, const std::string& value) {
    const auto [first, fresh] = claimed_.try_emplace(StrCat(place.name, " ", value), place.line);
    if (!fresh) Fail(place, StrCat("line ", first->second + 1, " has the same"));
  }

  void ReadCredentials(const v1::Tenant& tenant, const Place& place, TenantSettings& settings) {
    for (int i = 0; i < tenant.token_sha256_size(); ++i) {
      std::string hash = absl::AsciiStrToLower(absl::StripAsciiWhitespace(tenant.token_sha256(i)));
      if (hash.size() != 64 || !std::ranges::all_of(hash, absl::ascii_isxdigit)) {
        Fail(place.At("token_sha256", i),
             "it must be the 64 hexadecimal digits that `gpuwire token` prints, not the token");
      }
      Claim(place.At("token_sha256", i), hash);
      settings.token_hashes.push_back(std::move(hash));
    }
    for (int i = 0; i < tenant.certificate_name_size(); ++i) {
      const Place here = place.At("certificate_name", i);
      const std::string name(absl::StripAsciiWhitespace(tenant.certificate_name(i)));
      if (name.empty()) Fail(here, "it is empty");
      if (!server_.checks_certificates) Fail(here, "it needs the server's --tls_client_ca");
      Claim(here, name);
      settings.certificate_names.push_back(name);
    }
  }

  void ReadAllLimits(const v1::Tenant& tenant, const Place& place, TenantSettings& settings) {
    const Place all = place.At("limits");
    const Place each = place.At("session_limits");
    settings.limits[kSessions] = kDefaultSessions;
    settings.session_limits[kHandles] = kDefaultHandles;
    settings.session_limits[kQueuedBytes] = kDefaultQueuedBytes;
    ReadLimits(tenant.limits(), all, settings.limits);
    ReadLimits(tenant.session_limits(), each, settings.session_limits);
    if (tenant.limits().has_sessions()) settings.limits[kSessions] = tenant.limits().sessions();
    if (tenant.session_limits().has_gpu_count()) {
      settings.gpu_count = tenant.session_limits().gpu_count();
    }
    if (settings.gpu_count == 0) Fail(each.At("gpu_count"), "it must be at least 1");
    if (tenant.limits().has_gpu_count()) Fail(all.At("gpu_count"), "it belongs in session_limits");
    if (tenant.session_limits().has_sessions()) Fail(each.At("sessions"), "it belongs in limits");
    if (settings.session_limits[kQueuedBytes] < kLeastQueuedBytes) {
      Fail(each.At("queued_bytes"), "it must be at least 64MiB");
    }
    if (settings.limits[kQueuedBytes] < settings.session_limits[kQueuedBytes]) {
      Fail(all.At("queued_bytes"),
           StrCat("it is less than the ", settings.session_limits[kQueuedBytes] / wire::kMiB,
                  "MiB of one session; lower that in session_limits"));
    }
  }

  void ReadLimits(const v1::TenantLimits& limits, const Place& place, Amounts& amounts) {
    const auto size = [&](Resource resource, const std::string& text) {
      const absl::StatusOr<uint64_t> bytes = ParseSize(text);
      if (!bytes.ok()) Fail(place.At(NameOf(resource)), bytes.status().message());
      amounts[resource] = bytes.value_or(0);
    };
    if (limits.has_device_memory()) size(kDeviceMemory, limits.device_memory());
    if (limits.has_pinned_memory()) size(kPinnedMemory, limits.pinned_memory());
    if (limits.has_queued_bytes()) size(kQueuedBytes, limits.queued_bytes());
    if (limits.has_handles()) amounts[kHandles] = limits.handles();
  }

  const ServerFacts server_;
  std::map<std::string, int> claimed_;  // Their lines.
};

}  // namespace

TenantSettings Unrestricted(const ServerFacts& server) {
  TenantSettings settings;
  for (uint32_t gpu = 0; gpu < server.gpus; ++gpu) settings.gpus.push_back(gpu);
  settings.session_limits[kDeviceMemory] = server.session_memory_limit;
  return settings;
}

absl::StatusOr<std::vector<TenantSettings>> ParseTenants(const std::string& text,
                                                         const ServerFacts& server) {
  Reader reader(server);
  pb::TextFormat::ParseInfoTree tree;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&reader);
  parser.WriteLocationsTo(&tree);
  // A comment would run on past a lone carriage return, and hide limits.
  std::string lines = text;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i] == '\r' && lines[i + 1] != '\n') lines[i] = '\n';
  }
  v1::TenantsFile file;
  if (!parser.ParseFromString(lines, &file)) reader.RecordError(0, 0, "it cannot be parsed");
  const Place top = {v1::TenantsFile::descriptor(), &tree, 0, ""};
  std::vector<TenantSettings> tenants;
  for (int i = 0; i < file.tenant_size() && reader.status.ok(); ++i) {
    tenants.push_back(reader.Read(file.tenant(i), top.At("tenant", i)));
  }
  if (!reader.status.ok()) return reader.status;
  if (tenants.empty()) return absl::InvalidArgumentError("it has no tenant");
  return tenants;
}

}  // namespace gpuwire::gateway
