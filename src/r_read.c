/* Finds the header lines that stand among a file's rows, where fread() would
 * stop, and copies the rows between them. The rows never enter R. Positions
 * count bytes from 1; ranges include both ends. */
#define _FILE_OFFSET_BITS 64

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "r_glue.h"
#include "r_routines.h"

enum { BUFFER_BYTES = 1 << 18, BLOCK_BYTES = 128 };
enum { LINE, FROM, TEXT, ENDED };

typedef struct {
  int64_t line, from;
} line_place;

typedef struct {
  FILE *input;
  SEXP leads, found;
  bool opens_lead[UCHAR_MAX + 1], numeric_lead, ended;
  char anywhere, eol, *buffer;
  size_t buffer_size;
  double rows_to_list, most_rows;
  R_xlen_t count;
  line_place filled[2]; /* the last two lines seen not to be blank */
} line_scan;

static const char *path_of(SEXP file) {
  return Rf_translateChar(STRING_ELT(file, 0));
}

static bool seek_to(FILE *input, int64_t position) {
#ifdef _WIN32
  return _fseeki64(input, position - 1, SEEK_SET) == 0;
#else
  return fseeko(input, (off_t)(position - 1), SEEK_SET) == 0;
#endif
}

static void resize_found(SEXP found, R_xlen_t length) {
  for (int i = LINE; i <= TEXT; i++)
    SET_VECTOR_ELT(found, i, Rf_xlengthgets(VECTOR_ELT(found, i), length));
}

static void list_line(line_scan *scan, line_place place, const char *text,
                      size_t length) {
  while (length > 0 && text[length - 1] == '\r')
    length--;
  if (length > INT_MAX || memchr(text, 0, length))
    Rf_error("it is binary, damaged or UTF-16. Save it as text in UTF-8");
  if (scan->count == XLENGTH(VECTOR_ELT(scan->found, LINE)))
    resize_found(scan->found, 2 * scan->count + 64);
  REAL(VECTOR_ELT(scan->found, LINE))[scan->count] = (double)place.line;
  REAL(VECTOR_ELT(scan->found, FROM))[scan->count] = (double)place.from;
  SET_STRING_ELT(VECTOR_ELT(scan->found, TEXT), scan->count++,
                 Rf_mkCharLen(text, (int)length));
}

static bool is_blank(const char *text, size_t length) {
  for (const char *at = text + length; at > text; at--)
    if (at[-1] != ' ' && at[-1] != '\t' && at[-1] != '\r')
      return false;
  return true;
}

static bool has_lead(const line_scan *scan, const char *text, size_t length) {
  if (scan->opens_lead[(unsigned char)text[0]])
    for (R_xlen_t i = 0; i < XLENGTH(scan->leads); i++) {
      const char *const lead = CHAR(STRING_ELT(scan->leads, i));
      if (strlen(lead) <= length && memcmp(text, lead, strlen(lead)) == 0)
        return true;
    }
  return scan->anywhere && memchr(text, scan->anywhere, length);
}

static bool opens_number(char byte) {
  return ((unsigned char)(byte - '+') <= '9' - '+') | (byte == ' ');
}

/* The bytes of the lines from `text` on that are plainly rows, found a block at
 * a time by a loop that compilers vectorise. Adds their number to `count`.
 * text[-1] must be a line end, and is not counted. */
static size_t skip_rows(const line_scan *scan, const char *text,
                        const char *end, int64_t *count) {
  const char eol = scan->eol, anywhere = scan->anywhere, *at = text - 1;
  int64_t ends = 0;
  for (; end - at > BLOCK_BYTES; at += BLOCK_BYTES) {
    unsigned char found = 0, odd = 0;
    for (int i = 0; i < BLOCK_BYTES; i++) {
      const bool space = (at[i] == ' ') | (at[i] == '\t');
      const bool closing = (at[i + 1] == '\n') | (at[i + 1] == '\r');
      const bool ending = at[i] == eol, worded = !opens_number(at[i + 1]);
      const bool marked = at[i] == anywhere;
      found = (unsigned char)(found + ending);
      odd |= (unsigned char)((ending & worded) | (space & closing) | marked);
    }
    if (odd)
      break;
    ends += found;
  }
  if (ends == 0)
    return 0;
  while (at[-1] != eol)
    at--;
  *count += ends - 1;
  return (size_t)(at - text);
}

/* Fills the buffer from a position on, and returns the bytes of whole lines.
 * As for fread(), lines end in CR only in a file that has no LF. */
static size_t fill_buffer(line_scan *scan, int64_t from) {
  for (;; scan->buffer = R_alloc(scan->buffer_size *= 4, 1)) {
    const bool placed = seek_to(scan->input, from);
    size_t size = fread(scan->buffer, 1, scan->buffer_size, scan->input);
    if (!placed || ferror(scan->input))
      Rf_error("the system failed to read it");
    const bool whole = size < scan->buffer_size;
    if (from == 1)
      scan->eol = memchr(scan->buffer, '\n', size) ? '\n' : '\r';
    while (!whole && size > 0 && scan->buffer[size - 1] != scan->eol)
      size--;
    if (whole || size > 0)
      return size;
  }
}

/* Lists lines from `place` on, and returns the place where it stopped. */
static line_place scan_lines(line_scan *scan, line_place place) {
  double rows = 0, list_until = scan->rows_to_list;
  size_t size;
  while (rows < scan->most_rows && (size = fill_buffer(scan, place.from)) > 0) {
    const char *text = scan->buffer, *const end = text + size;
    size_t unskipped = 0;
    scan->ended = end[-1] == scan->eol;
    while (text < end && rows < scan->most_rows) {
      if (unskipped > 2 * BLOCK_BYTES && rows >= list_until &&
          !scan->numeric_lead) {
        const size_t skipped = skip_rows(scan, text, end, &place.line);
        text += skipped;
        place.from += (int64_t)skipped;
        unskipped = 0;
      }
      const char *const eol = memchr(text, scan->eol, (size_t)(end - text));
      const size_t length = (size_t)((eol ? eol : end) - text);
      const bool blank = is_blank(text, length);
      const bool row = !blank && !has_lead(scan, text, length);
      if (!row || rows < list_until)
        list_line(scan, place, text, length);
      if (row)
        rows++;
      else
        list_until = fmax(list_until, rows + 1);
      if (!blank) {
        scan->filled[0] = scan->filled[1];
        scan->filled[1] = place;
      }
      text += length + (eol != NULL);
      place.from += (int64_t)length + (eol != NULL);
      place.line++;
      unskipped += length + 1;
    }
    R_CheckUserInterrupt();
  }
  return place;
}

static SEXP scan_file(void *data) {
  line_scan *const scan = data;
  line_place end = scan_lines(scan, (line_place){1, 1});
  if (isinf(scan->most_rows)) {
    const double *const lines = REAL(VECTOR_ELT(scan->found, LINE));
    while (scan->count > 0 && lines[scan->count - 1] >= scan->filled[0].line)
      scan->count--;
    scan->rows_to_list = INFINITY;
    end = scan_lines(scan, scan->filled[0]);
  }
  list_line(scan, end, "", 0);
  resize_found(scan->found, scan->count);
  SET_VECTOR_ELT(scan->found, ENDED, Rf_ScalarLogical(scan->ended));
  return scan->found;
}

static void close_input(void *data) { fclose(((line_scan *)data)->input); }

/* Lists the lines that are blank, start with one of `leads` or hold the
 * character `anywhere` ("" for none). All others are rows. Also lists the row
 * after each such line, the first rows[0] rows, at least the last two filled
 * lines, and an empty line that stands for the end. Stops after rows[1] rows,
 * which is rows[0] or infinite. Returns list(line, from, text, ended); `ended`
 * is false if the last line has no line end. */
SEXP r_find_lines(SEXP file, SEXP rows, SEXP leads, SEXP anywhere) {
  const char *names[] = {"line", "from", "text", "ended", ""};
  line_scan scan = {.leads = leads,
                    .anywhere = CHAR(STRING_ELT(anywhere, 0))[0],
                    .buffer = R_alloc(BUFFER_BYTES, 1),
                    .buffer_size = BUFFER_BYTES,
                    .rows_to_list = REAL_RO(rows)[0],
                    .most_rows = REAL_RO(rows)[1],
                    .filled = {{1, 1}, {1, 1}}};
  for (R_xlen_t i = 0; i < XLENGTH(leads); i++) {
    const char first = CHAR(STRING_ELT(leads, i))[0];
    scan.opens_lead[(unsigned char)first] = true;
    scan.numeric_lead |= opens_number(first);
  }
  scan.found = PROTECT(Rf_mkNamed(VECSXP, names));
  for (int i = LINE; i <= TEXT; i++)
    SET_VECTOR_ELT(scan.found, i,
                   Rf_allocVector(i == TEXT ? STRSXP : REALSXP, 0));
  scan.input = fopen(path_of(file), "rb");
  if (!scan.input)
    Rf_error("it cannot be opened");
  setvbuf(scan.input, NULL, _IONBF, 0);
  R_ExecWithCleanup(scan_file, &scan, close_input, &scan);
  UNPROTECT(1);
  return scan.found;
}

/* Short ranges are gathered, as a few large writes cost far less than many. */
static bool copy_ranges(FILE *input, FILE *output, const double *from,
                        const double *to, R_xlen_t count, char *buffer) {
  size_t held = 0;
  for (R_xlen_t i = 0; i < count; i++) {
    if (!seek_to(input, (int64_t)from[i]))
      return false;
    for (double left = to[i] - from[i] + 1; left > 0;) {
      const size_t size = (size_t)fmin(left, (double)(BUFFER_BYTES - held));
      if (fread(buffer + held, 1, size, input) != size)
        return false;
      left -= (double)size;
      held = (held + size) % BUFFER_BYTES;
      if (held == 0 && fwrite(buffer, 1, BUFFER_BYTES, output) != BUFFER_BYTES)
        return false;
    }
  }
  return fwrite(buffer, 1, held, output) == held;
}

/* Appends the ranges from[i] to to[i] of `file` to the file `target`. */
SEXP r_copy_ranges(SEXP file, SEXP from, SEXP to, SEXP target) {
  const char *const source = path_of(file), *const sink = path_of(target);
  const double *const starts = REAL_RO(from), *const ends = REAL_RO(to);
  const R_xlen_t count = XLENGTH(from);
  char *const buffer = R_alloc(BUFFER_BYTES, 1);
  FILE *const input = fopen(source, "rb");
  if (!input)
    Rf_error("it cannot be opened");
  FILE *const output = fopen(sink, "ab");
  bool copied = false;
  if (output) {
    setvbuf(input, NULL, _IONBF, 0);
    setvbuf(output, NULL, _IONBF, 0);
    copied = copy_ranges(input, output, starts, ends, count, buffer);
    copied = fclose(output) == 0 && copied;
  }
  fclose(input);
  if (!copied)
    Rf_error("its rows cannot be copied to tempdir(), which may be full");
  return R_NilValue;
}
