// Raw pointers and references: handing them out, and finding what a load or a store through one reaches.

#include <dlfcn.h>

#include <cstring>
#include <unordered_map>

#include "ascendc/tensor.h"
#include "emulator/code_hooks.h"
#include "machine/scheduler.h"
#include "operations/buffers/arrays.h"
#include "operations/scalar/access.h"
#include "report/findings.h"
#include "rules/bounds.h"

namespace ascemu {
namespace {

enum Qualifier { kUnqualified, kGmPointer, kUbPointer, kSsbufPointer = 9 };

constexpr char kRawPointer[] = "raw pointer";
constexpr char kReference[] = "operator()";
constexpr uintptr_t kPageBytes = 4096;

struct Dereference {
  const void* address;
  uint32_t bytes;
  int qualifier;
  bool is_integer;
  Site site;

  // Only integers can be flags. The rules need to know no more of the type.
  DType type() const {
    if (!is_integer) return DType::kOther;
    return bytes == 1   ? DType::kInt8
           : bytes == 2 ? DType::kInt16
           : bytes == 4 ? DType::kInt32
                        : DType::kInt64;
  }
};

Local WholeUb(int64_t address) { return WholeSpace(Space::kUb, address); }

// Whether a constant or a global variable of the program lies there.
bool IsInProgram(const void* address) {
  static std::unordered_map<uintptr_t, bool> by_page;
  const auto [page, is_new] = by_page.try_emplace(reinterpret_cast<uintptr_t>(address) / kPageBytes);
  Dl_info module;
  if (is_new) page->second = dladdr(address, &module) != 0;
  return page->second;
}

// GetPhyAddr gives an offset into UB, as on the chip, so such a pointer is a small number.
bool IsUbOffset(const Core& core, const Dereference& use) {
  const auto number = reinterpret_cast<intptr_t>(use.address);
  if (number != static_cast<int32_t>(number)) return false;
  if (use.qualifier == kUbPointer) return true;
  return use.qualifier == kUnqualified && core.pointers.has_buffers() && !IsInProgram(use.address) &&
         AllocationNear(use.address) == nullptr;
}

Local ViewAtOffset(const Core& core, const Dereference& use) {
  const auto offset = reinterpret_cast<intptr_t>(use.address);
  Local view = WholeUb(offset);
  // A kernel that takes no pointer from a tensor lays out UB by itself.
  if (!core.pointers.has_buffers()) return view;
  const auto [buffer, may_be_overrun] =
      core.pointers.OwnerOf(offset, offset + use.bytes, use.qualifier == kUbPointer);
  view.buffer_begin = buffer.begin;
  view.buffer_end = buffer.end;
  if (may_be_overrun) {
    NoteUnchecked(
        "whether a raw pointer that was moved outside this function has run from one buffer into the next",
        use.site);
  }
  return view;
}

void NoteUntracked(const Dereference& use, bool writes) {
  if (use.qualifier == kUbPointer)
    return NoteUnchecked("accesses to __ubuf__ variables that have an initial value", use.site);
  if (IsInProgram(use.address)) {
    if (writes) NoteUnchecked("stores to global variables", use.site);
  } else if (reinterpret_cast<uintptr_t>(use.address) >= kPageBytes) {
    NoteUnchecked("accesses to the host's memory, which the chip cannot reach", use.site);
  }
}

// Calls `reach(access, view)` if the address lies in UB or GM, and says whether it did.
template <typename Reach>
bool Resolve(const Dereference& use, bool writes, Reach reach) {
  const Core* core = RunningCore();
  if (core == nullptr || use.bytes == 0) return false;
  if (use.qualifier == kSsbufPointer) {
    StopWithoutVerdict(use.site, "The emulator lacks the SSBuffer, which this __ssbuf__ pointer reaches.");
  }
  if (use.qualifier == kUnqualified && core->stack.Holds(use.address)) return false;
  const auto access = [&](bool is_reference) {
    return ScalarAccess{{is_reference ? kReference : kRawPointer, use.site}, std::nullopt, is_reference};
  };
  // Only `()` gives UB's address on the host, and it has checked the bounds.
  const bool is_in_ub = core->memory.IsNear(Space::kUb, use.address);
  if (is_in_ub || IsUbOffset(*core, use)) {
    const uint8_t* ub = core->memory.Of(Space::kUb).data();
    Local view = is_in_ub ? WholeUb(static_cast<const uint8_t*>(use.address) - ub) : ViewAtOffset(*core, use);
    view.type = use.type();
    view.element_bytes = use.bytes;
    reach(access(is_in_ub), view);
    return true;
  }
  if (AllocationNear(use.address) != nullptr || (use.qualifier == kGmPointer && !IsInProgram(use.address))) {
    auto* address = static_cast<uint8_t*>(const_cast<void*>(use.address));
    reach(access(core->pointers.IsReference(address)), Global{address, use.type(), use.bytes});
    return true;
  }
  NoteUntracked(use, writes);
  return false;
}

void Put(const ScalarAccess& access, const Local& view, const void* value) {
  std::memmove(StoreScalar(access, view), value, view.element_bytes);
}

void Put(const ScalarAccess& access, const Global& view, const void* value) {
  StoreScalar(access, view, value);
}

}  // namespace

uint64_t LocalRawPointer(const Call& call, const Local& tensor) {
  if (tensor.space == Space::kUb) {
    CoreFor(call).pointers.NoteBuffer({tensor.buffer_begin, tensor.buffer_end});
  }
  return tensor.address;
}

Local ViewAtRawPointer(const Call& call, uint64_t pointer) {
  const Core& core = CoreFor(call);
  const bool is_reference = core.memory.IsNear(Space::kUb, reinterpret_cast<const void*>(pointer));
  return WithinArray(&core, WholeUb(pointer - (is_reference ? core.memory.Of(Space::kUb).begin : 0)));
}

void* ReferToElement(const Call& call, const Local& tensor, int64_t index) {
  const int64_t size = tensor.element_bytes;
  return LocateLocal(call, CoreFor(call), tensor, "reaches", "the tensor", index * size, size).data();
}

void* ReferToElement(const Call& call, const Global& tensor, int64_t index) {
  const int64_t size = tensor.element_bytes;
  uint8_t* element = LocateInGm(call, tensor, "reaches", index * size, size).range.data();
  CoreFor(call).pointers.NoteReference(element);
  return element;
}

}  // namespace ascemu

const void* ascemu_load(const void* address, uint64_t bytes, int qualifier, bool is_integer, const char* file,
                        int line) {
  using namespace ascemu;
  const void* seen = address;
  Resolve({address, static_cast<uint32_t>(bytes), qualifier, is_integer, Site::Here(file, line)}, false,
          [&](const ScalarAccess& access, const auto& view) { seen = LoadScalar(access, view); });
  return seen;
}

void ascemu_store(void* address, const void* value, uint64_t bytes, int qualifier, bool is_integer,
                  const char* file, int line) {
  using namespace ascemu;
  if (!Resolve({address, static_cast<uint32_t>(bytes), qualifier, is_integer, Site::Here(file, line)}, true,
               [&](const ScalarAccess& access, const auto& view) { Put(access, view, value); })) {
    std::memmove(address, value, bytes);
  }
}
