// Groups of SIMT threads: a block, and any threads of one warp.
#pragma once

#include "simt_api/asc_simt.h"

namespace cooperative_groups {

// Some lanes of a warp, or with no lanes the whole block.
class thread_group {
 public:
  explicit thread_group(unsigned lanes = 0, unsigned rank = 0, unsigned count = 1)
      : lanes_(lanes), meta_rank_(rank), meta_size_(count) {}

  unsigned size() const { return lanes_ != 0 ? __popc(lanes_) : blockDim.volume(); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const {
    if (lanes_ != 0) return __popc(lanes_ & lanemask_lt());
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  void sync(ASCEMU_SITE) const { lanes_ != 0 ? void(asc_activemask(site)) : asc_syncthreads(site); }

  // The caller's part, when the group is cut into parts of `threads`, which is at most a warp.
  thread_group Part(unsigned threads) const {
    const unsigned rank = thread_rank() / threads;
    const unsigned first = lanes_ != 0 ? rank * threads : laneid() / threads * threads;
    unsigned part = 0;
    for (unsigned each = first; each < first + threads; ++each) {
      if (const int lane = lanes_ != 0 ? LaneOf(each) : each; lane >= 0) part |= 1u << lane;
    }
    return thread_group(part, rank, (size() + threads - 1) / threads);
  }

 protected:
  // -1 past the group's end.
  int LaneOf(unsigned rank) const {
    unsigned rest = lanes_;
    for (; rank > 0 && rest != 0; --rank) rest &= rest - 1;
    return __ffs(rest) - 1;
  }

  unsigned lanes_;
  unsigned meta_rank_;
  unsigned meta_size_;
};

class thread_block : public thread_group {
 public:
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

class coalesced_group : public thread_group {
 public:
  explicit coalesced_group(const thread_group& lanes) : thread_group(lanes) {}

  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }

  template <typename T>
  T shfl(T value, int rank, ASCEMU_SITE) const {
    return From(rank % size(), value, site);
  }
  template <typename T>
  T shfl_up(T value, unsigned distance, ASCEMU_SITE) const {
    return From(thread_rank() - distance, value, site);
  }
  template <typename T>
  T shfl_down(T value, unsigned distance, ASCEMU_SITE) const {
    return From(thread_rank() + distance, value, site);
  }
  template <typename T>
  T shfl_xor(T value, unsigned bits, ASCEMU_SITE) const {
    return From(thread_rank() ^ bits, value, site);
  }

  int any(int vote, ASCEMU_SITE) const { return ballot(vote, site) != 0; }
  int all(int vote, ASCEMU_SITE) const { return !any(!vote, site); }
  // A bit for each rank.
  unsigned ballot(int vote, ASCEMU_SITE) const {
    const unsigned votes = asc_ballot(vote, site);
    unsigned packed = 0;
    for (unsigned rank = 0; rank < size(); ++rank) packed |= (votes >> LaneOf(rank) & 1) << rank;
    return packed;
  }

  friend coalesced_group binary_partition(const coalesced_group& group, bool side) {
    const unsigned votes = asc_ballot(side);
    return coalesced_group(thread_group(group.lanes_ & (side ? votes : ~votes), side, 2));
  }

 private:
  template <typename T>
  T From(unsigned rank, T value, ascemu::Site site) const {
    return asc_shfl(value, rank < size() ? LaneOf(rank) : laneid(), warpSize, site);
  }
};

coalesced_group binary_partition(const coalesced_group& group, bool side);

template <unsigned kSize, typename Parent = void>
class thread_block_tile : public coalesced_group {
 public:
  static_assert(kSize <= warpSize, "the emulator lacks tiles of several warps");
  static_assert(kSize > 0 && (kSize & (kSize - 1)) == 0, "a tile's size is a power of two");

  thread_block_tile(const coalesced_group& lanes) : coalesced_group(lanes) {}
  static constexpr unsigned size() { return kSize; }
  static constexpr unsigned num_threads() { return kSize; }
};

template <unsigned kMostThreads = 1024>
struct alignas(8) block_tile_memory {
  unsigned char storage[40 + kMostThreads / 4];
};

// Only tiles of several warps need the memory.
template <typename... Memory>
thread_block this_thread_block(Memory&...) {
  return thread_block();
}

inline coalesced_group coalesced_threads(ASCEMU_SITE) {
  return coalesced_group(thread_group(asc_activemask(site)));
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned threads) {
  return coalesced_group(parent.Part(threads));
}

template <unsigned kSize, typename Parent>
thread_block_tile<kSize, Parent> tiled_partition(const Parent& parent) {
  return tiled_partition(parent, kSize);
}

}  // namespace cooperative_groups
