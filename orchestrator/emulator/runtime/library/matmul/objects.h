// What one core knows of its Matmul objects.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "library/matmul/engine.h"
#include "machine/core.h"

namespace ascemu::matmul {

inline constexpr int kMostObjects = 4;

struct Input {
  AnyTensor tensor;
  bool transposes = false;
  std::optional<Scalar> constant = {};
  // For one in UB: whether the cube core has yet to be given it.
  bool awaits_staging = false;
  AnyTensor staged = {};
};

// What the setters have said.
struct Settings {
  int64_t whole_m, whole_n, whole_ka, whole_kb, whole_kc;
  int64_t m, n, k;
  std::array<std::optional<Input>, static_cast<int>(MatmulInput::kIndices) + 1> inputs = {};
  int64_t a_batches = 0, b_batches = 0;
  Global workspace = {};

  std::optional<Input>& operator[](MatmulInput input) { return inputs[static_cast<int>(input)]; }
  const std::optional<Input>& operator[](MatmulInput input) const { return inputs[static_cast<int>(input)]; }
};

// How far the product has got.
struct Progress {
  std::shared_ptr<const Product> product = {};
  int64_t iterations = 0;
  // The tile in L0C that GetTensorC has yet to take.
  std::optional<BaseTile> tile = {};
  // After an asynchronous call: how many results it makes, and how many the kernel has taken.
  bool is_asynchronous = false;
  int64_t results = 0;
  int64_t taken = 0;
};

struct Object {
  bool is_client() const { return kind->has(MatmulKind::kClient) && !kind->has(MatmulKind::kDualMaster); }

  const MatmulKind* kind;
  // Its place in REGIST_MATMUL_OBJ, or -1.
  int registration = -1;
  std::optional<TCubeTiling> tiling = {};
  Plan plan = {};
  Settings settings = {};
  CallbackWords words = {};
  uint8_t sub_block = 0;
  // The last SetTensorA or SetTensorB, if no product has started since.
  std::optional<Call> restarted_by = {};
  Progress progress = {};
  // A client's: the replies that it has asked for and not yet awaited, and those of them that have come.
  int64_t expected_replies = 0;
  std::deque<CoreSignal> replies = {};
  // Whether the cube core may still be at work on its requests.
  bool is_outstanding = false;
};

// Tells the clients that asked for the work that its results so far are out.
using Reply = std::function<void()>;
using Work = std::function<void(Engine&, const Reply&)>;

struct Request {
  Call call;
  Callers* callers;
  Object* object;
  // Null for the last, which dismisses the cube core.
  Work work;
  // Whether the cube core is to serve no other client next.
  bool holds_server;
  // Whether both vector cores make it, and it is done once.
  bool is_joint;
  CoreSignal posted;
  // For results that go straight to UB.
  std::optional<CoreSignal> ub_is_free;
};

}  // namespace ascemu::matmul

namespace ascemu {

struct MatmulObjects {
  enum class Stage { kUnregistered, kRegistered, kDismissed };

  std::deque<matmul::Object> objects;
  std::vector<matmul::Object*> registered;
  Stage stage = Stage::kUnregistered;
  Site registered_at = Site::Unknown();

  // A cube core's.
  matmul::Engine engine;
  // The part of L1 that its objects share.
  int64_t l1_begin = 0, l1_end = 0;
  std::optional<CoreSignal> started;

  // A vector core's.
  std::deque<matmul::Request> requests;
  bool holds_server = false;
};

namespace matmul {

Object& ObjectFor(const Call& call, MatmulHandle& handle);

[[noreturn]] void Misuse(const Call& call, const std::string& problem, const std::string& hint);
// For what the vendor's reference forbids, and its library may let pass.
void WarnOfUse(const Call& call, const std::string& problem, const std::string& hint);
// `field` is the one of MatmulConfig that decides on `option`.
void CheckServed(const Call& call, const Object& object, MatmulKind::Option option, const char* field);

}  // namespace matmul
}  // namespace ascemu
