#include "report/html/html.h"

#include "report/html/parts.h"

void report_html(FILE *out, const report_list *reports) {
    bool several = reports->count > 1;
    markup(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    html_style(out);
    markup(out, "<title>relaycheck");
    for (size_t i = 0; i < reports->count; i++) {
        const named_report *each = &reports->items[i];
        markup(out, " · %s: %s", verdict_name(stored_verdict(each->tree)),
               several ? each->name : stored_subject(each->tree));
    }
    markup(out, "</title>\n</head>\n<body>\n<h1>relaycheck %s</h1>\n<header>\n",
           several ? "comparison" : "report");
    for (size_t i = 0; i < reports->count; i++) {
        html_verdict(out, reports, i);
    }
    markup(out, "</header>\n<main>\n");
    html_rule_matrix(out, reports);
    html_choices(out, reports);
    for (size_t i = 0; i < reports->count; i++) {
        markup(out, "<section id=\"r%zu\">\n", i);
        if (several) {
            markup(out, "<h2 class=\"report\">%s</h2>\n", reports->items[i].name);
        }
        html_findings(out, reports->items[i].tree, i);
        html_background(out, reports->items[i].tree);
        markup(out, "</section>\n");
    }
    markup(out, "</main>\n</body>\n</html>\n");
}
