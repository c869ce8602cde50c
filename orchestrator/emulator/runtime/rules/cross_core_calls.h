// What the chip's own synchronisation between cores demands of a kernel.
#pragma once

#include <cstdint>
#include <list>
#include <map>

#include "emulator/kernel_launch.h"
#include "rules/core_clocks.h"

namespace ascemu {

struct Launch;

inline constexpr int kCrossCoreFlagIds = 16;
inline constexpr size_t kLargestFlagCount = 15;

// The first part of a Rendezvous's key. A flag's is kFlagOfMode plus its mode.
enum Channel { kSyncAll, kSoftwareSyncAll, kMailbox, kFlagOfMode };

void CheckTypeForSyncAll(const Call& call, KernelType type, bool vector_cores_only);
void CheckTypeForFlags(const Call& call, KernelType type, int mode);

// The counters of one core. Those of mode 4 follow the others.
class CrossCoreFlags {
 public:
  struct Raised {
    CoreSignal signal;
    Call by;
    int mode;
    int id;
  };

  // Oldest first.
  std::list<Raised>& Counter(int counter) { return counters_[counter]; }
  // For a flag that the core itself is to wait for: from its own call until that wait.
  void NoteSet(const Call& call, int id);
  void NoteWait(int id);
  // One of the flags that have reached this core and that it has not waited for, or null.
  const Raised* Unclaimed() const;
  void CheckSyncAll(const Call& call, int id) const;
  // For when the block ends.
  void ReportLeftOver() const;

 private:
  struct Own {
    size_t ahead = 0;
    Site last_set = Site::Unknown();
  };

  std::map<int, std::list<Raised>> counters_;
  std::map<int, Own> own_;
};

// For when the launch ends: the flags that only one vector core of a block has set.
void ReportFlagsOfSomeCores(const Launch& launch);

}  // namespace ascemu
