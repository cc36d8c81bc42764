// PMC_SCOPE ends its region however the block is left.
#include <pmcinject.h>

static void leave(int how)
{
    PMC_SCOPE("scope");
    if (how == 0)
        throw how;
    if (how == 1)
        return;
    PMC_SCOPE("late");
}

int main()
{
    for (int how = 0; how < 3; how++) {
        try {
            leave(how);
        } catch (int) {
            PMC_SCOPE("caught");
        }
    }
}
