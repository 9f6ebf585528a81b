#include "ir/embed.h"

EMBED(cuda_prelude, "lower/cuda/prelude.cu.in");
EMBED(cuda_stream, "lower/cuda/stream.cu.in");
