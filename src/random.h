/* A stream of random numbers that owes nothing to R's state, so that worker
 * threads can use it and bands leave .Random.seed alone. */
#ifndef SERIESBAYES_RANDOM_H
#define SERIESBAYES_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t state[4];
} random_stream;

/* Fills the constant tables; called once, when the library is loaded. */
void random_init(void);
/* The number of a seed's stream where it has but one. */
#define LONE_STREAM UINT64_MAX

/* Streams with different (seed, number) are independent. */
random_stream random_start(uint64_t seed, uint64_t number);
/* A seed taken from R's generator. Main thread only. */
uint64_t random_seed_from_r(void);
void random_normals(random_stream *stream, size_t count, double *out);
/* A uniform number in [0, 1) that depends on `key` alone. */
double random_hash(uint64_t key);

#endif
