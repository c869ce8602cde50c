#include "report/findings.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <utility>

#include "machine/core.h"
#include "machine/scheduler.h"

namespace ascemu {
namespace {

std::mutex findings_mutex;
std::string pending_fault;

bool IsFirstReport(const char* log, const Finding& finding) {
  static std::set<std::string> reported;
  const std::lock_guard lock(findings_mutex);
  const char* file = finding.site.file != nullptr ? finding.site.file : finding.message.c_str();
  return reported.insert(Format("%s|%s|%s|%d", log, finding.kind, file, finding.site.line)).second;
}

}  // namespace

void Report(Severity severity, const Finding& finding) {
  const char* log = std::getenv(kDeviceLogVariable);
  if (!IsFirstReport(log != nullptr ? log : "", finding)) return;
  const char* level = severity == Severity::kWarning ? "warning" : "error";
  const Core* core = RunningCore();
  const std::string line = Format(
      R"({"kind":"%s","severity":"%s","source":"%s","message":%s,"hint":%s,"file":%s,"line":%d,"core":%s})"
      "\n",
      finding.kind, level, severity == Severity::kUnsupported ? "infra" : "kernel",
      JsonString(finding.message.c_str()).c_str(), JsonString(finding.hint.c_str()).c_str(),
      JsonString(finding.site.file).c_str(), finding.site.line,
      core != nullptr ? std::to_string(core->block).c_str() : "null");
  if (log != nullptr && AppendToFile(log, line.data(), line.size())) return;
  std::fprintf(stderr, "%s: %s: %s [%s]\n  %s\n", Describe(finding.site).c_str(), level,
               finding.message.c_str(), finding.kind, finding.hint.c_str());
}

void Fault(const Finding& finding, Severity severity) {
  Report(severity, finding);
  RememberFault(finding);
  AbandonLaunch();
}

void RememberFault(const Finding& finding) {
  const std::lock_guard lock(findings_mutex);
  if (pending_fault.empty()) pending_fault = Describe(finding.site) + ": " + finding.message;
}

std::string TakeFault() {
  const std::lock_guard lock(findings_mutex);
  return std::exchange(pending_fault, {});
}

std::string Describe(const Site& site) {
  if (site.file == nullptr) return "the host";
  const char* slash = std::strrchr(site.file, '/');
  return Format("%s:%d", slash != nullptr ? slash + 1 : site.file, site.line);
}

}  // namespace ascemu
