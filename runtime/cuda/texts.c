#include "ir/embed.h"

EMBED(copy_kernel_text, "runtime/cuda/copy.cu.in");
