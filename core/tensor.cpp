#include "core/tensor.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <utility>

#include "core/memory.h"

namespace tokenyard {
namespace {

/// From the start of its first page.
std::span<std::byte> pages_of(std::byte* bytes, std::size_t count) {
  const std::size_t skipped = reinterpret_cast<std::uintptr_t>(bytes) % sysconf(_SC_PAGESIZE);
  return {bytes - skipped, count + skipped};
}

}  // namespace

void Tensor::Free::operator()(std::byte* bytes) const {
  if (mapped_bytes > 0) {
    const std::span pages = pages_of(bytes, mapped_bytes);
    munmap(pages.data(), pages.size());
  } else if (!is_borrowed) {
    std::free(bytes);
  }
}

Tensor::Tensor(DType dtype, Shape shape) : dtype_(dtype), shape_(std::move(shape)) {
  const Index bytes = byte_size(dtype_, shape_);
  require_memory(static_cast<double>(bytes), "a tensor");
  bytes_.reset(static_cast<std::byte*>(std::calloc(std::max<Index>(bytes, 1), 1)));
  if (!bytes_) throw std::bad_alloc();
  // Faults on small pages cost several times what writing them does. It is only advice.
  constexpr Index huge_page = 2 << 20;
  const auto skipped =
      static_cast<Index>(-reinterpret_cast<std::uintptr_t>(bytes_.get()) % huge_page);
  if (bytes >= 16 * huge_page)
    madvise(bytes_.get() + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

Tensor::Tensor(const ConstView& source) : Tensor(source.dtype, source.shape) {
  std::ranges::copy(source.bytes(), bytes_.get());
}

Tensor Tensor::borrowing(const ConstView& source) {
  Tensor tensor;
  tensor.dtype_ = source.dtype;
  tensor.shape_ = source.shape;
  tensor.bytes_ = {const_cast<std::byte*>(source.data), Free{true, 0}};
  return tensor;
}

Tensor Tensor::mapping(const View& source) {
  Tensor tensor = borrowing(source);
  tensor.bytes_.get_deleter().mapped_bytes = source.bytes().size();
  tensor.is_as_in_file_ = true;
  return tensor;
}

void Tensor::set_aside() const {
  if (!is_as_in_file_ || !bytes_) return;
  const std::span pages = pages_of(bytes_.get(), bytes_.get_deleter().mapped_bytes);
  madvise(pages.data(), pages.size(), MADV_DONTNEED);
}

void Tensor::reshape(Shape shape) {
  if (byte_size(dtype_, shape) != byte_size(dtype_, shape_)) {
    throw std::logic_error(describe(dtype_, shape_) + " cannot become " + describe(dtype_, shape));
  }
  shape_ = std::move(shape);
}

bool Tensor::operator==(const Tensor& other) const {
  return dtype_ == other.dtype_ && shape_ == other.shape_ &&
         std::ranges::equal(view().bytes(), other.view().bytes());
}

std::vector<ConstView> views_of(std::span<const Tensor> tensors) {
  std::vector<ConstView> views;
  views.reserve(tensors.size());
  for (const Tensor& tensor : tensors) views.push_back(tensor.view());
  return views;
}

}  // namespace tokenyard
