#include "report/json.h"

void report_write(struct out *out, struct arena *scratch, const struct report *report,
                  enum report_format format)
{
    struct writer writer;
    if (!writer_start(&writer, out, scratch, report))
        return;
    writer.one_line = format == FORMAT_JSONL;
    out_char(out, '{');
    json_write_members(&writer);
    out_text(out, "}\n");
}
