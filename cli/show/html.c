#include "show/formats.h"
void show_html(struct writer *writer, const struct merged *merged)
{
    show_json(writer, merged);
}
