#include "tests/support/site.h"

#include <cstdio>
#include <fstream>
#include <utility>

#include "tests/support/process.h"

namespace gpuwire::test {
namespace {

std::string Run(std::vector<std::string> arguments) {
  Process command("bin/gpuwire", std::move(arguments));
  if (command.Wait() != 0) Abandon(command.errors());
  return command.output();
}

}  // namespace

std::string Site::Write(const std::string& name, const std::string& text) const {
  std::ofstream(Path("draft")) << text;
  if (std::rename(Path("draft").c_str(), Path(name).c_str()) != 0) Abandon("cannot write " + name);
  return Path(name);
}

void Site::Certify(const std::string& stem, std::vector<std::string> names) const {
  names.insert(names.begin(), {"certificate", Path(stem)});
  Run(std::move(names));
}

std::vector<std::string> Site::Serving(const std::string& stem) const {
  return {"--tls_cert=" + Path(stem + ".crt"), "--tls_key=" + Path(stem + ".key")};
}

std::string Site::Tenant(const std::string& name, const std::string& more) const {
  if (ReadFile(TokenFile(name)).empty()) Write(name + ".line", Run({"token", TokenFile(name)}));
  return "tenant {\nname: '" + name + "'\n" + ReadFile(Path(name + ".line")) + more + "\n}\n";
}

std::string Site::Token(const std::string& tenant) const {
  return Lines(ReadFile(TokenFile(tenant))).at(0);
}

}  // namespace gpuwire::test
