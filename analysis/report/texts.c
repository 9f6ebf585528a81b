#include "embed.h"

EMBED(json_skeleton, "analysis/report/report.json.in");
EMBED(html_skeleton, "analysis/report/report.html.in");
