// One layer of a residual block of Kokoro's generator, for one slice of time: the norm's gain and
// shift, Snake, and a convolution as block DFTs. blocks.py builds and calls this.
//
// Signals are (time, channel). The slice is small enough to stay in the cache throughout.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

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
typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

Floats& at(float* values) { return *reinterpret_cast<Floats*>(values); }
Floats at(const float* values) { return *reinterpret_cast<const Floats*>(values); }

// Rows of floats, `step` apart.
struct Rows {
  float* values;
  int64_t step;
  float* operator[](int64_t row) const { return values + row * step; }
};

// `upcoming` is fetched meanwhile, a little for each step, so that memory never holds up the sums.
template <int HEIGHT>
void tile(Rows left, Rows right, int depth, Rows result, const float* upcoming) {
  Floats sums[HEIGHT][VECTORS] = {};
  for (int k = 0; k < depth; k++) {
    __builtin_prefetch(upcoming + 16 * k, 0, 2);
#pragma GCC unroll 6
    for (int r = 0; r < HEIGHT; r++)
#pragma GCC unroll 4
      for (int v = 0; v < VECTORS; v++) sums[r][v] += left[r][k] * at(right[k] + v * LANES);
  }
#pragma GCC unroll 6
  for (int r = 0; r < HEIGHT; r++)
#pragma GCC unroll 4
    for (int v = 0; v < VECTORS; v++) at(result[r] + v * LANES) = sums[r][v];
}

constexpr decltype(&tile<1>) TILES[] = {tile<1>, tile<2>, tile<3>, tile<4>, tile<5>, tile<6>};

// The product of `left` and one panel of columns.
void multiply(Rows left, int height, Rows right, int depth, Rows result, const float* upcoming) {
  for (int r = 0; r < height; r += ROWS) {
    const float* fetched = upcoming + std::min(r / ROWS * 16, PANEL - 16) * depth;
    TILES[std::min(ROWS, height - r) - 1]({left[r], left.step}, right, depth,
                                          {result[r], result.step}, fetched);
  }
}

// t + sin²t, by the series of (1 - cos 2t) / 2 for the nearest t within a quarter turn of zero.
Floats snake(Floats t) {
  constexpr float ROUNDER = 12582912;  // 1.5 * 2^23, which leaves no bits for a fraction.
  constexpr float PI_HIGH = 3.140625f, PI_LOW = M_PI - 3.140625;
  const Floats half_turns = (t * float(M_1_PI) + ROUNDER) - ROUNDER;
  const Floats near = t - half_turns * PI_HIGH - half_turns * PI_LOW, square = near * near;
  Floats series = Floats{} + 1.f;
#pragma GCC unroll 8
  for (int n = 9; n > 1; n--) series = 1.f - series * (square * (2.f / (n * (2 * n - 1))));
  return t + square * series;
}

}  // namespace

// As in blocks.py. `mixing` is (product, panel, channel in, column of the panel).
struct Layer {
  float *forward, *mixing, *back, *bias;
  int32_t channels, taps, dilation, tile, products;
};

extern "C" int panel_width() { return PANEL; }

// Fills rows `start` to `stop` of `output`, and adds each channel's sum and sum of squares to
// `sums`. `affine` is each channel's gain, and then its shift. `skip` may be null.
extern "C" void apply_layer(const Layer* layer, const float* input, const float* affine,
                            const float* skip, int64_t length, int64_t start, int64_t stop,
                            float* output, double* sums) {
  const auto [forward, mixing, back, bias, channels, taps, dilation, tile, products] = *layer;
  const int kept = tile - taps + 1, stride = kept * dilation, margin = taps / 2 * dilation;
  const int strides = (stop - start + stride - 1) / stride, tiles = strides * dilation;
  const int64_t span = stride + 2 * margin, spread = int64_t(dilation) * channels;
  // One row for each product, and a spare. The odd length keeps rows out of each other's cache sets.
  const int64_t spectrum = tiles * channels + 16;
  thread_local std::vector<float> scratch;
  scratch.resize(std::max<size_t>(scratch.size(), (products + 1) * spectrum + span * channels + 16));
  float* aligned = scratch.data() + -(reinterpret_cast<uintptr_t>(scratch.data()) / 4) % 16;
  const Rows mixed{aligned, spectrum}, spectra{mixed[1], spectrum}, window{spectra[products], channels};

  for (int s = 0; s < strides; s++) {
    // Each window begins with the end of the last.
    const int reused = s ? 2 * margin : 0;
    std::copy_n(window[stride], reused * channels, window[0]);
    for (int row = reused; row < span; row++) {
      const int64_t time = start + s * stride - margin + row;
      for (int c = 0; c < channels; c += LANES)
        at(window[row] + c) = time < 0 || time >= length
            ? Floats{}
            : snake(at(input + time * channels + c) * at(affine + c) + at(affine + channels + c));
    }
    const float* next = input + std::min(start + (s + 1) * stride + margin, length) * channels;
    for (int c = 0; c < spread; c += PANEL)
      multiply({forward, tile}, products, {window[0] + c, spread}, tile,
               {spectra[0] + s * spread + c, spectrum}, next + c * kept);
  }

  // Each product's result takes the place of the input before its own.
  for (int p = 0; p < products; p++)
    for (int c = 0; c < channels; c += PANEL) {
      float* weights = mixing + (int64_t(p) * channels + c) * channels;
      multiply({spectra[p], channels}, tiles, {weights, PANEL}, channels, {mixed[p] + c, channels},
               weights + PANEL * channels);
    }

  for (int s = 0; s < strides; s++) {
    const int64_t first = (start + s * stride) * channels;
    const int rows = std::min<int64_t>(stride, stop - start - s * stride);
    for (int c = 0; c < spread; c += PANEL)
      multiply({back, products}, kept, {mixed[0] + s * spread + c, spectrum}, products,
               {window[0] + c, spread}, (skip ? skip : output) + first + c * kept);
    for (int c = 0; c < channels; c += LANES) {
      Floats sum = {}, squares = {};
      for (int row = 0; row < rows; row++) {
        const int64_t place = first + row * channels + c;
        const Floats value = at(window[row] + c) + at(bias + c) + (skip ? at(skip + place) : Floats{});
        at(output + place) = value;
        sum += value;
        squares += value * value;
      }
      for (int lane = 0; lane < LANES; lane++) {
        sums[c + lane] += sum[lane];
        sums[channels + c + lane] += squares[lane];
      }
    }
  }
}
