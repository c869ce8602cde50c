// REGIST_MATMUL_OBJ, and the loop in which a cube core serves its vector cores.

#include "library/matmul/service.h"

#include <utility>

#include "machine/device_memory.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "operations/core_kinds.h"
#include "operations/sync/core_signals.h"
#include "report/findings.h"

namespace ascemu::matmul {
namespace {

using Stage = MatmulObjects::Stage;

constexpr int kStartFlag = 15;

MatmulObjects& ObjectsOf(Core& core) { return StateOf(core.matmul_objects); }

void Post(const Call& call, Object* object, const Terms& terms, Work work) {
  Core& core = CoreFor(call);
  const bool is_joint = object != nullptr && object->kind->a.is_shared && object->kind->b.is_shared;
  // The message leaves UB on MTE3, behind whatever the client has stored.
  Request request{WithCallers(call, core),
                  core.callers,
                  object,
                  std::move(work),
                  terms.holds_server,
                  is_joint,
                  SignalOtherCores(call, PIPE_MTE3),
                  {}};
  if (terms.writes_ub) request.ub_is_free = SignalOtherCores(call, PIPE_V);
  ObjectsOf(core).requests.push_back(std::move(request));
  ObjectsOf(core).holds_server = terms.holds_server;
}

class Server {
 public:
  Server(const Call& call, Core& cube) : call_(call), cube_(cube) {
    for (Core* vector : cube.group.vectors) {
      if (vector != nullptr) clients_.push_back(vector);
    }
  }

  void Run() {
    ObjectsOf(cube_).started = SignalOtherCores(call_, PIPE_S);
    while (!clients_.empty()) {
      WaitFor(call_, [&] { return Next() != nullptr; }, [&] { return WhatIsMissing(); });
      Serve(*Next());
    }
  }

 private:
  static const Request* Front(const Core* client) {
    const MatmulObjects* objects = client->matmul_objects.get();
    return objects != nullptr && !objects->requests.empty() ? &objects->requests.front() : nullptr;
  }

  bool IsReady(const Core* client) const {
    const auto has_joined = [](const Core* each) { return Front(each) != nullptr && Front(each)->is_joint; };
    return Front(client) != nullptr &&
           (!Front(client)->is_joint || std::all_of(clients_.begin(), clients_.end(), has_joined));
  }

  Core* Next() const {
    if (holder_ != nullptr) return IsReady(holder_) ? holder_ : nullptr;
    const auto next =
        std::find_if(clients_.begin(), clients_.end(), [&](Core* each) { return IsReady(each); });
    return next != clients_.end() ? *next : nullptr;
  }

  std::string WhatIsMissing() const {
    if (holder_ != nullptr) {
      return "the cube core serves only the vector core that called Iterate, until that one calls End";
    }
    for (const Core* client : clients_) {
      if (client->matmul_objects == nullptr || client->matmul_objects->stage == Stage::kUnregistered) {
        return "the cube core serves until each of its vector cores has passed REGIST_MATMUL_OBJ and left "
               "its "
               "scope, and one has not got there";
      }
    }
    return "the cube core serves until each of its vector cores has left the scope of REGIST_MATMUL_OBJ";
  }

  void Serve(Core& client) {
    std::vector<Request> requests;
    for (Core* each : cube_.group.vectors) {
      const bool is_joint = requests.empty() ? Front(&client)->is_joint : requests.front().is_joint;
      if (each == nullptr || Front(each) == nullptr || (each != &client && !is_joint)) continue;
      requests.push_back(std::move(each->matmul_objects->requests.front()));
      each->matmul_objects->requests.pop_front();
    }
    const Request& request = requests.front();
    // Findings are to name the client's line and callers.
    Callers* const own = std::exchange(cube_.callers, request.callers);
    for (const Request& each : requests) {
      AwaitOtherCore(request.call, PIPE_S, each.posted);
      if (each.ub_is_free) AwaitOtherCore(request.call, PIPE_FIX, *each.ub_is_free);
    }
    if (request.work) {
      request.work(ObjectsOf(cube_).engine, [&] {
        const CoreSignal done = SignalOtherCores(request.call, PIPE_FIX);
        for (const Request& each : requests) each.object->replies.push_back(done);
      });
    }
    cube_.callers = own;
    holder_ = request.holds_server && !request.is_joint ? &client : nullptr;
    // The clients take turns.
    clients_.erase(std::find(clients_.begin(), clients_.end(), &client));
    if (request.work) clients_.push_back(&client);
  }

  const Call& call_;
  Core& cube_;
  std::vector<Core*> clients_;
  Core* holder_ = nullptr;
};

void CheckKernelType(const Call& call, const Core& core, bool is_client) {
  if (core.group.cube == nullptr) {
    Misuse(call, "this kernel has no cube cores.",
           "Make it __mix__(1, 2), or __cube__ with ASCENDC_CUBE_ONLY.");
  }
  if (is_client && core.group.vectors[0] == nullptr) {
    Misuse(call, "the cube core would wait for ever for messages, since this kernel has no vector cores.",
           "Define ASCENDC_CUBE_ONLY before including lib/matmul_intf.h, or make the kernel __mix__(1, 2).");
  }
}

void CheckWorkspace(const Call& call, const uint8_t* workspace) {
  const Allocation* allocation = AllocationNear(workspace);
  if (allocation == nullptr) {
    Misuse(
        call, Format("the system workspace is %s.", workspace == nullptr ? "null" : "not device memory"),
        "The cores' messages go through it. Allocate GetLibApiWorkSpaceSize() bytes, and mark the kernel's "
        "parameter __kfc_workspace__, or build with HAVE_WORKSPACE.");
  }
  const int64_t bytes = allocation->data + allocation->bytes - workspace;
  if (bytes >= kSystemWorkspaceBytes) return;
  Misuse(call,
         Format("the system workspace has %ld bytes, and the API needs %ld.", bytes, kSystemWorkspaceBytes),
         "Allocate GetLibApiWorkSpaceSize() bytes, and add what the kernel needs for itself.");
}

void WarnOfFlag(const Call& call, const Core& core, int id, const std::string& use) {
  const auto is_flag = [&](const auto& round) {
    return std::get<0>(round.first) >= kFlagOfMode && std::get<1>(round.first) == static_cast<uint64_t>(id);
  };
  if (std::none_of(core.rounds.begin(), core.rounds.end(), is_flag)) return;
  Report(
      Severity::kWarning,
      {"matmul_flag_clash", call.site,
       Format("The kernel sets cross-core flag id %d, which %s takes %s.", id, call.api, use.c_str()),
       "A wait may then end on the other's signal. Ids 8 to 10 are free, however many objects there are."});
}

}  // namespace

Object& ObjectFor(const Call& call, MatmulHandle& handle) {
  std::deque<Object>& objects = ObjectsOf(CoreFor(call)).objects;
  const auto count = static_cast<int32_t>(objects.size());
  if (handle.number < 0 || handle.number >= count || objects[handle.number].kind != handle.kind) {
    handle.number = count;
    objects.emplace_back().kind = handle.kind;
  }
  return objects[handle.number];
}

void Misuse(const Call& call, const std::string& problem, const std::string& hint) {
  Fault({"matmul_misuse", call.site, Format("%s: %s", call.api, problem.c_str()), hint});
}

void WarnOfUse(const Call& call, const std::string& problem, const std::string& hint) {
  Report(Severity::kWarning,
         {"matmul_doubtful_use", call.site, Format("%s: %s", call.api, problem.c_str()), hint});
}

void CheckServed(const Call& call, const Object& object, MatmulKind::Option option, const char* field) {
  if (!object.is_client() || object.kind->has(option)) return;
  WarnOfUse(call, Format("the MatmulConfig's %s leaves this call out of the cube core's code.", field),
            "The emulator performs it, but the chip may ignore it or hang. Leave that field at its default.");
}

bool IsActive(const Call& call, const Object& object) {
  Core& core = CoreFor(call);
  if (object.kind->has(MatmulKind::kClient) && object.registration < 0) {
    Misuse(call, "this object has not been registered.",
           "Name it in REGIST_MATMUL_OBJ first. For a cube core to make the calls itself, define "
           "ASCENDC_CUBE_ONLY before including lib/matmul_intf.h.");
  }
  if (object.is_client() && core.kind == CoreKind::kCube) return false;
  if (object.is_client() && ObjectsOf(core).stage == Stage::kDismissed) {
    Misuse(call,
           Format("the cube core has stopped serving, since the scope of REGIST_MATMUL_OBJ at %s has ended.",
                  Describe(ObjectsOf(core).registered_at).c_str()),
           "Put the macro into the kernel's own body, or into a function that lasts as long as the work.");
  }
  if (!object.tiling)
    Misuse(call, "this object has no tiling.", "Pass one to REGIST_MATMUL_OBJ or to Init first.");
  return true;
}

void Submit(const Call& call, Object& object, const Terms& terms, Work work) {
  if (object.is_client()) {
    object.expected_replies += terms.replies;
    object.is_outstanding = true;
    Post(call, &object, terms, std::move(work));
  } else if (RunsOn(CoreKind::kCube, call)) {
    work(ObjectsOf(CoreFor(call)).engine, [] {});
  }
}

void AwaitReply(const Call& call, Object& object, pipe_t pipe) {
  if (!object.is_client()) return;
  if (object.expected_replies == 0) {
    Misuse(call, "no call has asked the cube core to say when it is done, so this would wait for ever.",
           "Pass waitIterateAll = true to IterateAll<false>, or waitIterateBatch = true to IterateBatch.");
  }
  WaitFor(
      call, [&] { return !object.replies.empty(); },
      [] { return "its cube core does not get to this request"; });
  AwaitOtherCore(call, pipe, object.replies.front());
  object.replies.pop_front();
  --object.expected_replies;
}

void AwaitServer(const Call& call, Object& object) {
  if (!object.is_outstanding) return;
  const auto done = std::make_shared<std::optional<CoreSignal>>();
  Terms terms;
  terms.holds_server = ObjectsOf(CoreFor(call)).holds_server;
  // It follows the reading of the inputs, and says nothing of the results.
  Post(call, nullptr, terms, [=](Engine&, const Reply&) { *done = SignalOtherCores(call, PIPE_MTE2); });
  WaitFor(
      call, [&] { return done->has_value(); }, [] { return "its cube core does not get to this request"; });
  AwaitOtherCore(call, PIPE_MTE3, **done);
  object.is_outstanding = false;
}

}  // namespace ascemu::matmul

namespace ascemu {

using namespace matmul;

void EnrolMatmul(const Call& call, MatmulHandle& handle) {
  Object& object = ObjectFor(call, handle);
  Core& core = CoreFor(call);
  MatmulObjects& objects = ObjectsOf(core);
  if (!object.kind->has(MatmulKind::kClient)) return;
  if (objects.stage == Stage::kDismissed) objects.registered.clear();
  if (objects.registered.size() == kMostObjects) {
    Misuse(call, Format("a kernel may register %d objects.", kMostObjects),
           "Use one object for several products of the same types, with SetOrgShape and SetSingleShape.");
  }
  // Whatever was set before is lost.
  const MatmulKind* kind = object.kind;
  object = Object();
  object.kind = kind;
  object.registration = static_cast<int>(objects.registered.size());
  object.sub_block = core.sub_index;
  objects.registered.push_back(&object);
  objects.stage = Stage::kUnregistered;
}

bool StartMatmuls(const Call& call, uint8_t* workspace) {
  Core& core = Event(call).core;
  MatmulObjects& objects = ObjectsOf(core);
  const bool is_client = !objects.registered.empty();
  CheckKernelType(call, core, is_client);
  // MatmulImpl objects need no service.
  if (!is_client) return core.kind == CoreKind::kCube;
  objects.registered_at = call.site;
  if (!objects.registered.front()->is_client()) return true;
  if (!objects.registered.front()->kind->has(MatmulKind::kReachesUb)) CheckWorkspace(call, workspace);
  objects.stage = Stage::kRegistered;
  if (core.kind == CoreKind::kCube) {
    Server(call, core).Run();
    return false;
  }
  WarnOfFlag(call, core, kStartFlag, "when it starts");
  const std::optional<CoreSignal>& started = ObjectsOf(*core.group.cube).started;
  WaitFor(call, [&] { return started.has_value(); }, [] { return "its cube core does not get there"; });
  AwaitOtherCore(call, PIPE_S, *started);
  return true;
}

bool StartMatmulsOnCube(const Call& call) {
  const Core& core = Event(call).core;
  CheckKernelType(call, core, false);
  return core.kind == CoreKind::kCube;
}

void StopMatmuls(const Call& call) {
  Core& core = CoreFor(call);
  MatmulObjects& objects = ObjectsOf(core);
  if (std::exchange(objects.stage, Stage::kDismissed) != Stage::kRegistered || core.kind == CoreKind::kCube)
    return;
  const int ids = 2 * objects.registered.size();
  for (int id = 0; id < ids; ++id)
    WarnOfFlag(call, core, id, Format("for its replies, like all from 0 to %d", ids - 1));
  Post(call, nullptr, {}, nullptr);
}

}  // namespace ascemu
