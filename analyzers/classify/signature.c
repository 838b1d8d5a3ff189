#include "analyzers/classify/signature.h"

#include "base/number.h"

static const char ANONYMOUS[] = "(anonymous namespace)";

bool is_identifier_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool take_identifier(Slice *rest, Slice *identifier) {
  while (rest->begin < rest->end) {
    *identifier = (Slice){rest->begin, rest->begin};
    while (identifier->end < rest->end && is_identifier_character(*identifier->end))
      identifier->end++;
    rest->begin = slice_starts_with(*rest, ANONYMOUS) ? rest->begin + strlen(ANONYMOUS)
                                                      : identifier->end + (slice_length(*identifier) == 0);
    if (slice_length(*identifier) > 0 && !slice_starts_with(*rest, "::"))
      return true;
  }
  return false;
}

// In a mangled name, an identifier follows its length.
static bool take_counted(const char **p, const char *end, Slice *identifier) {
  char *text;
  unsigned long length = is_digit(**p) ? strtoul(*p, &text, 10) : 0;
  if (length == 0)
    return false;
  *identifier = (Slice){text, text + min_size(length, (size_t)(end - text))};
  *p = identifier->end;
  return true;
}

static void add_path(const char **p, const char *end, bool is_nested, Buffer *out) {
  Slice identifier;
  for (size_t count = 0; count == 0 || is_nested; count++) {
    *p += **p == 'L'; // a static function
    if (!take_counted(p, end, &identifier))
      return;
    buffer_add(out, count ? "::" : "");
    buffer_add_slice(out, identifier);
  }
}

// Spells out the function, and then the identifiers and numbers among its arguments. That is all that names
// are needed for, and profilers leave a name mangled where a full demangler has failed on it.
static const char *spell_out(const char *mangled, Buffer *out) {
  const char *end = mangled + strlen(mangled), *p = mangled + strlen("_Z");
  bool is_nested = *p == 'N';
  p += is_nested;
  buffer_add(out, "void ");
  add_path(&p, end, is_nested, out);
  buffer_add(out, "<");
  while (p < end) {
    size_t digits = *p == 'L' && p[1] ? strspn(p + 2, "0123456789") : 0;
    if (digits > 0 && p[2 + digits] == 'E') { // a constant, such as Li64E
      buffer_append(out, p + 2, digits);
      p += 2 + digits;
    } else if (*p == 'S' || *p == 'T') { // a reference to an earlier part, such as S4_
      p += 1 + strspn(p + 1, "0123456789");
    } else if (starts_with(p, "DF16")) {
      buffer_add(out, p[4] == 'b' ? "bf16" : "half");
      p += strlen("DF16");
    } else if (*p >= '1' && *p <= '9') {
      add_path(&p, end, true, out);
    } else {
      p++;
      continue;
    }
    buffer_add(out, " ");
  }
  buffer_add(out, ">");
  return buffer_text(out);
}

// Expressions among template arguments are in parentheses, and may compare with < and >.
static const char *past_brackets(const char *p) {
  size_t angles = 0, parentheses = 0;
  do {
    if (*p == '(' || (*p == ')' && parentheses > 0))
      parentheses = *p == '(' ? parentheses + 1 : parentheses - 1;
    else if (parentheses == 0 && (*p == '<' || *p == '>'))
      angles = *p == '<' ? angles + 1 : angles - 1;
  } while (*++p && angles + parentheses > 0);
  return p;
}

// Reads a type or a function with its namespaces, and returns where that ends.
static const char *read_path(const char *p, Signature *signature) {
  signature->qualified.begin = p;
  for (;; p += strlen("::")) {
    signature->function.begin = p;
    p += starts_with(p, ANONYMOUS) ? strlen(ANONYMOUS) : 0;
    while (is_identifier_character(*p))
      p++;
    signature->qualified.end = signature->function.end = p;
    p = *p == '<' ? past_brackets(p) : p;
    if (!starts_with(p, "::"))
      return p;
  }
}

static bool is_trailer(const char *text) {
  return !*text || starts_with(text, " [") || strcmp(text, " const") == 0 || strcmp(text, ".kd") == 0 ||
         strcmp(text, "...") == 0;
}

bool signature_parse(const char *name, Buffer *spare, Signature *signature) {
  spare->count = 0;
  const char *text = starts_with(name, "_Z") ? spell_out(name, spare) : name, *p = read_path(text, signature);
  bool has_result = *p == ' ' && (starts_with(text, "void ") || starts_with(text, "std::enable_if"));
  p = has_result ? read_path(p + 1, signature) : p;
  signature->details = slice_of(signature->function.end);
  bool is_signature = slice_length(signature->function) > 0 &&
                      (has_result || *signature->details.begin == '<' || *signature->details.begin == '(') &&
                      is_trailer(*p == '(' ? past_brackets(p) : p);
  if (!is_signature)
    *signature = (Signature){slice_of(name), slice_of(name), slice_of("")};
  return is_signature;
}
