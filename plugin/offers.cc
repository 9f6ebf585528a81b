/* What this file offers to the nests of others. For each helper it defines a record:

       const void *const flux.offer.DIGEST[] = { flux, &gravity, &limiter };

   An importer that has read the same listing refers to that name. It then compares the addresses
   with those that the same symbols have for it. See ir/offer.h.  */
#include "plugin.h"

namespace {
const int max_statements = 20000, max_constant_bytes = 4096;

tree stand_in(tree type)
{
	tree variable =
		create_tmp_var_raw(POINTER_TYPE_P(type) ? ptr_type_node : TYPE_MAIN_VARIANT(type));

	DECL_CONTEXT(variable) = current_function_decl;
	return variable;
}

/* A call of FUNCTION, whose body is the current function's, with new variables as operands. */
gcall *sample_call(tree function)
{
	tree result = DECL_RESULT(current_function_decl), type = TREE_TYPE(result);
	auto_vec<tree> args;

	for (tree param = DECL_ARGUMENTS(current_function_decl); param; param = DECL_CHAIN(param))
		args.safe_push(stand_in(TREE_TYPE(param)));

	gcall *call = gimple_build_call_vec(function, args);

	if (DECL_BY_REFERENCE(result)) {
		gimple_call_set_lhs(call, build2(MEM_REF, TREE_TYPE(type), stand_in(type),
						 build_int_cst(type, 0)));
		gimple_call_set_return_slot_opt(call, true);
	} else if (!VOID_TYPE_P(type)) {
		gimple_call_set_lhs(call, stand_in(type));
	}
	return call;
}

bool may_offer(tree function)
{
	tree body = definition_of(function);

	return is_own_function(body) && TREE_PUBLIC(function) && !DECL_EXTERNAL(function) &&
	       (!DECL_COMDAT(function) || cgraph_node::get(function)->forced_by_abi) &&
	       !is_replaceable(function) && !DECL_FUNCTION_VERSIONED(function) &&
	       !lookup_attribute("target_clones", DECL_ATTRIBUTES(function)) &&
	       (DECL_ARGUMENTS(body) || !VOID_TYPE_P(TREE_TYPE(TREE_TYPE(body)))) &&
	       !MAIN_NAME_P(DECL_NAME(function)) && !DECL_CXX_DESTRUCTOR_P(function) &&
	       has_plain_options(body) && !has_region(body) && !obstacle_to_clone(body) &&
	       call_tree_of(body).statements <= max_statements;
}

int64_t rules_in_force()
{
	int64_t rules = flag_fp_contract_mode;

	for (bool flag : std::initializer_list<bool>{
		     !!flag_wrapv, !!flag_trapv, !!flag_strict_aliasing,
		     !!flag_unsafe_math_optimizations, !!flag_associative_math,
		     !!flag_reciprocal_math, !!flag_finite_math_only, !!flag_signed_zeros,
		     !!flag_rounding_math, !!flag_signaling_nans, uses_x87() })
		rules = 2 * rules + flag;
	return rules;
}

const char *contents_of(core::arena *arena, tree decl, int64_t bytes)
{
	tree value = constant_contents(decl);

	if (!value || !bytes || bytes > max_constant_bytes)
		return nullptr;

	auto *contents = make_many(arena, unsigned char, bytes);

	return native_encode_initializer(value, contents, int(bytes)) == bytes
		       ? reinterpret_cast<char *>(contents)
		       : nullptr;
}

class offerer {
public:
	explicit offerer(const std::vector<tree> &functions);
	void offer(tree function);

private:
	/* A function that no other file may define, whose symbol sets this one's statics apart. */
	tree first = NULL_TREE;
	std::map<std::string, tree> statics;

	const char *public_name(core::arena *arena, tree decl);
	void name_objects(const exported &function, core::offer &offer);
	static void define_record(const exported &function, core::offer &offer);
};

offerer::offerer(const std::vector<tree> &functions)
{
	for (tree function : functions)
		if (!first && TREE_PUBLIC(function) && !DECL_WEAK(function) &&
		    !DECL_COMDAT(function) && !DECL_EXTERNAL(function))
			first = function;
}

/* Null for what other files cannot reach: a string, a local function, a thread's own variable. */
const char *offerer::public_name(core::arena *arena, tree decl)
{
	if (!VAR_OR_FUNCTION_DECL_P(decl) || !is_global_var(decl) ||
	    (VAR_P(decl) && DECL_THREAD_LOCAL_P(decl)))
		return nullptr;
	/* GCC may be about to drop it, and with it a reference that would not link. */
	if (VAR_P(decl) && (!TREE_PUBLIC(decl) || DECL_COMDAT(decl)) && DECL_INITIAL(decl) &&
	    compute_reloc_for_constant(DECL_INITIAL(decl)))
		return nullptr;
	if (TREE_PUBLIC(decl))
		return symbol_of(decl);

	varpool_node *variable = VAR_P(decl) ? varpool_node::get(decl) : nullptr;

	if (!first || !variable || !variable->definition || variable->alias || !DECL_NAME(decl) ||
	    DECL_ARTIFICIAL(decl))
		return nullptr;

	/* C numbers the symbols of local statics as it happens to meet them. */
	tree owner = lang_GNU_CXX() ? NULL_TREE : decl_function_context(decl);
	const char *name = core::arena_printf(
		arena, "%s.static.%s.%s", symbol_of(first), owner ? symbol_of(owner) : "",
		owner ? IDENTIFIER_POINTER(DECL_NAME(decl)) : symbol_of(decl));

	return statics.emplace(name, decl).first->second == decl ? name : nullptr;
}

void offerer::name_objects(const exported &function, core::offer &offer)
{
	core::arena *arena = offer.listing.pool->arena;

	for (int i = 0; i < offer.listing.objects.count; i++) {
		core::object &object = offer.listing.objects.at[i];
		tree decl = function.objects[i];

		if (object.automatic)
			continue;
		object.symbol = public_name(arena, decl);
		object.is_function = TREE_CODE(decl) == FUNCTION_DECL;
		object.contents = contents_of(arena, decl, object.bytes);
		/* The length of __FILE__ depends on the command. */
		object.bytes = object.symbol || object.contents ? object.bytes : 0;
	}
}

void offerer::define_record(const exported &function, core::offer &offer)
{
	std::vector<tree> addresses;

	for (bool functions : { false, true }) {
		core::number_list numbers =
			core::recorded_objects(offer.listing.pool->arena, &offer, functions);

		each (number, numbers) {
			tree decl = function.objects[*number];
			const char *symbol = offer.listing.objects.at[*number].symbol;

			if (!TREE_PUBLIC(decl))
				define_alias(symbol, decl, function.objects[0]);
			addresses.push_back(DECL_EXTERNAL(decl) ? weak_reference(symbol, functions)
					    : functions		? own_address(decl)
								: decl);
		}
	}
	if (!std::count(addresses.begin(), addresses.end(), NULL_TREE))
		define_addresses(record_name(offer).c_str(), addresses, function.objects[0]);
}

void offerer::offer(tree function)
{
	core::arena *arena = core::arena_new();
	exported body = {};
	core::offer made = {};

	push_cfun(DECL_STRUCT_FUNCTION(definition_of(function)));

	gcall *call = sample_call(function);
	bool is_made = !keeps_flags() && !keeps_errno() &&
		       export_offer(core::pool_new(arena), call, body, made.self);

	each (instr, body.listing.instrs)
		is_made &= instr->kind != core::INSTR_OPEN;
	if (is_made) {
		made.listing = body.listing;
		made.self.symbol = symbol_of(function);
		made.self.name = callee_name(call);
		made.rules = rules_in_force();
		name_objects(body, made);
		if (plugin_options.prints_offers) {
			putchar(routine_mark_of(definition_of(function)) != nullptr);
			core::write_offer(stdout, &made);
		} else {
			define_record(body, made);
		}
	}
	pop_cfun();
	core::arena_free(arena);
}
} // namespace

std::string record_name(core::offer &offer)
{
	char *bytes = nullptr;
	size_t count = 0;
	FILE *out = open_memstream(&bytes, &count);
	uint64_t digest[2];
	char text[sizeof digest * 2 + 1];

	core::write_offer(out, &offer);
	fclose(out);
	md5_buffer(bytes, count, digest);
	free(bytes);
	snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, digest[0], digest[1]);
	return offer.self.symbol + (".offer." + std::string(text));
}

bool has_plain_options(tree function)
{
	tree target = DECL_FUNCTION_SPECIFIC_TARGET(function),
	     optimization = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(function);

	return (!target || target == target_option_default_node) &&
	       (!optimization || optimization == optimization_default_node);
}

void make_offers(const std::vector<tree> &functions)
{
	offerer file(functions);

	for (tree function : functions)
		if ((plugin_options.routines ||
		     (definition_of(function) && routine_mark_of(definition_of(function)))) &&
		    may_offer(function))
			file.offer(function);
}
