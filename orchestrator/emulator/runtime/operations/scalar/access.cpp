#include "operations/scalar/access.h"

#include "ascendc/cross_core.h"
#include "ascendc/tensor.h"
#include "machine/scheduler.h"
#include "operations/instruction.h"
#include "operations/registers/function.h"
#include "report/findings.h"

namespace ascemu {
namespace {

class ScalarInstruction : public Instruction {
 public:
  ScalarInstruction(const ScalarAccess& access, int64_t element_bytes)
      : Instruction(access.call, PIPE_S),
        offset(access.index.value_or(0) * element_bytes),
        index_(access.index) {
    if (!access.is_seen_by_compiler) HideFromCompiler();
    if (access.bypasses_cache) BypassCache();
  }

  // From here on the value lives in the kernel's own variables, where it cannot be followed.
  const void* WarnIfUndefined(const void* value) const {
    const Origin* origin = UndefinedRead();
    if (origin == nullptr) return value;
    const std::string what = index_ ? Format("element %ld, which", *index_) : "a value that";
    const std::string cause = *origin == Origin{call}
                                  ? "was never written"
                                  : Format("comes from undefined data (%s at %s)", origin->call.api,
                                           Describe(origin->call.site).c_str());
    Report(
        Severity::kWarning,
        {"uninitialised_read", call.site, Format("%s reads %s %s.", call.api, what.c_str(), cause.c_str()),
         "On the chip it holds whatever an earlier kernel left. Write it first, or do not use the value."});
    return value;
  }

  const int64_t offset;

 private:
  std::optional<int64_t> index_;
};

// The vendor's code reads 0 from UB on a cube core, and drops a write.
bool IsWithinReach(const Call& call, const Local& tensor) {
  if (tensor.space == Space::kUb || !tensor.has_buffer()) return CoreFor(call).kind == CoreKind::kVector;
  Fault({"parameter_invalid", call.site,
         Format("%s reaches into %s, which the scalar unit cannot do.", call.api, NameOf(tensor.space)),
         "Scalars reach only UB and GM. Copy the data to one of those first."});
}

int64_t AddressOf(const ScalarAccess& access, const Local& tensor) {
  return tensor.address + access.index.value_or(0) * tensor.element_bytes;
}

void* Nowhere(const Local& tensor) {
  static std::vector<uint8_t> bytes;
  bytes.assign(tensor.element_bytes, 0);
  return bytes.data();
}

}  // namespace

const void* LoadScalar(const ScalarAccess& access, const Local& tensor) {
  if (!IsWithinReach(access.call, tensor)) return Nowhere(tensor);
  if (reg::IsInVectorFunction(CoreFor(access.call))) {
    return reg::LoadScalarInFunction(access.call, AddressOf(access, tensor), tensor.element_bytes);
  }
  ScalarInstruction load(access, tensor.element_bytes);
  return load.WarnIfUndefined(load.Read(tensor, "the tensor", load.offset, tensor.element_bytes));
}

void* StoreScalar(const ScalarAccess& access, const Local& tensor) {
  if (!IsWithinReach(access.call, tensor)) return Nowhere(tensor);
  if (reg::IsInVectorFunction(CoreFor(access.call))) {
    return reg::StoreScalarInFunction(access.call, AddressOf(access, tensor), tensor.element_bytes);
  }
  ScalarInstruction store(access, tensor.element_bytes);
  return store.Write(tensor, "the tensor", store.offset, tensor.element_bytes);
}

const void* LoadScalar(const ScalarAccess& access, const Global& tensor) {
  ScalarInstruction load(access, tensor.element_bytes);
  ++load.core.counters.scalar_gm_accesses;
  return load.WarnIfUndefined(load.Read(tensor, load.offset, tensor.element_bytes));
}

void StoreScalar(const ScalarAccess& access, const Global& tensor, const void* value) {
  ScalarInstruction store(access, tensor.element_bytes);
  ++store.core.counters.scalar_gm_accesses;
  store.Store(tensor, store.offset, static_cast<const uint8_t*>(value), tensor.element_bytes);
}

// The vendor lists the calls that its compiler orders. A GlobalTensor's SetValue is not among them.

const void* ReadElement(const Call& call, const Local& tensor, int64_t index) {
  return LoadScalar({call, index, true}, tensor);
}

void* WriteElement(const Call& call, const Local& tensor, int64_t index) {
  return StoreScalar({call, index, true}, tensor);
}

const void* ReadElement(const Call& call, const Global& tensor, int64_t index) {
  return LoadScalar({call, index, true}, tensor);
}

void WriteElement(const Call& call, const Global& tensor, int64_t index, const void* value) {
  StoreScalar({call, index, false}, tensor, value);
}

const void* ReadPastCache(const Call& call, const Global& element) {
  return LoadScalar({call, std::nullopt, false, true}, element);
}

void WritePastCache(const Call& call, const Global& element, const void* value) {
  StoreScalar({call, std::nullopt, false, true}, element, value);
}

}  // namespace ascemu
