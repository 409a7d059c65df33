// The constants of the session protocol, and the limits that this server announces.

#ifndef GPUWIRE_PROTO_WIRE_PROTOCOL_H_
#define GPUWIRE_PROTO_WIRE_PROTOCOL_H_

#include <cstdint>

namespace gpuwire::wire {

inline constexpr char kRelease[] = GPUWIRE_RELEASE;
inline constexpr uint32_t kMinVersion = 1;
inline constexpr uint32_t kMaxVersion = 1;

inline constexpr char kDefaultAddress[] = "127.0.0.1:7447";
inline constexpr char kDefaultShmDir[] = "/dev/shm";
inline constexpr char kTokenKey[] = "gpuwire-session";

inline constexpr char kRunMethod[] = "/gpuwire.v1.SessionService/Run";
inline constexpr char kTransferMethod[] = "/gpuwire.v1.SessionService/Transfer";
inline constexpr char kOpenSessionMethod[] = "/gpuwire.v1.SessionService/OpenSession";
inline constexpr char kCloseSessionMethod[] = "/gpuwire.v1.SessionService/CloseSession";
inline constexpr char kGetServerInfoMethod[] = "/gpuwire.v1.SessionService/GetServerInfo";

// What a call costs in the call window, beside its request.
inline constexpr uint64_t kCallOverhead = 64;
// How many chunks of a running copy may be on their way.
inline constexpr uint64_t kChunkWindow = 16;

inline constexpr uint64_t kMiB = uint64_t{1} << 20;
inline constexpr uint64_t kMaxInlineCopy = 4 * kMiB;
inline constexpr uint64_t kMaxRequestBytes = kMaxInlineCopy + 1024;
inline constexpr uint64_t kCallWindowBytes = 2 * kMiB;
inline constexpr uint64_t kInlineBytes = kMiB / 4;
inline constexpr uint64_t kChunkBytes = kMiB;
inline constexpr uint64_t kChunkStep = kMiB / 8;
inline constexpr uint64_t kEagerBytes = 32 * kMiB;
// The largest gRPC message: a full call window and one more call.
inline constexpr uint64_t kMaxMessageBytes = kCallWindowBytes + kMaxRequestBytes + kMiB;

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_PROTOCOL_H_
