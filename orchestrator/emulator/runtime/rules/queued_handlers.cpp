#include "rules/queued_handlers.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <vector>

#include "report/findings.h"

namespace ascemu {
namespace {

constexpr size_t kMostWatchedFrames = 32;
const uintptr_t kPageBytes = sysconf(_SC_PAGESIZE);

uintptr_t PageOf(uintptr_t address) { return address / kPageBytes * kPageBytes; }

// A function that is waiting for its callee. The callee's variables lie below `stack_pointer`.
struct Caller {
  uintptr_t stack_pointer;
  uintptr_t return_address;

  bool operator==(const Caller& other) const {
    return stack_pointer == other.stack_pointer && return_address == other.return_address;
  }
};

// Innermost first.
std::vector<Caller> HostCallers() {
  std::vector<Caller> callers;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* list) {
        static_cast<std::vector<Caller>*>(list)->push_back({_Unwind_GetCFA(context), _Unwind_GetIP(context)});
        return _URC_NO_REASON;
      },
      &callers);
  return callers;
}

// A byte of a local variable that a queued handler has used.
struct Use {
  std::string handler;
  Site site;
  const volatile char* address;
  char value;
  // The variable lives as long as this caller waits.
  Caller caller;
};

thread_local std::vector<Use> uses;

// Like the real queue, one handler at a time.
std::mutex watch_mutex;
struct {
  uintptr_t begin, end;
  pthread_t thread;
  struct sigaction previous_action;
  // A page is opened at its first fault, so each gives one address at most.
  uintptr_t touched[16];
  size_t touches;
} watch;
thread_local bool is_watching = false;

void Protect(uintptr_t begin, uintptr_t end, int access) {
  mprotect(reinterpret_cast<void*>(begin), end - begin, access);
}

void OnFault(int, siginfo_t* fault, void*) {
  const auto address = reinterpret_cast<uintptr_t>(fault->si_addr);
  if (address < watch.begin || address >= watch.end) {
    sigaction(SIGSEGV, &watch.previous_action, nullptr);  // A real crash, which now happens again.
    return;
  }
  Protect(PageOf(address), PageOf(address) + kPageBytes, PROT_READ | PROT_WRITE);
  if (pthread_equal(pthread_self(), watch.thread) && watch.touches < std::size(watch.touched))
    watch.touched[watch.touches++] = address;
}

void StartWatching() {
  struct sigaction action{};
  action.sa_sigaction = OnFault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, &watch.previous_action);
  is_watching = true;
  Protect(watch.begin, watch.end, PROT_NONE);
}

void StopWatching() {
  Protect(watch.begin, watch.end, PROT_READ | PROT_WRITE);
  is_watching = false;
  sigaction(SIGSEGV, &watch.previous_action, nullptr);
}

// Copies the handler, as the real queue does, so that it lies outside the watched pages.
[[gnu::noinline]] int RunBelowWatchedPages(const std::function<int()>& original) {
  const std::function<int()> handler = original;
  std::exception_ptr error;
  int status = 0;
  StartWatching();
  try {
    status = handler();
  } catch (...) {
    error = std::current_exception();
  }
  StopWatching();
  if (error) std::rethrow_exception(error);
  return status;
}

// Reports and forgets the uses that would have gone wrong if their handler ran now.
void CheckUses(const std::vector<Caller>& callers) {
  const auto is_faulty = [&](const Use& use) {
    const bool is_gone = std::find(callers.begin(), callers.end(), use.caller) == callers.end();
    if (!is_gone && *use.address == use.value) return false;
    Report(Severity::kError,
           {"dangling_capture", use.site,
            Format("The queued handler of %s uses a local variable of the code that queued it, and %s before "
                   "the queue is drained.",
                   use.handler.c_str(), is_gone ? "that function returns" : "the variable changes"),
            "torch_npu's task queue runs a handler later, on another thread. Capture by value, with [=], and "
            "capture no pointer to a local variable."});
    return true;
  };
  uses.erase(std::remove_if(uses.begin(), uses.end(), is_faulty), uses.end());
}

}  // namespace

int RunWatchedHandler(const char* name, const std::function<int()>& handler, Site site) {
  const std::vector<Caller> callers = HostCallers();
  CheckUses(callers);
  if (callers.empty()) return handler();

  const std::lock_guard lock(watch_mutex);
  const uintptr_t top = callers[std::min(callers.size(), kMostWatchedFrames) - 1].stack_pointer;
  // Any other thread has its thread-local storage right above its stack.
  const bool is_main_thread = syscall(SYS_gettid) == getpid();
  watch.begin = PageOf(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
  watch.end = std::max(watch.begin, PageOf(top) + (is_main_thread ? kPageBytes : 0));
  watch.thread = pthread_self();
  watch.touches = 0;
  *static_cast<volatile char*>(alloca(kPageBytes)) = 0;
  const int status = RunBelowWatchedPages(handler);

  for (size_t index = 0; index < watch.touches; ++index) {
    const uintptr_t address = watch.touched[index];
    const auto caller = std::find_if(callers.begin(), callers.end(),
                                     [&](const Caller& each) { return each.stack_pointer > address; });
    const auto* byte = reinterpret_cast<const volatile char*>(address);
    if (caller != callers.end()) uses.push_back({name, site, byte, *byte, *caller});
  }
  return status;
}

void CheckQueuedHandlers() {
  if (!uses.empty()) CheckUses(HostCallers());
}

void NoteHandlersDone() {
  CheckQueuedHandlers();
  uses.clear();
}

PausedStackWatch::PausedStackWatch() : was_watching_(is_watching) {
  if (was_watching_) StopWatching();
}

PausedStackWatch::~PausedStackWatch() {
  if (was_watching_) StartWatching();
}

}  // namespace ascemu
