#include "report/findings.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <utility>

#include "machine/core.h"
#include "machine/scheduler.h"
#include "report/notes.h"

namespace ascemu {
namespace {

std::mutex findings_mutex;
std::string pending_fault;

const char* DeviceLog() {
  const char* log = std::getenv(kDeviceLogVariable);
  return log != nullptr ? log : "";
}

bool IsFirst(const std::string& key) {
  static std::set<std::string> reported;
  const std::lock_guard lock(findings_mutex);
  return reported.insert(DeviceLog() + key).second;
}

bool Log(const std::string& line) {
  return *DeviceLog() != '\0' && AppendToFile(DeviceLog(), line.data(), line.size());
}

void LogNote(const std::string& note, bool if_failed) {
  const std::string line = Format(R"({"note":%s,"if_failed":%s})"
                                  "\n",
                                  JsonString(note.c_str()).c_str(), if_failed ? "true" : "false");
  if (!Log(line) && !if_failed) std::fprintf(stderr, "note: %s\n", note.c_str());
}

const Callers& CallersOf(const Site& site) {
  if (site.callers != 0) return Callers::WithNumber(site.callers);
  const Core* core = RunningCore();
  return core != nullptr && site.line != 0 ? *core->callers : Callers::None();
}

}  // namespace

void Report(Severity severity, const Finding& finding) {
  const Site& site = finding.site;
  const Callers& callers = CallersOf(site);
  const char* place = site.file != nullptr ? site.file : finding.message.c_str();
  if (!IsFirst(Format("|%s|%s|%d|%u", finding.kind, place, site.line, callers.number()))) return;
  const char* level = severity == Severity::kWarning ? "warning" : "error";
  const Core* core = RunningCore();
  const std::string line = Format(
      R"({"kind":"%s","severity":"%s","source":"%s","message":%s,"hint":%s,"file":%s,"line":%d,"core":%s,)"
      R"("callers":[%s]})"
      "\n",
      finding.kind, level, severity == Severity::kUnsupported ? "infra" : "kernel",
      JsonString(finding.message.c_str()).c_str(), JsonString(finding.hint.c_str()).c_str(),
      JsonString(site.file).c_str(), site.line,
      core != nullptr ? std::to_string(core->index).c_str() : "null", callers.json().c_str());
  if (Log(line)) return;
  std::fprintf(stderr, "%s: %s: %s [%s]\n%s  %s\n", Describe(site).c_str(), level, finding.message.c_str(),
               finding.kind, callers.text().c_str(), finding.hint.c_str());
}

void NoteUnchecked(const char* what, const Site& site) {
  Core* core = RunningCore();
  if (core != nullptr && !core->launch.unchecked.insert(what).second) return;
  if (!IsFirst(Format("|%s", what))) return;
  LogNote(Format("Not checked: %s (first at %s).", what, Describe(site).c_str()), false);
}

void Note(const char* topic, const Site& site, const std::string& text) {
  const std::string place = Describe(site);
  if (IsFirst(Format("|%s|%s", topic, place.c_str()))) LogNote(place + ": " + text, false);
}

void NoteIfRunFails(const char* topic, const Site& site, const std::string& text) {
  const std::string place = Describe(site);
  if (IsFirst(Format("|%s|%s", topic, place.c_str()))) LogNote(place + ": " + text, true);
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
  const char* name = slash != nullptr ? slash + 1 : site.file;
  return site.line != 0 ? Format("%s:%d", name, site.line) : name;
}

}  // namespace ascemu
