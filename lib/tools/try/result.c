#include "tools/try/result.h"

#include "base/util.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { SHOWN_BYTES = 60 };

static bool counts(const char *line, const struct result_rules *rules)
{
    return (!rules->match.given || regexec(&rules->match.regex, line, 0, NULL, 0) == 0) &&
           (!rules->ignore.given || regexec(&rules->ignore.regex, line, 0, NULL, 0) != 0);
}

umx_status result_read(FILE *stream, const struct result_rules *rules, struct result *result)
{
    struct stat file;
    *result = (struct result){0};
    if (fstat(fileno(stream), &file) == 0 && (size_t)file.st_size > RESULT_LIMIT_MIB * UMX_MIB)
        return umx_fail(UMX_ERR_OVERFLOW, "the program's result is past the limit of %d MiB",
                        RESULT_LIMIT_MIB);
    FILE *kept = open_memstream(&result->bytes, &result->length);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, stream)) > 0;) {
        length -= line[length - 1] == '\n';
        line[length] = '\0';
        if (!counts(line, rules))
            continue;
        fwrite(line, 1, (size_t)length, kept);
        fputc('\n', kept);
    }
    free(line);
    fclose(kept);
    return UMX_OK;
}

static bool starts_number(const char *text)
{
    text += *text == '-' || *text == '+';
    text += *text == '.';
    return isdigit((unsigned char)*text);
}

/* If both texts are at a number, and the numbers agree within the tolerance, moves past them. */
static bool pass_numbers(const char **own, const char **wanted, double tolerance)
{
    if (tolerance == 0 || !starts_number(*own) || !starts_number(*wanted))
        return false;
    char *own_end, *wanted_end;
    double a = strtod(*own, &own_end), b = strtod(*wanted, &wanted_end);
    if (!(fabs(a - b) <= tolerance * fmax(fabs(a), fabs(b))) || isinf(a) || isinf(b))
        return false;
    *own = own_end;
    *wanted = wanted_end;
    return true;
}

static bool lines_agree(const char *own, const char *wanted, double tolerance)
{
    while (*own != '\n' && *wanted != '\n') {
        if (pass_numbers(&own, &wanted, tolerance))
            continue;
        /* Two numbers that disagree can still end in the same digits. */
        if (*own != *wanted || (tolerance > 0 && starts_number(own) && starts_number(wanted) &&
                                strtod(own, NULL) != strtod(wanted, NULL)))
            return false;
        own++;
        wanted++;
    }
    return *own == *wanted;
}

static struct umx_text quoted(const char *line, const char *end)
{
    if (line == end)
        return umx_text("nothing more");
    size_t length = strcspn(line, "\n"),
           shown = umx_whole_characters(line, SHOWN_BYTES < length ? SHOWN_BYTES : length);
    return umx_text("'%.*s%s'", (int)shown, line, shown < length ? "..." : "");
}

static const char *next_line(const char *line, const char *end)
{
    return (const char *)memchr(line, '\n', (size_t)(end - line)) + 1;
}

struct umx_text result_compare(struct result result, struct result wanted, double tolerance)
{
    const char *own = result.bytes, *own_end = own + result.length;
    const char *other = wanted.bytes, *other_end = other + wanted.length;
    while (own < own_end && other < other_end && lines_agree(own, other, tolerance)) {
        own = next_line(own, own_end);
        other = next_line(other, other_end);
    }
    if (own == own_end && other == other_end)
        return umx_text("%s", "");
    return umx_text("It gave %s in place of %s.", quoted(own, own_end).text,
                    quoted(other, other_end).text);
}
