/* A merged report as one page: its JSON, and the style and script that show it. */
#include "html/series.h"
#include "show/formats.h"

#include "report/escape.h"

EMBED(page_markup, ".incbin \"cli/html/page.html\"\n");
EMBED(page_style, ".incbin \"cli/html/page.css\"\n");
EMBED(page_script, ".incbin \"cli/html/helpers.js\"\n.incbin \"cli/html/charts.js\"\n"
                   ".incbin \"cli/html/page.js\"\n");

/* Names reach the page only inside JSON strings, where "<" is escaped. */
void show_html(struct writer *writer, const struct merged *merged)
{
    struct out *out = writer->out;
    out_format(out, "%s<style>\n%s</style>\n", page_markup, page_style);
    out_text(out, "<script type=\"application/json\" id=\"report-data\">");
    writer->is_terse = true;
    show_json(writer, merged);
    out_text(out, "</script>\n<script type=\"application/json\" id=\"page-data\">{\"summary\":");
    escape_json(out, merged_summary(writer, merged));
    out_text(out, ",\"series\":");
    series_write(writer, merged);
    out_format(out, "}</script>\n<script>\n%s</script>\n", page_script);
}
