/* The evidence at many smoothnesses, each a task of its own. */
#include <math.h>
#include <string.h>

#include "r_glue.h"
#include "r_routines.h"
#include "search.h"

static evidence_problem read_problem(SEXP problem) {
  return (evidence_problem){Rf_length(list_element(problem, "shift")),
                            list_reals(problem, "gram"),
                            list_reals(problem, "shift"),
                            list_reals(problem, "log_index"),
                            Rf_xlength(list_element(problem, "square")),
                            list_reals(problem, "log_information"),
                            list_reals(problem, "diagonal_log_index"),
                            list_reals(problem, "count"),
                            list_reals(problem, "square"),
                            list_number(problem, "residual"),
                            list_number(problem, "dof"),
                            list_number(problem, "offset"),
                            list_number(problem, "most_df")};
}

/* The dense part of a problem, or NULL if the model is indefinite. */
SEXP r_marginalise(SEXP likelihood, SEXP residual, SEXP observations) {
  const series_model model = read_model(likelihood);
  evidence_problem p;
  if (!evidence_marginalise(&model, Rf_asReal(residual),
                            Rf_asReal(observations), &p))
    return R_NilValue;
  const char *names[] = {"gram", "shift",  "log_index", "residual",
                         "dof",  "offset", ""};
  const double *parts[] = {p.gram,      p.shift, p.log_index,
                           &p.residual, &p.dof,  &p.offset};
  const R_xlen_t sizes[] = {
      (R_xlen_t)p.dense * p.dense, p.dense, p.dense, 1, 1, 1};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  for (int k = 0; k < LENGTH(out); k++)
    copy_reals(out, k, parts[k], sizes[k]);
  UNPROTECT(1);
  return out;
}

typedef struct {
  evidence_slice *slices; /* one for each thread */
  const double *smoothness;
  const tridiagonal *dense;
  const double *log_scale; /* for a surface */
  int scales;
  double *surface;
  const scale_range *ranges; /* for a search */
  scale_profile *profiles;
} evidence_job;

static void evidence_task(const void *context, ptrdiff_t index, int thread) {
  const evidence_job *job = context;
  evidence_slice *slice = job->slices + thread;
  evidence_reduce(slice, job->smoothness[index], job->dense[index]);
  if (job->ranges)
    search_scale(slice, job->ranges[index], true, job->profiles + index);
  for (int k = 0; k < job->scales; k++)
    job->surface[index * job->scales + k] =
        evidence_at(slice, job->log_scale[k]).log_evidence;
}

static void run_job(SEXP settings, SEXP smoothness, evidence_job job) {
  const evidence_problem problem = read_problem(settings);
  const int count = LENGTH(smoothness), threads = machine_threads(count);
  job.smoothness = REAL_RO(smoothness);
  job.dense = evidence_tridiagonals(&problem, job.smoothness, count);
  double smoothest = 0;
  for (int i = 0; i < count; i++)
    smoothest = fmax(smoothest, job.smoothness[i]);
  job.slices = workspace((size_t)threads, sizeof(evidence_slice));
  for (int i = 0; i < threads; i++)
    job.slices[i] = evidence_allocate(&problem, smoothest);
  const double evaluations = job.ranges ? 250 : job.scales;
  const double terms = problem.dense + fmin((double)problem.diagonal, 4000);
  machine_run(evidence_task, &job, count,
              5 * (double)problem.diagonal + 10 * evaluations * terms);
}

/* A matrix of log evidences, with a row for each scale. */
SEXP r_evidence(SEXP problem, SEXP smoothness, SEXP log_scale) {
  SEXP out = PROTECT(zero_matrix(LENGTH(log_scale), LENGTH(smoothness)));
  run_job(problem, smoothness,
          (evidence_job){.log_scale = REAL_RO(log_scale),
                         .scales = LENGTH(log_scale),
                         .surface = REAL(out)});
  UNPROTECT(1);
  return out;
}

const scale_range *read_scales(SEXP set) {
  const int count = LENGTH(list_element(set, "smoothness"));
  scale_range *ranges = workspace((size_t)count, sizeof(scale_range));
  for (int i = 0; i < count; i++)
    ranges[i] = (scale_range){
        list_reals(set, "lower")[i],        list_reals(set, "upper")[i],
        list_number(set, "multiples") != 0, list_number(set, "power"),
        list_number(set, "reward"),         list_number(set, "spare"),
        list_number(set, "absent")};
  return ranges;
}

SEXP r_search_scale(SEXP problem, SEXP set) {
  SEXP smoothness = list_element(set, "smoothness");
  const int count = LENGTH(smoothness);
  const scale_range *ranges = read_scales(set);
  scale_profile *found = workspace((size_t)count, sizeof(scale_profile));
  run_job(problem, smoothness,
          (evidence_job){.ranges = ranges, .profiles = found});

  const char *names[] = {
      "smoothness", "scale",     "log_evidence", "objective", "effective_df",
      "residual",   "log_total", "node",         "mass",      ""};
  SEXP out = PROTECT(Rf_allocVector(VECSXP, count));
  for (int i = 0; i < count; i++) {
    const scale_profile *p = found + i;
    const double numbers[] = {REAL_RO(smoothness)[i],
                              exp(p->log_scale),
                              p->best.log_evidence +
                                  list_number(problem, "offset"),
                              p->objective,
                              p->best.effective_df,
                              p->best.residual,
                              p->log_total};
    SEXP one = SET_VECTOR_ELT(out, i, Rf_mkNamed(VECSXP, names));
    int k = 0;
    for (; k < (int)(sizeof numbers / sizeof *numbers); k++)
      copy_reals(one, k, numbers + k, 1);
    copy_reals(one, k, p->node, SCALE_NODES);
    copy_reals(one, k + 1, p->mass, SCALE_NODES);
  }
  UNPROTECT(1);
  return out;
}
