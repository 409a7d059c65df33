// What gpuwire adds to CUDA's C functions: settings in code, several sessions, and the causes of
// failures. A program needs none of it. Everything here is thread-safe, and nothing throws.

#ifndef GPUWIRE_GPUWIRE_H_
#define GPUWIRE_GPUWIRE_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace gpuwire {

namespace client {
class SessionCore;
}  // namespace client

// An empty member takes its environment variable, or without one its default. The tag names
// this layout, so that programs which were compiled with fewer members keep working.
struct [[gnu::abi_tag("tls")]] Options {
  std::string server = {};     // GPUWIRE_SERVER: HOST:PORT (default 127.0.0.1:7447) or unix:PATH.
  std::string transport = {};  // GPUWIRE_TRANSPORT: auto (default), grpc or shm.
  std::string calls = {};      // GPUWIRE_CALLS: auto (default), or wait to make every call wait.
  std::string gpus = {};       // GPUWIRE_GPUS: the most GPUs that the session sees, or all.

  std::string token = {};       // GPUWIRE_TOKEN: the tenant's bearer token,
  std::string token_file = {};  // GPUWIRE_TOKEN_FILE: or a file that holds it.

  std::string tls = {};              // GPUWIRE_TLS: auto (default), on or off.
  std::string tls_ca = {};           // GPUWIRE_TLS_CA: a PEM file of whom to trust.
  std::string tls_cert = {};         // GPUWIRE_TLS_CERT: a PEM file with this client's chain,
  std::string tls_key = {};          // GPUWIRE_TLS_KEY: and one with its key.
  std::string tls_server_name = {};  // GPUWIRE_TLS_SERVER_NAME: if not the address's own.
};

struct Statistics {
  uint64_t calls = 0;   // Calls sent to the server.
  uint64_t waits = 0;   // Those of them that waited for their reply.
  uint64_t shapes = 0;  // Shapes known to succeed.
};

// One worker on a server, with its own device memory and handles. Copies refer to the same session,
// which ends with the last of them.
class Session {
 public:
  // Connects at the first call, or at Connect.
  explicit Session(const Options& options = {});

  // The session that the calling thread's CUDA calls go to.
  static Session Current();

  // Sets the options of the default session, which serves every thread outside a SessionScope.
  // False if that session is connected already.
  static bool ConfigureDefault(const Options& options);

  // False on failure, with the cause in LastErrorDetail.
  bool Connect();

  // "cuda" or "cpu". Empty until connected.
  std::string backend() const;

  // "shm" or "grpc". Empty until connected.
  std::string transport() const;

  Statistics statistics() const;

  // Each listener runs on a thread of its own, once for each connection, and at once if that has
  // happened already. One that holds a copy of the session keeps it from ending.
  // The server is shutting down, and ends the session at that time. It works until then.
  void OnDraining(std::function<void(std::chrono::system_clock::time_point end)> listener);
  // The session has ended unasked. Its calls fail until cudaDeviceReset.
  void OnLost(std::function<void(std::string reason)> listener);

 private:
  friend class SessionScope;
  explicit Session(std::shared_ptr<client::SessionCore> core);

  std::shared_ptr<client::SessionCore> core_;
};

// While it lives, the CUDA calls of the thread that made it go to `session`. Scopes nest.
class SessionScope {
 public:
  explicit SessionScope(const Session& session);
  SessionScope(const SessionScope&) = delete;
  SessionScope& operator=(const SessionScope&) = delete;
  ~SessionScope();

 private:
  std::shared_ptr<client::SessionCore> session_;
  client::SessionCore* outer_;
};

// Names the function and the cause of the calling thread's last failure. Empty if it has had none.
std::string LastErrorDetail();

}  // namespace gpuwire

#endif  // GPUWIRE_GPUWIRE_H_
