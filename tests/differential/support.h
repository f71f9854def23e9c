/* Memory, text and random numbers for the differential test, which shares no code with src/. */
#ifndef DIFFERENTIAL_SUPPORT_H
#define DIFFERENTIAL_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

/* Both abort when memory runs out. `allocate` gives zeros. */
void *allocate(size_t count, size_t size);
void *reallocate(void *block, size_t count, size_t size);

typedef struct text {
    char chars[4000];
} text;

__attribute__((format(printf, 2, 3))) void append(text *to, const char *format, ...);

/* C leaves the order of operands open, so draw at most once in an expression. A case is then the
 * same under every compiler. */
typedef struct generator {
    uint64_t state;
} generator;

uint64_t hash(uint64_t key);
int below(generator *random, int bound);
double uniform(generator *random, double least, double most);
double log_uniform(generator *random, double least, double most);
bool chance(generator *random, double probability);

#define PICK(random, array) ((array)[below(random, LENGTH(array))])

#endif
