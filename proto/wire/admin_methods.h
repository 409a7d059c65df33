// The methods of admin.proto.

#ifndef GPUWIRE_PROTO_WIRE_ADMIN_METHODS_H_
#define GPUWIRE_PROTO_WIRE_ADMIN_METHODS_H_

namespace gpuwire::wire {

inline constexpr char kListSessionsMethod[] = "/gpuwire.v1.AdminService/ListSessions";
inline constexpr char kEndSessionMethod[] = "/gpuwire.v1.AdminService/EndSession";

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_ADMIN_METHODS_H_
