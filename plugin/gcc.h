/* GCC's headers, in the order that they need, and then the core's, in a namespace of their own.
   Every test of GCC's version is here: older releases get the newer names.  */
#ifndef STENCIL_GCC_H
#define STENCIL_GCC_H

#define INCLUDE_ALGORITHM
#define INCLUDE_ARRAY
#define INCLUDE_LIST
#define INCLUDE_MAP
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR
#include "gcc-plugin.h"

#include "bversion.h"
#include "tree.h"
#ifdef STENCIL_CXX_TREES
#include "cp/cp-tree.h"
#endif
#include "c-family/c-common.h"
#include "c-family/c-pragma.h"
#include "stringpool.h"
#include "attribs.h"
#include "builtins.h"
#include "calls.h"
#include "cgraph.h"
#include "context.h"
#include "diagnostic.h"
#include "fold-const.h"
#include "gimple.h"
#include "gimple-iterator.h"
#include "gimple-fold.h"
#include "gimple-predict.h"
#include "gimple-walk.h"
#include "gimplify.h"
#include "internal-fn.h"
#include "langhooks.h"
#include "md5.h"
#include "opts.h"
#include "output.h"
#include "ssa.h"
#include "stor-layout.h"
#include "toplev.h"
#include "varasm.h"
#include "tree-inline.h"
#include "tree-iterator.h"
#include "tree-nested.h"
#include "tree-pass.h"
#include "tree-pretty-print.h"
#include "tree-ssa.h"

/* Before that, C took a pragma after `if (x)` or `for (;;)` for the whole body. */
const bool c_pragma_can_begin_body = BUILDING_GCC_VERSION >= 12000;

#if BUILDING_GCC_VERSION < 12000
inline bool startswith(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

inline void suppress_warning(tree node)
{
	TREE_NO_WARNING(node) = 1;
}
#endif

#if BUILDING_GCC_VERSION < 13000
inline bool array_ref_flexible_size_p(tree ref)
{
	return array_at_struct_end_p(ref);
}
#endif

namespace core {
/* Declared first, so that the headers below do not find GCC's types of these names. */
struct loop;
struct table;
struct expr;
struct pool;
struct datum;
struct offer;
extern "C" {
#include "driver/definitions.h"
#include "ir/kernel.h"
#include "ir/offer.h"
#include "report/report.h"
#include "report/suggest/suggest.h"
}
} // namespace core

#endif
