#ifndef GPUWIRE_CLIENT_CPP_REFUSE_NULL_H_
#define GPUWIRE_CLIENT_CPP_REFUSE_NULL_H_

#include <cstddef>

namespace gpuwire::client {

// Fails a call of wire::Functions()[function] whose struct cannot be taken apart. Gives the status.
int RefuseNull(size_t function, const char* parameter);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_REFUSE_NULL_H_
