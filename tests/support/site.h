// An operator's files: tokens, certificates and tenants, made with the gpuwire command.

#ifndef GPUWIRE_TESTS_SUPPORT_SITE_H_
#define GPUWIRE_TESTS_SUPPORT_SITE_H_

#include <string>
#include <vector>

#include "tests/support/system.h"

namespace gpuwire::test {

class Site {
 public:
  std::string Path(const std::string& name) const { return folder_.path() + "/" + name; }
  // Replaces the file in one step, and gives its path.
  std::string Write(const std::string& name, const std::string& text) const;

  // Makes STEM.crt and STEM.key.
  void Certify(const std::string& stem, std::vector<std::string> names) const;
  // The flags that serve that certificate.
  std::vector<std::string> Serving(const std::string& stem) const;

  // A tenant's part of the tenants file. Its token is made at first use.
  std::string Tenant(const std::string& name, const std::string& more = "") const;
  std::string TokenFile(const std::string& tenant) const { return Path(tenant + ".token"); }
  std::string Token(const std::string& tenant) const;
  // Writes the tenants file, and gives its flag.
  std::string Tenants(const std::string& text) const {
    return "--tenants=" + Write("tenants", text);
  }

 private:
  TemporaryFolder folder_;
};

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_SITE_H_
