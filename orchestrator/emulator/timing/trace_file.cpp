#include "trace_file.h"

#include <algorithm>

namespace timing {
namespace {

constexpr int64_t kMostBlocks = 1 << 20;
constexpr int64_t kMostCores = 1 << 10;
constexpr int64_t kLargest = int64_t{1} << 40;
constexpr size_t kHeaderFields = 7;
constexpr size_t kLeastHeaderFields = 5;
constexpr size_t kEventFields = 13;
constexpr size_t kLeastEventFields = 11;
constexpr size_t kFootprintFields = 10;
// By DType.
constexpr int kElementBytes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 4, 1, 1, 1, 1, 1, 1, 1};
constexpr int kFloatType = 11;

// Leaves `frame` at its first event, and gives the number of events.
template <typename Visitor>
size_t ForEachNewCall(Unpacker& frame, Visitor visit) {
  frame.ExpectItems(2);
  for (size_t left = frame.Items(); left > 0; --left) {
    frame.ExpectItems(3);
    const std::string_view api = frame.Text();
    const std::string_view file = frame.Text();
    visit(api, file, frame.Integer());
  }
  return frame.Items();
}

[[gnu::always_inline]] inline void Unpack(Unpacker& from, Footprint& part) {
  from.ExpectItems(kFootprintFields);
  part.space = static_cast<Space>(from.Count(static_cast<int>(Space::kFixpipe)));
  part.writes = from.Integer();
  const int64_t type = from.Count(std::size(kElementBytes) - 1);
  part.is_float = type == kFloatType;
  part.element_bytes = kElementBytes[type];
  part.allocation = from.Integer();
  part.offset = from.Integer();
  part.bytes = from.Count(kLargest);
  part.pieces = from.Count(kLargest);
  part.stride = from.Integer();
  part.bypasses_l2 = from.Integer();
  part.continues = from.Count(kLargest);
}

}  // namespace

TraceFile::TraceFile(const std::string& path) {
  // Frames are read whole, from all over the file.
  file_.rdbuf()->pubsetbuf(nullptr, 0);
  file_.open(path, std::ios::binary | std::ios::ate);
  if (!file_) throw Refusal("its trace is missing");
  size_ = file_.tellg();
  std::string content;
  Frame frame = FrameAt(0);
  Read(frame, content);
  ReadHeader(Unpacker(content));
  while (frame.offset + frame.bytes < size_) {
    frame = FrameAt(frame.offset + frame.bytes);
    Read(frame, content);
    Unpacker unread(content);
    const size_t events =
        ForEachNewCall(unread, [&](std::string_view api, std::string_view file, int64_t line) {
          calls.push_back({std::string(api), std::string(file), line});
        });
    if (events > 0) FramesOfFirstEvent(unread).push_back(frame);
  }
}

void TraceFile::ReadHeader(Unpacker header) {
  const size_t fields = header.Items();
  if (fields != kHeaderFields && fields != kLeastHeaderFields) RefuseDamaged();
  kernel = header.Text();
  header.Text();
  blocks = header.Count(kMostBlocks);
  groups = header.Count(kMostCores);
  has_auto_sync = header.Integer();
  if (fields == kHeaderFields) {
    cube_cores = header.Count(1);
    vector_cores = header.Count(2);
  }
  if (groups == 0 || blocks == 0 || group_size() == 0) RefuseDamaged();
  frames_.resize(blocks * group_size());
}

// An event has its core's number among the cores of its kind.
std::vector<Frame>& TraceFile::FramesOfFirstEvent(Unpacker& events) {
  events.Items();
  events.Integer();
  const int64_t number = events.Count(kLargest);
  const bool is_cube_core = events.Count(1);
  const int of_its_kind = is_cube_core ? cube_cores : vector_cores;
  if (number >= blocks * of_its_kind) RefuseDamaged();
  return frames_[number / of_its_kind * group_size() + (is_cube_core ? vector_cores : number % of_its_kind)];
}

Frame TraceFile::FrameAt(int64_t offset) {
  std::string length;
  Read({offset, kLengthBytes}, length);
  return {offset + kLengthBytes, Unpacker(length).Count(size_)};
}

void TraceFile::Read(Frame frame, std::string& into) {
  into.resize(frame.bytes);
  if (!file_.seekg(frame.offset).read(into.data(), frame.bytes)) RefuseDamaged();
}

int64_t TraceFile::BusiestBlock() const {
  std::vector<int64_t> sizes(blocks);
  for (size_t core = 0; core < frames_.size(); ++core) {
    for (const Frame& frame : frames_[core]) sizes[core / group_size()] += frame.bytes;
  }
  // Later blocks have larger numbers in their events, and the first one has the calls.
  const int64_t nearly_most = *std::max_element(sizes.begin(), sizes.end()) * 4 / 5;
  return std::find_if(sizes.begin(), sizes.end(), [&](int64_t size) { return size >= nearly_most; }) -
         sizes.begin();
}

void BlockEvents::Open(TraceFile& trace, int64_t block, int place) {
  trace_ = &trace;
  frames_ = &trace.FramesOf(block, place);
  next_frame_ = unread_events_ = 0;
}

bool BlockEvents::Next(Event& event) {
  if (unread_events_ == 0) {
    if (next_frame_ == frames_->size()) return false;
    trace_->Read((*frames_)[next_frame_++], frame_);
    unread_ = Unpacker(frame_);
    unread_events_ = ForEachNewCall(unread_, [](auto...) {});
  }
  --unread_events_;
  // A copy, which can stay in registers.
  Unpacker from = unread_;
  const size_t fields = from.Items();
  if (fields != kEventFields && fields != kLeastEventFields) RefuseDamaged();
  event.kind = static_cast<Kind>(from.Count(static_cast<int>(Kind::kUncosted)));
  from.Integer();  // The block.
  from.Integer();  // The kind of core.
  event.pipe = static_cast<Pipe>(from.Count(kPipeNumbers - 1));
  event.call = from.Count(static_cast<int64_t>(trace_->calls.size()) - 1);
  event.link = from.Integer();
  event.amount = from.Count(INT64_MAX);
  event.implied_waits = from.Count((1 << kPipeNumbers) - 1);
  event.holds_scalar = from.Integer();
  event.footprints.resize(from.Items());
  for (Footprint& part : event.footprints) Unpack(from, part);
  event.times = from.Count(INT64_MAX);
  event.float_instructions = fields == kEventFields ? from.Count(INT64_MAX) : 0;
  event.divisions = fields == kEventFields ? from.Count(INT64_MAX) : 0;
  unread_ = from;
  return true;
}

}  // namespace timing
