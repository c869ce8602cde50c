// How the graph runtime describes a tensor to tiling code.
#pragma once

#include "exe_graph/runtime/shape.h"
#include "graph/types.h"

namespace gert {

// Which axes a format adds. Only the default, none, can be made here.
class ExpandDimsType {};

enum TensorPlacement : int32_t { kOnDeviceHbm, kOnHost };

struct StorageFormat {
  StorageFormat() = default;
  StorageFormat(ge::Format seen, ge::Format stored, const ExpandDimsType&) : seen_(seen), stored_(stored) {}

  ge::Format GetOriginFormat() const { return seen_; }
  ge::Format GetStorageFormat() const { return stored_; }
  void SetOriginFormat(ge::Format format) { seen_ = format; }
  void SetStorageFormat(ge::Format format) { stored_ = format; }

 private:
  ge::Format seen_ = {}, stored_ = {};
};

class CompileTimeTensorDesc {
 public:
  ge::DataType GetDataType() const { return type_; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  void SetDataType(ge::DataType type) { type_ = type; }
  void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
  void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }

 protected:
  ge::DataType type_ = {};
  StorageFormat format_;
};

class Tensor : public CompileTimeTensorDesc {
 public:
  Tensor() = default;
  Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType type)
      : Tensor(shape, format, kOnDeviceHbm, type, nullptr) {}
  Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement placement, ge::DataType type,
         void* data)
      : shape_(shape), placement_(placement), data_(data) {
    type_ = type;
    format_ = format;
  }

  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }

  TensorPlacement GetPlacement() const { return placement_; }
  const void* GetAddr() const { return data_; }
  void* GetAddr() { return data_; }
  template <typename T>
  const T* GetData() const {
    return static_cast<const T*>(data_);
  }
  template <typename T>
  T* GetData() {
    return static_cast<T*>(data_);
  }

 private:
  StorageShape shape_;
  TensorPlacement placement_ = kOnDeviceHbm;
  void* data_ = nullptr;
};

}  // namespace gert
