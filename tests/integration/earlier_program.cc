// earlier_program ADDRESS: as it was compiled when Options had three members. It prints the
// transports of a session of its own and of the default one.

#include <cstdio>
#include <memory>
#include <string>

namespace gpuwire {

struct Options {
  std::string server;
  std::string transport;
  std::string calls;
};

class Session {
 public:
  explicit Session(const Options& options);
  static Session Current();
  static bool ConfigureDefault(const Options& options);
  bool Connect();
  std::string transport() const;

 private:
  std::shared_ptr<void> core_;
};

}  // namespace gpuwire

int main(int argc, char** argv) {
  using gpuwire::Session;
  const gpuwire::Options options = {argv[argc - 1], "grpc", "wait"};
  if (!Session::ConfigureDefault(options)) return 1;
  for (Session session : {Session(options), Session::Current()}) {
    if (session.Connect()) std::puts(session.transport().c_str());
  }
}
