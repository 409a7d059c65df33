// A backend is a set of shared libraries that export CUDA's own C functions. These are the optional
// functions that a library may export beside them.

#ifndef GPUWIRE_SERVER_BACKEND_EXTENSIONS_H_
#define GPUWIRE_SERVER_BACKEND_EXTENSIONS_H_

extern "C" {

// Why the calling thread's last call failed, or null. Reading clears it; the text stays valid until
// the thread's next call.
const char* gpuwireTakeFailureReason();

// Exported by a library given as --backend_overlay, whose functions replace the backend's of the
// same name. Called once, before any of them; `find` gives the backend's own function, or null.
void gpuwireStartOverlay(void* (*find)(const char* name));

// cuDNN 8's performance objects, one at a time.
int gpuwireCreatePerformance(struct cudnnAlgorithmPerformanceStruct** performance);
int gpuwireDestroyPerformance(struct cudnnAlgorithmPerformanceStruct* performance);

}  // extern "C"

#endif  // GPUWIRE_SERVER_BACKEND_EXTENSIONS_H_
