// One layer for one slice of time: a gain and shift, an activation, a convolution, a bias and a
// skip. The slice is small enough to stay in the cache throughout. kernel.py builds and calls this.
//
// Signals are (time, channel). A convolution is direct, or by block DFTs as in block_dft.py.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

// As in kernel.py. `weights` is (matrix, panel, row, column of the panel), in floats. If there are
// `scales`, one for each column, it is in pairs of 16-bit integers from two rows.
struct Layer {
  float *weights, *scales, *bias, *forward, *back;
  int32_t channels, width, panel, taps, dilation, stride, tile, products;
  float slope;  // Of a leaky ReLU. NaN asks for Snake.
};

// Rows that were kept from earlier windows, and then those of this one.
struct Signal {
  const float *kept, *fresh;
  int64_t kept_rows, rows;
  const float* row(int64_t time, int width) const {
    return time < kept_rows ? kept + time * width : fresh + (time - kept_rows) * width;
  }
};

namespace {

#if defined(__AVX512F__)
constexpr int LANES = 16, VECTORS = 4;
#elif defined(__AVX__)
constexpr int LANES = 8, VECTORS = 2;
#else
constexpr int LANES = 4, VECTORS = 2;
#endif
// ROWS by PANEL sums fill the vector registers.
constexpr int ROWS = 6, PANEL = LANES * VECTORS;
constexpr float ROUNDER = 12582912;  // 1.5 * 2^23, which leaves no bits for a fraction.
typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

Floats& at(float* values) { return *reinterpret_cast<Floats*>(values); }
Floats at(const float* values) { return *reinterpret_cast<const Floats*>(values); }

// Rows of floats, `step` apart. As a product's left side, a row is `taps` runs, `tap_step` apart.
struct Rows {
  float* values;
  int64_t step;
  int taps = 1;
  int64_t tap_step = 0;
  float* operator[](int64_t row) const { return values + row * step; }
  Rows from(int64_t row, int64_t column = 0) const {
    return {values + row * step + column, step, taps, tap_step};
  }
};

// Memory that this thread keeps from one call to the next. Each use has a name of its own.
template <typename T, char NAME>
T* scratch(size_t count) {
  thread_local std::vector<T> kept;
  kept.resize(std::max(kept.size(), count + 64));
  return kept.data() + -reinterpret_cast<uintptr_t>(kept.data()) % 64 / sizeof(T);
}

// `upcoming` is fetched meanwhile, a little for each step, so that memory never holds up the sums.
template <int HEIGHT, int WIDTH>
void float_tile(Rows left, Rows right, int depth, Rows result, const float* upcoming) {
  Floats sums[HEIGHT][WIDTH] = {};
  for (int tap = 0; tap < left.taps; tap++, left.values += left.tap_step)
    for (int k = 0; k < depth; k++, right.values += right.step, upcoming += 16) {
      __builtin_prefetch(upcoming, 0, 2);
#pragma GCC unroll 6
      for (int r = 0; r < HEIGHT; r++)
#pragma GCC unroll 4
        for (int v = 0; v < WIDTH; v++) sums[r][v] += left[r][k] * at(right[0] + v * LANES);
    }
#pragma GCC unroll 6
  for (int r = 0; r < HEIGHT; r++)
#pragma GCC unroll 4
    for (int v = 0; v < WIDTH; v++) at(result[r] + v * LANES) = sums[r][v];
}

template <int WIDTH>
constexpr decltype(&float_tile<1, 1>) FLOAT_TILES[] = {
    float_tile<1, WIDTH>, float_tile<2, WIDTH>, float_tile<3, WIDTH>,
    float_tile<4, WIDTH>, float_tile<5, WIDTH>, float_tile<6, WIDTH>};

// The product of `left` and one panel of columns.
void multiply(Rows left, int height, Rows right, int depth, Rows result, const float* upcoming,
              int panel = PANEL) {
  const auto tiles = panel == PANEL ? FLOAT_TILES<VECTORS>
                   : panel == LANES ? FLOAT_TILES<1> : FLOAT_TILES<2>;
  for (int r = 0; r < height; r += ROWS) {
    const float* fetched = upcoming + std::min(r / ROWS * 16, panel - 16) * depth * left.taps;
    tiles[std::min(ROWS, height - r) - 1](left.from(r), right, depth, result.from(r), fetched);
  }
}

#ifdef __AVX2__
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

// To a Euclidean norm of NORM, as each column of weights is, so that no 32-bit sum can overflow.
// Returns the scale that undoes it.
float quantise(Rows row, int depth, int16_t* quantised) {
  float squares = 1e-24f;
  for (int tap = 0; tap < row.taps; tap++) {
    const float* run = row[0] + tap * row.tap_step;
#pragma omp simd reduction(+ : squares)
    for (int k = 0; k < depth; k++) squares += run[k] * run[k];
  }
  const float scale = std::sqrt(squares) / NORM, gain = 1 / scale;
  for (int tap = 0; tap < row.taps; tap++, quantised += depth) {
    const float* run = row[0] + tap * row.tap_step;
#pragma omp simd
    for (int k = 0; k < depth; k++) quantised[k] = __builtin_bit_cast(int32_t, run[k] * gain + ROUNDER);
  }
  return scale;
}

template <int HEIGHT>
void integer_tile(const Pair* left, const Pair* right, int pairs, const float* row_scales,
                  const float* column_scales, Rows result, const Pair* upcoming) {
  Ints sums[HEIGHT][VECTORS] = {};
  for (int k = 0; k < pairs; k++, right += PANEL) {
    __builtin_prefetch(upcoming + 16 * k, 0, 2);
    Ints columns[VECTORS];
#pragma GCC unroll 4
    for (int v = 0; v < VECTORS; v++) columns[v] = reinterpret_cast<const Ints*>(right)[v];
#pragma GCC unroll 6
    for (int r = 0; r < HEIGHT; r++) {
      const Ints input = Ints{} + left[r * pairs + k];
#pragma GCC unroll 4
      for (int v = 0; v < VECTORS; v++) sums[r][v] = accumulate(sums[r][v], input, columns[v]);
    }
  }
#pragma GCC unroll 6
  for (int r = 0; r < HEIGHT; r++)
#pragma GCC unroll 4
    for (int v = 0; v < VECTORS; v++)
      at(result[r] + v * LANES) =
          __builtin_convertvector(sums[r][v], Floats) * at(column_scales + v * LANES) * row_scales[r];
}

constexpr decltype(&integer_tile<1>) INTEGER_TILES[] = {
    integer_tile<1>, integer_tile<2>, integer_tile<3>,
    integer_tile<4>, integer_tile<5>, integer_tile<6>};

void integer_product(const Layer& layer, int matrix, Rows left, int height, Rows result) {
  const int pairs = left.taps * layer.channels / 2;
  int16_t* quantised = scratch<int16_t, 'q'>(2 * pairs * height);
  float* scales = scratch<float, 's'>(height);
  for (int r = 0; r < height; r++)
    scales[r] = quantise(left.from(r), layer.channels, quantised + 2 * pairs * r);
  for (int c = 0; c < layer.width; c += PANEL) {
    const int64_t column = int64_t(matrix) * layer.width + c;
    const Pair* right = reinterpret_cast<const Pair*>(layer.weights) + column * pairs;
    for (int r = 0; r < height; r += ROWS)
      INTEGER_TILES[std::min(ROWS, height - r) - 1](
          reinterpret_cast<const Pair*>(quantised) + r * pairs, right, pairs, scales + r,
          layer.scales + column, result.from(r, c),
          right + (PANEL + std::min(r / ROWS * 16, PANEL - 16)) * pairs);
  }
}
#endif

// The product of `left` and one of the layer's matrices.
void product(const Layer& layer, int matrix, Rows left, int height, Rows result) {
#ifdef __AVX2__
  if (layer.scales) return integer_product(layer, matrix, left, height, result);
#endif
  const int64_t depth = left.taps * layer.channels;
  for (int c = 0; c < layer.width; c += layer.panel) {
    float* right = layer.weights + (int64_t(matrix) * layer.width + c) * depth;
    multiply(left, height, {right, layer.panel}, layer.channels, result.from(0, c),
             right + layer.panel * depth, layer.panel);
  }
}

// t + sin²t, by a polynomial that is within 2e-7 of it for a quarter turn either side of zero.
Floats snake(Floats t) {
  constexpr float PI_HIGH = 3.140625f, PI_LOW = M_PI - 3.140625;
  constexpr float SERIES[] = {1.39349368e-04f, -3.17239829e-03f,
                              4.44431773e-02f, -3.33333066e-01f, 9.99999991e-01f};
  const Floats half_turns = (t * float(M_1_PI) + ROUNDER) - ROUNDER;
  const Floats near = t - half_turns * PI_HIGH - half_turns * PI_LOW, square = near * near;
  Floats series = Floats{} + (-3.63109440e-06f);
#pragma GCC unroll 6
  for (const float coefficient : SERIES) series = series * square + coefficient;
  return t + square * series;
}

// What one call reads and writes. Rows outside the input are silent after their activation.
struct Slice {
  const Layer& layer;
  const Signal &input, *skip;
  int64_t first_skipped;
  const float* affine;
  float *output, *sums;

  void activate(int64_t time, float* __restrict row) const {
    const int channels = layer.channels;
    const float *x = input.row(time, channels), *gain = affine, *shift = affine + channels;
    const float slope = layer.slope;
    if (time < 0 || time >= input.rows) {
      std::fill_n(row, channels, 0.f);
    } else if (std::isnan(slope)) {
      for (int c = 0; c < channels; c += LANES) at(row + c) = snake(at(x + c) * at(gain + c) + at(shift + c));
    } else {
#pragma omp simd
      for (int c = 0; c < channels; c++) {
        const float value = affine ? x[c] * gain[c] + shift[c] : x[c], leaked = value * slope;
        row[c] = value > leaked ? value : leaked;
      }
    }
  }

  void finish(Rows convolved, int64_t first, int count) const {
    const int width = layer.width;
    const float* bias = layer.bias;
    for (int r = 0; r < count; r++) {
      float* y = output + (first + r) * width;
      const float *from = convolved[r], *added = skip ? skip->row(first_skipped + first + r, width) : y;
#pragma omp simd
      for (int c = 0; c < width; c++) y[c] = from[c] + bias[c] + (skip ? added[c] : 0);
      if (!sums) continue;
#pragma omp simd
      for (int c = 0; c < width; c++) sums[c] += y[c], sums[width + c] += y[c] * y[c];
    }
  }
};

void convolve_directly(const Slice& slice, int64_t first, int count) {
  const Layer& layer = slice.layer;
  const int span = (count - 1) * layer.stride + (layer.taps - 1) * layer.dilation + 1;
  // The odd lengths keep rows out of each other's cache sets.
  const int64_t step = layer.channels + 16, padded = layer.width / PANEL * PANEL + PANEL + 16;
  const Rows window{scratch<float, 'w'>(span * step), step};
  const Rows convolved{scratch<float, 'c'>(count * padded), padded};
  for (int row = 0; row < span; row++) slice.activate(first + row, window[row]);
  product(layer, 0, {window[0], layer.stride * step, layer.taps, layer.dilation * step}, count, convolved);
  slice.finish(convolved, 0, count);
}

void convolve_by_dfts(const Slice& slice, int64_t first, int count) {
  const Layer& layer = slice.layer;
  const int channels = layer.channels, tile = layer.tile, products = layer.products;
  const int kept = tile - layer.taps + 1, stride = kept * layer.dilation;
  const int strides = (count + stride - 1) / stride, tiles = strides * layer.dilation;
  const int64_t span = tile * layer.dilation, spread = int64_t(layer.dilation) * channels;
  // One row for each product, and a spare.
  const int64_t spectrum = tiles * channels + 16;
  const Rows mixed{scratch<float, 'c'>((products + 1) * spectrum), spectrum}, spectra = mixed.from(1);
  const Rows window{scratch<float, 'w'>(span * channels), channels};

  for (int s = 0; s < strides; s++) {
    // Each window begins with the end of the last.
    const int reused = s ? span - stride : 0;
    std::copy_n(window[stride], reused * channels, window[0]);
    for (int row = reused; row < span; row++) slice.activate(first + s * stride + row, window[row]);
    const float* next = slice.input.row(first + s * stride + span, channels);
    for (int c = 0; c < spread; c += PANEL)
      multiply({layer.forward, tile}, products, {window[0] + c, spread}, tile,
               spectra.from(0, s * spread + c), next + c * kept);
  }

  // Each product's result takes the place of the input before its own.
  for (int p = 0; p < products; p++) product(layer, p, {spectra[p], channels}, tiles, {mixed[p], channels});

  for (int s = 0; s < strides; s++) {
    const float* next = slice.skip ? slice.skip->row(slice.first_skipped + s * stride, channels)
                                   : slice.output + int64_t(s) * stride * channels;
    for (int c = 0; c < spread; c += PANEL)
      multiply({layer.back, products}, kept, mixed.from(0, s * spread + c), products,
               {window[0] + c, spread}, next + c * kept);
    slice.finish(window, s * stride, std::min(stride, count - s * stride));
  }
}

}  // namespace

extern "C" int lanes() { return LANES; }
extern "C" int panel_width() { return PANEL; }

// Fills `count` rows of `output` from row `start`. The first tap of row 0 is at row `first` of the
// input. `affine` is each channel's gain and then its shift. Each channel's sum and sum of squares
// are added to `sums`. Those two and `skip` may be null.
extern "C" void apply_layer(const Layer* layer, const Signal* input, const Signal* skip,
                            const float* affine, float* output, float* sums, int64_t first,
                            int64_t start, int64_t count) {
  const Slice slice{*layer, *input, skip, start, affine, output + start * layer->width, sums};
  (layer->forward ? convolve_by_dfts : convolve_directly)(slice, first + start * layer->stride, count);
}
