#include "base/singleton.h"

typedef struct slot {
    void (*library)(void);
    void *state;
} slot;

enum { SLOTS = 16 };

/* The loader binds every copy to one definition of a unique symbol, even under RTLD_LOCAL. C has no
 * word for such a symbol. Raise the number in its name when the layout of any state changes. */
extern slot nestchol_singletons_1[SLOTS] __attribute__((visibility("default")));
_Static_assert(sizeof nestchol_singletons_1 <= 256, "the definition below is too small");
__asm__(".pushsection .bss\n"
        ".balign 16\n"
        ".type nestchol_singletons_1, %gnu_unique_object\n"
        ".size nestchol_singletons_1, 256\n"
        "nestchol_singletons_1: .zero 256\n"
        ".popsection");

void *nc_singleton(void (*library)(void), void *offer)
{
    for (slot *s = nestchol_singletons_1; s < nestchol_singletons_1 + SLOTS; s++) {
        if (!s->library)
            *s = (slot){library, offer};
        if (s->library == library)
            return s->state;
    }
    return offer;
}
