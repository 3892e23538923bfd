/* Finds the header lines that stand among a file's rows, where fread() would
 * stop, and copies the rows between them. Through R's strings that takes
 * tens of times as long as fread() itself. */
#define _FILE_OFFSET_BITS 64

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "r_glue.h"
#include "r_routines.h"

#ifdef _WIN32
#undef fseeko
#define fseeko _fseeki64
#endif

enum { FROM, TO, TEXT, BUFFER_BYTES = 1 << 18 };

typedef struct {
  FILE *input;
  SEXP words, found;
  R_xlen_t count;
  double most, offset;     /* offset: the file's bytes before `begin` */
  const char *begin, *end; /* whole lines */
} line_search;

static int ends_line(char byte) { return byte == '\n' || byte == '\r'; }

static int is_space(char byte) {
  return byte == ' ' || byte == '\t' || ends_line(byte);
}

static void resize(SEXP found, R_xlen_t length) {
  for (int i = FROM; i <= TEXT; i++)
    SET_VECTOR_ELT(found, i, Rf_xlengthgets(VECTOR_ELT(found, i), length));
}

/* Lists the line that holds `at`, and returns the start of the next. */
static const char *list_line(line_search *search, const char *at) {
  const char *from = at, *next;
  while (from > search->begin && !ends_line(from[-1]))
    from--;
  while (at < search->end && !ends_line(*at))
    at++;
  for (next = at; next < search->end && *next == '\r';)
    next++;
  next = next < search->end && *next == '\n' ? next + 1 : at + (next > at);
  if (memchr(from, 0, (size_t)(at - from)))
    Rf_error("it is binary, damaged or UTF-16. Save it as text in UTF-8");
  const SEXP found = search->found;
  const R_xlen_t i = search->count++;
  if (i == XLENGTH(VECTOR_ELT(found, FROM)))
    resize(found, 2 * i + 64);
  const double before = search->offset + (double)(from - search->begin);
  SET_REAL_ELT(VECTOR_ELT(found, FROM), i, before);
  SET_REAL_ELT(VECTOR_ELT(found, TO), i, before + (double)(next - from));
  SET_STRING_ELT(VECTOR_ELT(found, TEXT), i,
                 Rf_mkCharLen(from, (int)(at - from)));
  return next;
}

static void list_word(line_search *search, const char *word) {
  const size_t length = strlen(word);
  const char *at = search->begin, *const end = search->end;
  while (at < end && (double)search->count < search->most) {
    if (length > 0 && !(at = memchr(at, *word, (size_t)(end - at))))
      return;
    const int holds = length <= (size_t)(end - at) && !is_space(*at) &&
                      memcmp(at, word, length) == 0;
    at = holds ? list_line(search, at) : at + 1;
  }
}

static SEXP search_file(void *data) {
  line_search *const search = data;
  size_t size = BUFFER_BYTES, held = 0;
  char *buffer = R_alloc(size, 1);
  while (!feof(search->input) && (double)search->count < search->most) {
    if (held == size && size > 1 << 28)
      Rf_error("a line is longer than 500 MB");
    if (held == size)
      buffer = memcpy(R_alloc(size *= 2, 1), buffer, held);
    held += fread(buffer + held, 1, size - held, search->input);
    if (ferror(search->input))
      Rf_error("the system failed to read it");
    /* The last filled line waits for the next round, as it may go on. */
    const char *last = buffer + held;
    while (last > buffer && is_space(last[-1]))
      last--;
    while (last > buffer && !ends_line(last[-1]))
      last--;
    search->begin = buffer;
    search->end = feof(search->input) ? buffer + held : last;
    for (R_xlen_t i = 0; i < XLENGTH(search->words); i++)
      list_word(search, CHAR(STRING_ELT(search->words, i)));
    if (feof(search->input))
      list_line(search, last);
    search->offset += (double)(last - buffer);
    held -= (size_t)(last - buffer);
    memmove(buffer, last, held);
    R_CheckUserInterrupt();
  }
  resize(search->found, search->count);
  return search->found;
}

static void close_input(void *data) { fclose(((line_search *)data)->input); }

/* The lines that hold one of `words`, and the last line that is not blank, in
 * no order and perhaps twice. Every line that is not blank holds "". Stops
 * after `most`. Returns list(from, to, text): the number of bytes before each
 * line and before the next one, and the text without its line end. */
SEXP r_find_lines(SEXP file, SEXP words, SEXP most) {
  const char *names[] = {"from", "to", "text", ""};
  line_search search = {.words = words, .most = Rf_asReal(most)};
  search.found = PROTECT(Rf_mkNamed(VECSXP, names));
  for (int i = FROM; i <= TEXT; i++)
    SET_VECTOR_ELT(search.found, i,
                   Rf_allocVector(i == TEXT ? STRSXP : REALSXP, 0));
  search.input = fopen(Rf_translateChar(STRING_ELT(file, 0)), "rb");
  if (!search.input)
    Rf_error("it cannot be opened");
  R_ExecWithCleanup(search_file, &search, close_input, &search);
  UNPROTECT(1);
  return search.found;
}

/* Makes `copy` of the bytes after each from[i], up to to[i]. Short ranges are
 * gathered, as a few large writes cost far less than many. */
SEXP r_copy_ranges(SEXP file, SEXP from, SEXP to, SEXP copy) {
  const char *const target = Rf_translateChar(STRING_ELT(copy, 0));
  const double *const starts = REAL_RO(from), *const ends = REAL_RO(to);
  char *const buffer = R_alloc(2, BUFFER_BYTES);
  FILE *const input = fopen(Rf_translateChar(STRING_ELT(file, 0)), "rb");
  FILE *const output = fopen(target, "wb");
  int sound = input && output && !setvbuf(input, NULL, _IONBF, 0) &&
              !setvbuf(output, buffer + BUFFER_BYTES, _IOFBF, BUFFER_BYTES);
  for (R_xlen_t i = 0; sound && i < XLENGTH(from); i++) {
    sound = fseeko(input, (int64_t)starts[i], SEEK_SET) == 0;
    for (int64_t left = (int64_t)(ends[i] - starts[i]); sound && left > 0;
         left -= BUFFER_BYTES) {
      const size_t size = (size_t)(left < BUFFER_BYTES ? left : BUFFER_BYTES);
      sound = fread(buffer, 1, size, input) == size &&
              fwrite(buffer, 1, size, output) == size;
    }
  }
  if (input)
    fclose(input);
  if ((output && fclose(output) != 0) || !sound)
    Rf_error("its rows cannot be copied to tempdir(), which may be full");
  return R_NilValue;
}
