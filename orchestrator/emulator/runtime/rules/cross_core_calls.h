// What the chip's own synchronisation between cores demands of a kernel.
#pragma once

#include <cstdint>

#include "emulator/builtins.h"

namespace ascemu {

inline constexpr int kCrossCoreFlagIds = 16;

void CheckTypeForSyncAll(const Call& call, KernelType type, bool vector_cores_only);
void CheckTypeForFlags(const Call& call, KernelType type);

// The flags that one core has set and not yet waited for.
class CrossCoreFlags {
 public:
  void Set(const Call& call, int id);
  void Wait(int id) { --counters_[id].ahead; }
  void CheckSyncAll(const Call& call) const;
  // For when the block ends.
  void ReportLeftOver() const;

 private:
  struct Counter {
    int32_t ahead = 0;
    Site last_set = Site::Unknown();
  };

  Counter counters_[kCrossCoreFlagIds];
};

}  // namespace ascemu
