#include "ir/embed.h"

EMBED(json_skeleton, "report/report.json.in");
EMBED(html_skeleton, "report/report.html.in");
