#include "trace_file.h"

#include <algorithm>

namespace timing {
namespace {

constexpr int64_t kMostBlocks = 1 << 20;
constexpr int64_t kMostCores = 1 << 10;
constexpr int64_t kLargest = int64_t{1} << 40;
constexpr size_t kEventFields = 13;
constexpr size_t kLeastEventFields = 11;
constexpr size_t kFootprintFields = 10;
// By DType.
constexpr int kElementBytes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 4, 1};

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
  part.is_in_gm = from.Integer() == 0;
  part.writes = from.Integer();
  part.element_bytes = kElementBytes[from.Count(std::size(kElementBytes) - 1)];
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
  Unpacker header(content);
  header.ExpectItems(5);
  kernel = header.Text();
  header.Text();
  frames_of_block.resize(header.Count(kMostBlocks));
  cores = header.Count(kMostCores);
  has_auto_sync = header.Integer();
  if (cores == 0 || frames_of_block.empty()) RefuseDamaged();
  while (frame.offset + frame.bytes < size_) {
    frame = FrameAt(frame.offset + frame.bytes);
    Read(frame, content);
    Unpacker unread(content);
    const size_t events =
        ForEachNewCall(unread, [&](std::string_view api, std::string_view file, int64_t line) {
          calls.push_back({std::string(api), std::string(file), line});
        });
    if (events == 0) continue;
    unread.Items();
    unread.Integer();
    frames_of_block[unread.Count(frames_of_block.size() - 1)].push_back(frame);
  }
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
  std::vector<int64_t> sizes;
  for (const std::vector<Frame>& frames : frames_of_block) {
    int64_t& size = sizes.emplace_back();
    for (const Frame& frame : frames) size += frame.bytes;
  }
  // Later blocks have larger numbers in their events, and the first one has the calls.
  const int64_t nearly_most = *std::max_element(sizes.begin(), sizes.end()) * 4 / 5;
  return std::find_if(sizes.begin(), sizes.end(), [&](int64_t size) { return size >= nearly_most; }) -
         sizes.begin();
}

void BlockEvents::Open(TraceFile& trace, int64_t block) {
  trace_ = &trace;
  block_ = block;
  next_frame_ = unread_events_ = 0;
}

bool BlockEvents::Next(Event& event) {
  if (unread_events_ == 0) {
    const std::vector<Frame>& frames = trace_->frames_of_block[block_];
    if (next_frame_ == frames.size()) return false;
    trace_->Read(frames[next_frame_++], frame_);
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
