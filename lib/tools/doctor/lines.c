#include "tools/doctor/lines.h"

#include "base/error.h"
#include "base/util.h"
#include "binary/span.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define MAX_LOG_BYTES UMX_GIB
#define DIGITS "0123456789"

enum { MAX_REPEATS = 10000 };

static size_t colour_length(const char *text)
{
    static const char *const escapes[] = {"\x1b[",  "^[[",           "\\x1b[",
                                          "\\033[", "\\u001b[",      "\\e[",
                                          "#033[",  "\xe2\x90\x9b[", "\xef\xbf\xbd["};
    for (size_t i = 0; i < UMX_COUNT(escapes); i++) {
        if (text[0] != escapes[i][0] || !umx_starts_with(text, escapes[i]))
            continue;
        size_t length = strlen(escapes[i]) + strspn(text + strlen(escapes[i]), DIGITS ";");
        return isalpha((unsigned char)text[length]) ? length + 1 : 0;
    }
    /* A colour code that has lost its escape character. */
    size_t digits = text[0] == '[' ? strspn(text + 1, DIGITS ";") : 0;
    return digits && text[1 + digits] == 'm' ? digits + 2 : 0;
}

static size_t blank_length(const char *text)
{
    if (text[0] == ' ' || text[0] == '\t')
        return 1;
    return (text[0] == '\xc2' && text[1] == '\xa0') || (text[0] == '\\' && text[1] == 't') ? 2 : 0;
}

static void clean(char *line)
{
    char *to = line;
    for (const char *from = line; *from;) {
        size_t skipped = 0;
        if (!isalnum((unsigned char)*from) && !(skipped = colour_length(from))) {
            skipped = blank_length(from);
            if (skipped && to > line && to[-1] != ' ')
                *to++ = ' ';
        }
        if (!skipped && !iscntrl((unsigned char)*from))
            *to++ = *from;
        from += skipped ? skipped : 1;
    }
    to[to > line && to[-1] == ' ' ? -1 : 0] = '\0';
}

/* Reads a rank's label: "3: " from srun, "[1,3]<stderr>:" from mpirun, or "[3] " or "[rank3]:" from
 * other launchers. Returns the rank, or -1. */
static long label_at(const char *word)
{
    /* A number of more than six digits is a time. */
    static const char *const forms[] = {"%6ld:%n", "[%6ld]%n", "[%*d,%6ld]%n", "[rank%6ld]%n"};
    for (size_t i = 0; i < UMX_COUNT(forms); i++) {
        long rank;
        int length = 0;
        if (sscanf(word, forms[i], &rank, &length) == 1 && length && (i > 0 || word[length] == ' '))
            return rank;
    }
    return -1;
}

/* One launcher can run another, so all labels on the line are combined into one number. */
static long rank_in(const char *text, size_t length)
{
    long rank = -1;
    char word[32];
    for (size_t at = 0; at < length; at++) {
        bool starts = at == 0 || strchr(" \">|`'", text[at - 1]) ||
                      (at > 1 && umx_starts_with(text + at - 2, ">:"));
        if (!starts || (text[at] != '[' && !isdigit((unsigned char)text[at])))
            continue;
        snprintf(word, sizeof word, "%.31s", text + at);
        long label = label_at(word);
        if (label >= 0)
            rank = ((rank + 1) * 1000003 + label) % INT32_MAX;
    }
    return rank;
}

int umx_stamp_level(const char *text)
{
    for (const char *at = text; (at = strchr(at, ':')); at++) {
        if (at[1] < '0' || at[1] > '5' || at[2] != ':')
            continue;
        const char *suffix = at + strcspn(at, " ");
        if (memmem(at, (size_t)(suffix - at), ".cpp", 4) ||
            memmem(at, (size_t)(suffix - at), ".hpp", 4))
            return at[1] - '0';
    }
    return -1;
}

struct umx_line umx_line_of(char *text)
{
    clean(text);
    struct umx_line line = {text, -1, -1, umx_stamp_level(text), false};
    const char *stamp = strstr(text, " us:"), *source = stamp ? strstr(text, ".cpp") : NULL;
    line.stamped = stamp;
    line.rank = rank_in(text, source ? (size_t)(source - text) : strnlen(text, 80));
    if (!stamp)
        return line;
    const char *after = stamp + strlen(" us:");
    after += strspn(after, " ");
    after += umx_starts_with(after, "[pid:") ? strlen("[pid:") : 0;
    if (isdigit((unsigned char)after[after[0] == ' ']))
        line.pid = strtol(after, NULL, 10);
    return line;
}

static umx_status refuse_binary(const char *start)
{
    static const char *const kinds[][2] = {
        {"\x7f"
         "ELF",
         "a program, not a log; give it without --log"},
        {"\x1f\x8b", "compressed; pipe it in: zcat FILE | umx doctor --log -"},
        {"\x28\xb5\x2f\xfd", "compressed; pipe it in: zstdcat FILE | umx doctor --log -"},
        {"\xfd"
         "7zXZ",
         "compressed; pipe it in: xzcat FILE | umx doctor --log -"},
        {"PK\x03\x04", "a zip file; unpack the log first"},
    };
    for (size_t i = 0; i < UMX_COUNT(kinds); i++)
        if (umx_starts_with(start, kinds[i][0]))
            return umx_fail(UMX_ERR_UNSUPPORTED, "it is %s", kinds[i][1]);
    return UMX_OK;
}

static void skip_line_feed(FILE *stream)
{
    int byte = getc_unlocked(stream);
    if (byte == 0) /* UTF-16 */
        byte = getc_unlocked(stream);
    if (byte != '\n' && byte != EOF)
        ungetc(byte, stream);
}

/* In a Windows path such as C:\rocm\new, the backslashes do not start escapes. */
static bool ends_in_drive(const char *text, size_t length)
{
    return length >= 3 && text[length - 1] == '\\' && text[length - 2] == ':' &&
           isupper((unsigned char)text[length - 3]) &&
           (length == 3 || !isalnum((unsigned char)text[length - 4]));
}

/* Reads one line. The two characters \n also end a line, since logs are often pasted from JSON.
 * NULs are dropped, since a killed job can leave them in its output.
 * @return How many bytes were read, or 0 at the end of the stream. */
static size_t read_line(FILE *stream, char text[UMX_LINE_BYTES])
{
    size_t length = 0, taken = 0;
    bool has_drive = false;
    for (int byte; taken < UMX_LINE_BYTES - 1 && (byte = getc_unlocked(stream)) != EOF;) {
        has_drive |= ends_in_drive(text, length);
        bool spelt =
            (byte == 'n' || byte == 'r') && !has_drive && length > 0 && text[length - 1] == '\\';
        taken++;
        length -= spelt;
        if (byte == '\r')
            skip_line_feed(stream);
        if (spelt || byte == '\n' || byte == '\r')
            break;
        if (byte)
            text[length++] = (char)byte;
    }
    text[length] = '\0';
    return taken;
}

struct flood {
    char line[UMX_LINE_BYTES];
    size_t repeats;
};

/* A stuck program can print one line without end, and searching each copy would take minutes. */
static bool is_flood(struct flood *flood, const char *text)
{
    if (strcmp(flood->line, text) == 0)
        return ++flood->repeats > MAX_REPEATS;
    memcpy(flood->line, text, strlen(text) + 1);
    flood->repeats = 0;
    return false;
}

umx_status umx_lines_visit(FILE *stream, umx_status (*visit)(const char *row, void *context),
                           void *context)
{
    char text[UMX_LINE_BYTES] = "";
    struct flood flood = {0};
    struct stat file;
    bool too_long = fstat(fileno(stream), &file) == 0 && (size_t)file.st_size > MAX_LOG_BYTES;
    for (size_t total = 0, taken; !too_long && (taken = read_line(stream, text));) {
        if (total == 0)
            UMX_TRY(refuse_binary(text));
        total += taken;
        too_long = total > MAX_LOG_BYTES;
        if (!is_flood(&flood, text))
            UMX_TRY(visit(text, context));
    }
    if (too_long)
        return umx_fail(UMX_ERR_OVERFLOW,
                        "it is past the limit of 1 GiB; keep the lines that start with :1:");
    return ferror(stream) ? umx_fail(UMX_ERR_IO, "%s", strerror(errno)) : UMX_OK;
}
