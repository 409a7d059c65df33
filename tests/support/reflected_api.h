#ifndef GPUWIRE_TESTS_SUPPORT_REFLECTED_API_H_
#define GPUWIRE_TESTS_SUPPORT_REFLECTED_API_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor_database.h"
#include "google/protobuf/dynamic_message.h"

namespace gpuwire::test {

// The values of field `number` in a serialised message.
std::vector<std::string> BytesFields(const std::string& message, int number);
// Zero if the field is absent.
uint64_t NumberField(const std::string& message, int number);

// The API as a stranger's client learns it: from the server's reflection service alone.
class ReflectedApi {
 public:
  struct Operation {
    uint32_t id;
    std::string method;
    const google::protobuf::Descriptor* request;
  };

  explicit ReflectedApi(const std::string& address);

  const std::vector<std::string>& services() const { return services_; }
  // By the RPC's name, as in "Gemm".
  const std::map<std::string, Operation>& operations() const { return operations_; }

  // Serialises a request that is given in protobuf's text format.
  std::string Encode(const std::string& operation, const std::string& text);

 private:
  std::vector<std::string> services_;
  std::map<std::string, Operation> operations_;
  google::protobuf::SimpleDescriptorDatabase files_;
  google::protobuf::DescriptorPool pool_{&files_};
  google::protobuf::DynamicMessageFactory factory_;
};

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_REFLECTED_API_H_
