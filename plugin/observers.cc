/* Finds out whether the file tests the floating-point flags, or what libm leaves in errno. Kernels
   that keep those exactly are slower, so only such files get them.  */
#include "plugin.h"

namespace {
bool tests_flags, tests_errno;

const std::set<std::string> flag_readers = { "fetestexcept",	 "fegetexceptflag",
					     "fegetenv",	 "feholdexcept",
					     "ia32_stmxcsr",	 "_mm_getcsr",
					     "ia32_fnstsw",	 "ia32_fnstenv",
					     "aarch64_get_fpsr", "_MM_GET_EXCEPTION_STATE" };

const std::set<std::string> errno_printers = { "perror", "strerror", "strerror_r" };
/* Many programs have functions of their own by the names of <err.h>. */
const std::set<std::string> bsd_printers = { "err", "warn" };

/* After one of these, a look at errno is taken to ask why it failed. */
const std::set<std::string> errno_setters = {
	"access",  "aligned_alloc", "calloc",	 "chdir",   "close",   "fclose",  "fdopen",
	"fopen",   "fork",	    "fread",	 "freopen", "fseek",   "fstat",	  "ftruncate",
	"fwrite",  "getline",	    "lseek",	 "malloc",  "mkdir",   "mkstemp", "mmap",
	"munmap",  "open",	    "opendir",	 "pipe",    "popen",   "read",	  "realloc",
	"remove",  "rename",	    "sigaction", "stat",    "strtod",  "strtof",  "strtol",
	"strtoll", "strtoul",	    "strtoull",	 "unlink",  "waitpid", "write"
};

std::string name_called(tree node)
{
	tree callee = TREE_CODE(node) == CALL_EXPR ? get_callee_fndecl(node) : NULL_TREE;
	const char *name = callee && DECL_NAME(callee) ? IDENTIFIER_POINTER(DECL_NAME(callee)) : "";

	return startswith(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

bool is_errno(tree node)
{
	return TREE_CODE(node) == INDIRECT_REF &&
	       name_called(tree_strip_nop_conversions(TREE_OPERAND(node, 0))) == errno_function;
}

bool is_domain_error(tree value)
{
	value = tree_strip_any_location_wrapper(value);
	return TREE_CODE(value) == INTEGER_CST && compare_tree_int(value, EDOM) == 0;
}

bool reads_status_register(const char *assembly)
{
	return strstr(assembly, "stmxcsr") || strstr(assembly, "stsw") ||
	       strstr(assembly, "stenv") || strstr(assembly, "fpsr");
}

/* Follows one function in the order of its text. */
struct scan {
	enum {
		/* As a caller left it. To print it here, as `die` does, is no test of libm. */
		INHERITED,
		/* No nest can have run since it was set. */
		FRESH,
		STALE,
	} state = INHERITED;
	int printing = 0;
	hash_set<tree> seen;

	void read_errno()
	{
		tests_errno |= state == STALE || (state == INHERITED && !printing);
	}

	void visit_call(tree call);
	static tree visit(tree *node, int *descend, void *data);
};

void scan::visit_call(tree call)
{
	std::string name = name_called(call);
	tree callee = get_callee_fndecl(call);
	bool prints =
		errno_printers.count(name) || (bsd_printers.count(name) && is_library(callee));

	printing += prints;
	for (int i = 0; i < call_expr_nargs(call); i++)
		walk_tree(&CALL_EXPR_ARG(call, i), visit, this, &seen);
	if (prints || name == errno_function)
		read_errno();
	printing -= prints;
	tests_flags |= flag_readers.count(name) != 0;
	if (errno_setters.count(name))
		state = FRESH;
	else if (!callee || !(is_library(callee) || fndecl_built_in_p(callee)) || is_marker(callee))
		state = STALE;
}

tree scan::visit(tree *node, int *descend, void *data)
{
	auto *self = static_cast<scan *>(data);

	switch (TREE_CODE(*node)) {
	case CALL_EXPR:
		*descend = 0;
		self->visit_call(*node);
		break;
	case MODIFY_EXPR:
		if (is_errno(TREE_OPERAND(*node, 0))) {
			*descend = 0;
			walk_tree(&TREE_OPERAND(*node, 1), visit, self, &self->seen);
			self->state = FRESH;
		}
		break;
	case EQ_EXPR:
	case NE_EXPR:
		tests_errno |=
			is_errno(TREE_OPERAND(*node, 0)) && is_domain_error(TREE_OPERAND(*node, 1));
		break;
	case STRING_CST:
		if (names_errno(*node) && self->state == STALE)
			tests_errno = true;
		break;
	case ASM_EXPR:
		tests_flags |= TREE_CODE(ASM_STRING(*node)) == STRING_CST &&
			       reads_status_register(TREE_STRING_POINTER(ASM_STRING(*node)));
		break;
	case FOR_STMT:
	case WHILE_STMT:
	case DO_STMT:
	case OMP_FOR:
	case LABEL_EXPR:
		self->state = STALE;
		break;
	default:
		break;
	}
	return NULL_TREE;
}
} // namespace

bool names_errno(tree string)
{
	return memmem(TREE_STRING_POINTER(string), TREE_STRING_LENGTH(string), "%m", 2);
}

void find_observers(tree function)
{
	scan reading;

	if (!is_library(function))
		walk_tree(&DECL_SAVED_TREE(function), scan::visit, &reading, &reading.seen);
}

/* Without these options the plain build does not keep them either. */
bool keeps_flags()
{
	return tests_flags && flag_trapping_math;
}

bool keeps_errno()
{
	return tests_errno && flag_errno_math;
}
