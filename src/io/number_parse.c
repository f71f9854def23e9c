#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/number.h"
#include "io/powers.h"

enum {
    WORD_DIGITS = 19,          /* as many as always fit in 64 bits */
    DECISIVE_DIGITS = 780,     /* no tie between two doubles has more */
    HUGE_EXPONENT = 1000000000 /* past the length of any line, so no digits make up for it */
};

/* A number's digits, with any point among them, as an integer times 10^exponent. */
typedef struct decimal {
    const char *begin, *end;
    int64_t exponent;
} decimal;

static const char *append_digits(const char *p, uint64_t *digits)
{
    for (; nc_is_digit(*p); p++)
        *digits = 10 * *digits + (uint64_t)(*p - '0');
    return p;
}

/* The same, eight at a time: neighbouring bytes merge into pairs, then fours, then one number. */
static const char *append_many_digits(const char *p, uint64_t *digits)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (;; p += 8) {
        uint64_t word = 0;
        memcpy(&word, p, sizeof word);
        word = le64toh(word) ^ ('0' * ones);
        if ((word | (word + (0x80 - 10) * ones)) & (0x80 * ones))
            return append_digits(p, digits);
        word = (10 * word + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
        word = (100 * word + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
        *digits = 100000000 * *digits + (uint32_t)(10000 * word + (word >> 32));
    }
}

static const char *add_exponent(const char *p, int64_t *exponent)
{
    const bool negative = *p == '-';
    p += negative || *p == '+';
    if (!nc_is_digit(*p))
        return NULL;
    int64_t size = 0;
    for (; nc_is_digit(*p); p++)
        size = size < HUGE_EXPONENT ? 10 * size + (*p - '0') : size;
    *exponent += negative ? -size : size;
    return p;
}

/* Copy up to `most` significant digits, as a string whose value times 10^exponent approximates the
 * number. Returns whether anything but zeros was left out. */
static bool leading_digits(decimal number, int most, char *digits, int64_t *exponent)
{
    int kept = 0;
    bool cut = false;
    *exponent = number.exponent;
    for (const char *p = number.begin; p < number.end; p++) {
        if (*p == '.' || (*p == '0' && kept == 0))
            continue;
        if (kept < most) {
            digits[kept++] = *p;
        } else {
            cut |= *p != '0';
            ++*exponent;
        }
    }
    digits[kept] = '\0';
    return cut;
}

/* Numbers with many digits, and those that the table of powers cannot settle. */
__attribute__((noinline)) static double convert_with_care(decimal number)
{
    char text[DECISIVE_DIGITS + NC_NUMBER_BYTES];
    int64_t exponent = 0;
    uint64_t digits = 0;
    double value = 0;
    bool cut = leading_digits(number, WORD_DIGITS, text, &exponent);
    append_digits(text, &digits);
    if (digits == 0 || nc_scale_decimal(digits, exponent, cut, &value))
        return value;
    /* One more digit stands for all that were cut. With no point, strtod's locale is idle. */
    cut = leading_digits(number, DECISIVE_DIGITS, text, &exponent);
    snprintf(text + strlen(text), NC_NUMBER_BYTES, "%de%lld", cut, (long long)exponent - 1);
    return strtod(text, NULL);
}

const char *nc_parse_real(const char *text, double *value)
{
    const bool negative = *text == '-';
    decimal number = {.begin = text + (negative || *text == '+')};
    uint64_t digits = 0;
    const char *p = append_digits(number.begin, &digits);
    int64_t count = p - number.begin;
    if (*p == '.') {
        const char *fraction = p + 1;
        p = append_many_digits(fraction, &digits);
        number.exponent = fraction - p;
        count += p - fraction;
    }
    if (count == 0)
        return NULL;
    number.end = p;
    if (*p == 'e' || *p == 'E' || *p == 'd' || *p == 'D')
        p = add_exponent(p + 1, &number.exponent);
    for (const char *zero = number.begin; count > WORD_DIGITS && *zero <= '0'; zero++)
        count -= *zero == '0'; /* leading zeros take no room */
    double size = 0;
    if (count > WORD_DIGITS || (digits && !nc_scale_decimal(digits, number.exponent, false, &size)))
        size = convert_with_care(number);
    *value = negative ? -size : size;
    return p;
}
