#include "report/csv.h"
#include "report/json.h"
#include "report/text.h"

void report_write(struct out *out, struct arena *scratch, const struct report *report,
                  enum report_format format, size_t width)
{
    struct writer writer;
    if (!writer_start(&writer, out, scratch, report))
        return;
    if (format == FORMAT_TEXT) {
        writer.width = width;
        text_write(&writer);
    } else if (format == FORMAT_CSV) {
        csv_write(&writer);
    } else {
        writer.one_line = format == FORMAT_JSONL;
        out_char(out, '{');
        json_write_members(&writer);
        out_text(out, "}\n");
    }
}
