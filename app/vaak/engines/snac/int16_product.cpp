// A float32 matrix product, computed in 16-bit integers: twice the work an instruction, and half
// the weights to read. int16.py builds this, and packs the weights.
//
// Each row of the input and each column of the weights is scaled to a Euclidean norm of NORM. By
// Cauchy-Schwarz no 32-bit sum can then overflow, whatever the input. A row has its own scale, so
// its result does not depend on the rows beside it.

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <immintrin.h>
#include <torch/library.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace {

#ifdef __AVX512BW__
constexpr int LANES = 16, VECTORS = 4;
#else
constexpr int LANES = 8, VECTORS = 2;
#endif
// A tile of ROWS by PANEL sums fills the vector registers.
constexpr int ROWS = 6, PANEL = LANES * VECTORS;
static_assert(PANEL == PACKED_PANEL);
// This many rows are quantised at a time, and stay in the cache while the weights pass.
constexpr int BLOCK = 8 * ROWS;
// In pairs of weights. A lone stream's speed is that at which they come from memory.
constexpr int PREFETCH = 1024;

typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t Ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t Pair __attribute__((may_alias));

// Adds to each sum the dot product of a pair of inputs and a pair of weights.
inline Ints accumulate(Ints sums, Ints inputs, Ints weights) {
#if defined(__AVX512VNNI__)
  asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));
#elif defined(__AVXVNNI__)
  asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sums) : "x"(inputs), "x"(weights));
#else
  Ints products;
  asm("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0"
      : "+v"(sums), "=&v"(products) : "v"(inputs), "v"(weights));
#endif
  return sums;
}

float norm_of(const float* row, int depth) {
  float squares = 0;
#pragma omp simd reduction(+ : squares)
  for (int k = 0; k < depth; k++) squares += row[k] * row[k];
  if (squares > 1e-24f && squares < 1e30f) return std::sqrt(squares);
  double wide = 0;  // The squares have left float32's range.
  for (int k = 0; k < depth; k++) wide += double(row[k]) * row[k];
  return std::max(std::sqrt(wide), 1e-30);
}

// Returns the scale that undoes it.
float quantise(const float* row, int depth, int16_t* quantised) {
  const float norm = norm_of(row, depth), gain = NORM / norm;
  constexpr float ROUNDER = 12582912;  // 1.5 * 2^23: adding it leaves the nearest integer's bits.
#pragma omp simd
  for (int k = 0; k < depth; k++) {
    const float shifted = row[k] * gain + ROUNDER;
    int32_t bits;
    std::memcpy(&bits, &shifted, sizeof bits);
    quantised[k] = int16_t(bits);
  }
  return norm / NORM;
}

template <int HEIGHT>
void tile(const Pair* inputs, const Pair* weights, int pairs, const float* row_scales,
          const float* column_scales, float* output, int64_t width) {
  Ints sums[HEIGHT][VECTORS] = {};
  for (int k = 0; k < pairs; k++, weights += PANEL) {
    Ints columns[VECTORS];
#pragma GCC unroll 4
    for (int v = 0; v < VECTORS; v++) {
      columns[v] = *reinterpret_cast<const Ints*>(weights + v * LANES);
      if (v * LANES % 16 == 0) __builtin_prefetch(weights + PREFETCH + v * LANES);
    }
#pragma GCC unroll 6
    for (int r = 0; r < HEIGHT; r++) {
      const Ints input = Ints{} + inputs[r * pairs + k];
#pragma GCC unroll 4
      for (int v = 0; v < VECTORS; v++) sums[r][v] = accumulate(sums[r][v], input, columns[v]);
    }
  }
#pragma GCC unroll 6
  for (int r = 0; r < HEIGHT; r++) {
#pragma GCC unroll 4
    for (int v = 0; v < VECTORS; v++) {
      const Floats scales = *reinterpret_cast<const Floats*>(column_scales + v * LANES);
      *reinterpret_cast<Floats*>(output + r * width + v * LANES) =
          __builtin_convertvector(sums[r][v], Floats) * scales * row_scales[r];
    }
  }
}

constexpr decltype(&tile<1>) TILES[] = {tile<1>, tile<2>, tile<3>, tile<4>, tile<5>, tile<6>};

// `weights` is (panel, pair of rows, column, 2), and `scales` has one for each column.
at::Tensor product(const at::Tensor& input, const at::Tensor& weights, const at::Tensor& scales) {
  const at::Tensor rows = input.contiguous();
  const int64_t depth = rows.size(-1), height = rows.numel() / depth, width = scales.size(0);
  const int pairs = weights.size(1);
  TORCH_CHECK(pairs == (depth + 1) / 2 && weights.size(0) * PANEL == width, "wrong weights");
  std::vector<int64_t> shape = rows.sizes().vec();
  shape.back() = width;
  at::Tensor output = at::empty(shape, rows.options());

  thread_local std::vector<int16_t> quantised;
  quantised.resize(std::max<size_t>(quantised.size(), BLOCK * 2 * pairs));
  const auto* inputs = reinterpret_cast<const Pair*>(quantised.data());
  const auto* packed = reinterpret_cast<const Pair*>(weights.const_data_ptr<int16_t>());
  const float* source = rows.const_data_ptr<float>();
  const float* column_scales = scales.const_data_ptr<float>();
  float* result = output.data_ptr<float>();
  float row_scales[BLOCK];
  for (int64_t top = 0; top < height; top += BLOCK) {
    const int count = std::min<int64_t>(BLOCK, height - top);
    for (int r = 0; r < count; r++)
      row_scales[r] = quantise(source + (top + r) * depth, depth, &quantised[r * 2 * pairs]);
    for (int64_t left = 0; left < width; left += PANEL)
      for (int r = 0; r < count; r += ROWS)
        TILES[std::min(ROWS, count - r) - 1](inputs + r * pairs, packed + left * pairs, pairs,
                                             row_scales + r, column_scales + left,
                                             result + (top + r) * width + left, width);
  }
  return output;
}

}  // namespace

TORCH_LIBRARY(vaak, library) {
  library.def("int16_product(Tensor input, Tensor weights, Tensor scales) -> Tensor");
  library.impl("int16_product", c10::DispatchKey::CPU, product);
}
