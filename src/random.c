/* xoshiro256++ (Blackman and Vigna, 2021), seeded by splitmix64, and the
 * ziggurat method for normals (Marsaglia and Tsang, 2000). */
#include "random.h"

#include <R_ext/Random.h>
#include <math.h>

#define LAYERS 256
/* The base layer's edge for which LAYERS layers of equal area end at 0. */
#define TAIL_START 3.6541528853610088
#define ROOT_HALF_PI 1.2533141373155003
#define GOLDEN_GAMMA UINT64_C(0x9e3779b97f4a7c15)

/* Layer i spans [0, edge[i]] by [height[i], height[i + 1]]. Layer 0 is widened
 * to hold the area of the tail. */
static double edge[LAYERS + 1], height[LAYERS + 1];

static double bell(double x) { return exp(-0.5 * x * x); }

void random_init(void) {
  const double area = TAIL_START * bell(TAIL_START) +
                      ROOT_HALF_PI * erfc(TAIL_START / sqrt(2.0));
  edge[0] = area / bell(TAIL_START);
  height[0] = 0;
  edge[1] = TAIL_START;
  height[1] = bell(TAIL_START);
  for (int i = 2; i < LAYERS; i++) {
    height[i] = height[i - 1] + area / edge[i - 1];
    edge[i] = sqrt(-2 * log(height[i]));
  }
  edge[LAYERS] = 0;
  height[LAYERS] = 1;
}

/* The output of splitmix64 from the state `key`; a bijection. */
static uint64_t splitmix(uint64_t key) {
  uint64_t z = key + GOLDEN_GAMMA;
  z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
  return z ^ (z >> 31);
}

static inline uint64_t rotate(uint64_t bits, int by) {
  return (bits << by) | (bits >> (64 - by));
}

static inline uint64_t next_bits(random_stream *stream) {
  uint64_t *const s = stream->state;
  const uint64_t bits = rotate(s[0] + s[3], 23) + s[0];
  const uint64_t shifted = s[1] << 17;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= shifted;
  s[3] = rotate(s[3], 45);
  return bits;
}

/* The top 53 bits as a number in [0, 1). */
static inline double to_unit(uint64_t bits) {
  return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

random_stream random_start(uint64_t seed, uint64_t number) {
  const uint64_t key = splitmix(splitmix(seed) + number);
  random_stream stream;
  for (uint64_t i = 0; i < 4; i++)
    stream.state[i] = splitmix(key + i * GOLDEN_GAMMA);
  return stream;
}

uint64_t random_seed_from_r(void) {
  uint64_t seed = 0;
  GetRNGstate();
  /* Not all of R's generators give 32 good bits a draw. */
  for (int i = 0; i < 4; i++)
    seed = (seed << 16) | (uint64_t)(unif_rand() * 65536);
  PutRNGstate();
  return seed;
}

/* A normal number given that it exceeds TAIL_START (Marsaglia, 1964). */
static inline double next_tail(random_stream *stream) {
  for (;;) {
    const double excess = -log(1 - to_unit(next_bits(stream))) / TAIL_START;
    const double bound = -2 * log(1 - to_unit(next_bits(stream)));
    if (excess * excess < bound)
      return TAIL_START + excess;
  }
}

/* The layer and the signed abscissa come from disjoint bits of one word. */
static inline double next_normal(random_stream *stream) {
  for (;;) {
    const uint64_t bits = next_bits(stream);
    const size_t layer = (size_t)(bits % LAYERS);
    const double x = (2 * to_unit(bits) - 1) * edge[layer];
    if (fabs(x) < edge[layer + 1])
      return x;
    if (layer == 0)
      return copysign(next_tail(stream), x);
    const double rise = height[layer + 1] - height[layer];
    if (height[layer] + rise * to_unit(next_bits(stream)) < bell(x))
      return x;
  }
}

void random_normals(random_stream *stream, size_t count, double *out) {
  /* A local copy can stay in registers. */
  random_stream local = *stream;
  for (size_t i = 0; i < count; i++)
    out[i] = next_normal(&local);
  *stream = local;
}

double random_hash(uint64_t key) { return to_unit(splitmix(key)); }
