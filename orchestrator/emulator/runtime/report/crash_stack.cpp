#include "report/crash_stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>

#include <link.h>
#include <cstdio>
#include <cstdlib>

#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu {
namespace {

constexpr int kWatched[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTERM};
constexpr int kMostFrames = 24;
constexpr size_t kLongestPath = 1024;
constexpr size_t kLongestCallers = 16 * 1024;

struct sigaction previous_actions[NSIG];
pthread_t kernel_thread;
// A kernel that overflows its stack leaves none for the handler.
alignas(16) char handler_stack[256 * 1024];

void RestoreActions() {
  for (const int signal : kWatched) sigaction(signal, &previous_actions[signal], nullptr);
}

// Writes `["module", offset]`, which addr2line turns into a line.
size_t WriteFrame(const char* address, char* out) {
  Dl_info info;
  link_map* module = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) return 0;
  char path[kLongestPath];
  WriteJsonString(info.dli_fname, path, sizeof(path));
  return std::sprintf(out, "[%s,%lu],", path, reinterpret_cast<uintptr_t>(address) - module->l_addr);
}

const char* InterruptedAddress(const void* context) {
  [[maybe_unused]] const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  return reinterpret_cast<const char*>(registers.gregs[REG_RIP]);
#elif defined(__aarch64__)
  return reinterpret_cast<const char*>(registers.pc);
#else
  return nullptr;
#endif
}

void LogStack(const char* log, int signal, const Core& core, const char* interrupted) {
  static char line[(kMostFrames + 2) * (kLongestPath + 32) + kLongestCallers];
  char kernel[kLongestPath];
  WriteJsonString(core.launch.kernel.name, kernel, sizeof(kernel));
  size_t length =
      std::sprintf(line, R"({"signal":%d,"kernel":%s,"core":%ld,"frames":[)", signal, kernel, core.index);
  void* frames[kMostFrames];
  const int depth = backtrace(frames, kMostFrames);
  for (int i = 0; i < depth; ++i) {
    const auto* address = static_cast<const char*>(frames[i]);
    // A return address already belongs to the statement after the call.
    length += WriteFrame(address == interrupted ? address : address - 1, line + length);
  }
  if (line[length - 1] == ',') --length;
  const std::string& callers = core.callers->json();
  length += std::sprintf(line + length,
                         R"(],"callers":[%s]})"
                         "\n",
                         callers.size() < kLongestCallers ? callers.c_str() : "");
  AppendToFile(log, line, length);
}

void OnSignal(int signal, siginfo_t*, void* context) {
  if (signal == SIGTERM && !pthread_equal(pthread_self(), kernel_thread)) {
    pthread_kill(kernel_thread, signal);
    return;
  }
  RestoreActions();
  const char* log = std::getenv(kDeviceLogVariable);
  if (const Core* core = RunningCore(); core != nullptr && log != nullptr) {
    LogStack(log, signal, *core, InterruptedAddress(context));
  }
  raise(signal);
}

}  // namespace

SignalWatch::SignalWatch() {
  // The first backtrace loads a library, which a handler must not do.
  [[maybe_unused]] static const int loaded = [] {
    void* frame = nullptr;
    return backtrace(&frame, 1);
  }();
  kernel_thread = pthread_self();
  const stack_t stack{handler_stack, 0, sizeof(handler_stack)};
  sigaltstack(&stack, &previous_stack_);
  struct sigaction action{};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : kWatched) sigaction(signal, &action, &previous_actions[signal]);
}

SignalWatch::~SignalWatch() {
  RestoreActions();
  sigaltstack(&previous_stack_, nullptr);
}

}  // namespace ascemu
