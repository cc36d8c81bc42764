// C++ names, and exceptions that pass through hooked functions.
#include "subject.h"

static int destroyed;

struct Guard {
    ~Guard()
    {
        destroyed++;
    }
};

namespace geometry
{
struct Grid {
    SUBJECT int operator[](int index) const
    {
        return index + 1;
    }
};

SUBJECT int area(int side)
{
    return side * side;
}

SUBJECT double area(double width, const char *unit)
{
    return width * unit[0];
}

template <typename Number> SUBJECT Number twice(Number number)
{
    return 2 * number;
}
} // namespace geometry

SUBJECT static void thrower(int value)
{
    Guard guard;
    if (value >= 0)
        throw value;
}

SUBJECT static void tail_caller(int value)
{
    thrower(value);
}

SUBJECT static void passer(int value)
{
    Guard guard;
    tail_caller(value);
}

SUBJECT static int catcher(int value)
{
    try {
        passer(value);
    } catch (int caught) {
        cause_faults(100);
        return caught;
    }
    return -1;
}

int main(int count, char **) // NOLINT(bugprone-exception-escape)
{
    CHECK_EQUAL(geometry::area(count + 2), 9);
    CHECK_EQUAL(geometry::area(count, "a"), 'a');
    CHECK_EQUAL(geometry::twice(count) + geometry::twice(2L * count), 6);
    CHECK_EQUAL(geometry::Grid()[count], 2);
    for (int i = 0; i < 10; i++)
        CHECK_EQUAL(catcher(i), i);
    CHECK_EQUAL(destroyed, 20);
}
