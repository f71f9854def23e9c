#include "support.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *required(void *block)
{
    if (!block) {
        fputs("differential: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *allocate(size_t count, size_t size)
{
    return required(calloc(count ? count : 1, size));
}

void *reallocate(void *block, size_t count, size_t size)
{
    return required(reallocarray(block, count, size));
}

void append(text *to, const char *format, ...)
{
    size_t length = strlen(to->chars);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->chars + length, sizeof to->chars - length, format, arguments);
    va_end(arguments);
}

/* SplitMix64's mixing function. */
uint64_t hash(uint64_t key)
{
    key += 0x9e3779b97f4a7c15;
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
    key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
    return key ^ (key >> 31);
}

int below(generator *random, int bound)
{
    return (int)uniform(random, 0, bound);
}

double uniform(generator *random, double least, double most)
{
    return least + (most - least) * 0x1p-53 * (double)(hash(random->state++) >> 11);
}

double log_uniform(generator *random, double least, double most)
{
    return exp(uniform(random, log(least), log(most)));
}

bool chance(generator *random, double probability)
{
    return uniform(random, 0, 1) < probability;
}
