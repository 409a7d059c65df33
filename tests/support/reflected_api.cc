#include "tests/support/reflected_api.h"

#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/text_format.h"
#include "google/protobuf/unknown_field_set.h"
#include "tests/support/rpc.h"
#include "tests/support/system.h"

namespace gpuwire::test {
namespace {

namespace protobuf = google::protobuf;

// Field numbers in gRPC's reflection.proto.
constexpr int kFileContainingSymbol = 4, kListServices = 7;
constexpr int kFileDescriptorResponse = 4, kListServicesResponse = 6;
// In options.proto.
constexpr int kOperationOption = 74470;

// Every answer that is used here is a message whose field 1 is a list.
std::vector<std::string> Reflect(Rpc& rpc, int question, const std::string& subject, int answer) {
  protobuf::UnknownFieldSet request;
  request.AddLengthDelimited(question, subject);
  std::string bytes;
  const bool sent = request.SerializeToString(&bytes) && rpc.Write(bytes);
  const std::vector<std::string> found = BytesFields(rpc.Read().value_or(""), answer);
  if (!sent || found.empty()) Abandon("reflection has no answer for '" + subject + "'");
  return BytesFields(found[0], 1);
}

// The answer holds the symbol's file and all that it imports, in any order.
void AddFilesOf(Rpc& rpc, const std::string& symbol, protobuf::SimpleDescriptorDatabase& files) {
  for (const std::string& bytes :
       Reflect(rpc, kFileContainingSymbol, symbol, kFileDescriptorResponse)) {
    protobuf::FileDescriptorProto file, known;
    if (!file.ParseFromString(bytes)) Abandon("reflection gave a bad file for " + symbol);
    if (!files.FindFileByName(std::string(file.name()), &known)) files.Add(file);
  }
}

}  // namespace

std::vector<std::string> BytesFields(const std::string& message, int number) {
  protobuf::UnknownFieldSet fields;
  std::vector<std::string> values;
  if (!fields.ParseFromString(message)) return values;
  for (int i = 0; i < fields.field_count(); ++i) {
    if (fields.field(i).number() == number) values.emplace_back(fields.field(i).length_delimited());
  }
  return values;
}

uint64_t NumberField(const std::string& message, int number) {
  protobuf::UnknownFieldSet fields;
  if (!fields.ParseFromString(message)) return 0;
  for (int i = 0; i < fields.field_count(); ++i) {
    if (fields.field(i).number() == number) return fields.field(i).varint();
  }
  return 0;
}

ReflectedApi::ReflectedApi(const std::string& address) {
  Rpc rpc(address, "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo");
  for (const std::string& entry : Reflect(rpc, kListServices, "", kListServicesResponse)) {
    const std::string& name = services_.emplace_back(BytesFields(entry, 1).at(0));
    if (!name.starts_with("gpuwire.")) continue;
    AddFilesOf(rpc, name, files_);
    const protobuf::ServiceDescriptor& service = *pool_.FindServiceByName(name);
    for (int i = 0; i < service.method_count(); ++i) {
      const protobuf::MethodDescriptor& method = *service.method(i);
      const std::string rpc_name(method.name());
      for (const std::string& option :
           BytesFields(method.options().SerializeAsString(), kOperationOption)) {
        operations_[rpc_name] = {static_cast<uint32_t>(NumberField(option, 1)),
                                 std::string("/").append(name).append("/").append(rpc_name),
                                 method.input_type()};
      }
    }
  }
}

std::string ReflectedApi::Encode(const std::string& operation, const std::string& text) {
  const std::unique_ptr<protobuf::Message> request(
      factory_.GetPrototype(operations_.at(operation).request)->New());
  if (!protobuf::TextFormat::ParseFromString(text, request.get())) Abandon("bad request: " + text);
  return request->SerializeAsString();
}

}  // namespace gpuwire::test
