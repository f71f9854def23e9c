/* The words come in pairs of a head and a tail. Read as a float, a double's head is near the eighth
 * root of the double, and its tail is zero or has a random exponent. Among real floats, heads and
 * tails are alike. */
#include "io/precision.h"

#include <endian.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"

enum {
    MOST_PAIRS = 256, /* different ones that are looked at */
    MARGIN = 8,       /* binades by which a tail may pass the heads' range and still be like them */
    BINADES = 256,    /* of a float */
    PROOF_BITS = 30   /* chance may imitate complex floats once in 2^this */
};

static const uint32_t SIGN = UINT32_C(1) << 31;

typedef struct pair {
    uint32_t head, tail;
} pair;

typedef struct sample {
    int count;
    pair pairs[MOST_PAIRS];
    int least, most;  /* the binades in which a tail is like the heads */
    int tails, alike; /* those that are not zero, and those of them in these binades */
} sample;

static int binade(uint32_t word)
{
    return (int)((word & ~SIGN) >> 23);
}

static double as_float(uint32_t word)
{
    float value = 0;
    memcpy(&value, &word, sizeof value);
    return fabsf(value);
}

static double as_double(uint32_t head)
{
    const uint64_t bits = (uint64_t)head << 32;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return fabs(value);
}

static bool holds(const sample *s, pair wanted)
{
    for (const pair *p = s->pairs; p < s->pairs + s->count; p++)
        if (p->head == wanted.head && p->tail == wanted.tail)
            return true;
    return false;
}

static sample take_sample(const char *words, int64_t count)
{
    sample s = {.least = BINADES, .most = -1};
    for (int64_t k = 0; k < count / 2 && s.count < MOST_PAIRS; k++) {
        pair p;
        memcpy(&p, words + k * (int64_t)sizeof p, sizeof p);
        p = (pair){be32toh(p.head), be32toh(p.tail)};
        if (!holds(&s, p))
            s.pairs[s.count++] = p;
        if (p.head & ~SIGN) {
            s.least = NC_MIN(s.least, binade(p.head) - MARGIN);
            s.most = NC_MAX(s.most, binade(p.head) + MARGIN);
        }
    }
    for (const pair *p = s.pairs; p < s.pairs + s.count; p++) {
        const bool nonzero = p->tail & ~SIGN;
        s.tails += nonzero;
        s.alike += nonzero && binade(p->tail) >= s.least && binade(p->tail) <= s.most;
    }
    return s;
}

/* Whether the float has at most four significant digits, as one in a thousand has by chance. */
static bool is_round(uint32_t word)
{
    const double value = as_float(word);
    if (value == 0 || !isfinite(value))
        return value == 0;
    const double unit = pow(10, floor(log10(value)) - 3);
    return fabs(round(value / unit) * unit - value) <= 0x1p-24 * value;
}

static bool all_round(const sample *s)
{
    for (const pair *p = s->pairs; p < s->pairs + s->count; p++)
        if (!is_round(p->head) || !is_round(p->tail))
            return false;
    return true;
}

/* Where every head is zero, doubles would all be subnormal. */
bool nc_look_like_floats(const char *words, int64_t count)
{
    const sample s = take_sample(words, count);
    return s.tails > 0 && (s.most < 0 || 10 * s.alike >= 9 * s.tails);
}

/* Every tail is like the heads. That may be chance, unless they are many, round or conjugate. */
static bool has_imaginary_parts(const sample *s)
{
    int different = 0;
    for (const pair *p = s->pairs; p < s->pairs + s->count; p++) {
        if (!(p->tail & ~SIGN))
            continue;
        if (holds(s, (pair){p->head, p->tail ^ SIGN}) && p->tail << 2)
            return true;
        const pair *first = s->pairs;
        while (first->tail != p->tail)
            first++;
        different += first == p;
    }
    return all_round(s) || different * log2(BINADES / (s->most - s->least + 1.0)) >= PROOF_BITS;
}

/* Every tail is zero, as with whole or dyadic doubles. But those do not spread like eighth powers,
 * and only their largest reach the head's last bits. */
static bool has_real_parts_alone(const sample *s)
{
    double least = INFINITY, most = 0, least_filled = INFINITY;
    bool plain_floats = true; /* whole, or of two bits */
    for (const pair *p = s->pairs; p < s->pairs + s->count; p++) {
        const double value = as_double(p->head);
        if (value == 0)
            continue;
        least = fmin(least, value);
        most = fmax(most, value);
        plain_floats &= as_float(p->head) == floor(as_float(p->head)) || p->head % (1 << 22) == 0;
        if (p->head % 16 != 0 && (value != floor(value) || value > 0x1p40))
            least_filled = fmin(least_filled, value);
    }
    return most >= 32 * least_filled || (plain_floats && most >= 256 * least) ||
           (isfinite(least_filled) && all_round(s));
}

bool nc_look_like_complex_floats(const char *words, int64_t count)
{
    const sample s = take_sample(words, count);
    return s.tails == 0 ? has_real_parts_alone(&s) : s.alike == s.tails && has_imaginary_parts(&s);
}
