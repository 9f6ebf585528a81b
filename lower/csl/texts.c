#include "ir/embed.h"

EMBED(csl_layout, "lower/csl/layout.csl.in");
EMBED(csl_program, "lower/csl/pe.csl.in");
EMBED(csl_halo, "lower/csl/halo.csl.in");
EMBED(csl_side, "lower/csl/side.csl.in");
EMBED(csl_totals, "lower/csl/totals.csl.in");
EMBED(csl_host, "lower/csl/run.py.in");
EMBED(csl_cluster, "lower/csl/cluster.py.in");
