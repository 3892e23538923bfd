/* The rates of the chain that stands for a diffusion on two axes. Its diffusion
 * matrix is exp(log scale) D, and its drift is that times the force
 * -grad(energy) + grad(log scale) + R grad(stream function), for a fixed matrix
 * R. With no stream function the chain obeys detailed balance, and its
 * stationary density is exp(-energy). */
#ifndef SERIESBAYES_GENERATOR_FIELD_H
#define SERIESBAYES_GENERATOR_FIELD_H

#include "law.h"

/* The last two are the stream function's slopes along the axes. */
enum { ENERGY, LOG_SCALE, STREAM, FIELDS = STREAM + AXES };

typedef struct {
  lattice_shape shape;
  double *field[FIELDS]; /* at the cells' centres */
  const double *bias;    /* added to the energy; or NULL */
  /* Half the work of the rotational force over a jump up each way, for a unit
   * slope of the stream function along each axis. */
  const double *turn;
  double weight[MOST_WAYS]; /* see field_weights() */
  double fastest;     /* field_trace() times the scale levels off at this; 0 for
                         never */
  const double *work; /* added to the energy's fall in each jump; or NULL */
} field_process;

INLINE double field_trace(const field_process *process) {
  return process->weight[0] + process->weight[1] + 2 * process->weight[2];
}

INLINE double field_energy(const field_process *process, int cell) {
  return process->field[ENERGY][cell] +
         (process->bias ? process->bias[cell] : 0);
}

/* Splits a diffusion matrix among the ways, as the rate of a jump along each.
 * `diffusion` holds its diagonal in cells^2 and Fisher's z of its correlation.
 * `slopes` takes each weight's in the diagonal's logs and in z. A weight may be
 * a little negative. */
void field_weights(const lattice_shape *shape, const double diffusion[3],
                   double weight[MOST_WAYS], double slopes[MOST_WAYS][3]);

/* Each of the first five has a value for every jump from every cell, and the
 * others for every cell. */
typedef struct {
  double *rate, *by_weight, *by_energy, *by_turn,
      *by_scale;         /* and its slopes */
  double *total, *speed; /* as for chain_room() */
  double *rotation;      /* that part of the speed */
} field_rates;

/* Main thread only. */
field_rates field_allocate(const lattice_shape *shape);

void field_fill(const field_process *process, int cell, const field_rates *out);

/* After law_backward(): turns the slopes in the rates into those in each field,
 * which are left in the work's arrays, and adds up those in each weight. */
void field_adjoint(const field_process *process, const field_rates *rates,
                   const law_work *work, lanes by_weight[MOST_WAYS]);

#endif
