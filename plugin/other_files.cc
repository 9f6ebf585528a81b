/* Gets the offers of other source files, from a second run of this compiler on each. That has the
   options which bear on a file's meaning, and none that would write a file.  */
#include "plugin.h"

#include <spawn.h>

/* The link-time optimiser has no preprocessor; and GCC does not install mkdeps.h. */
extern cpp_reader *parse_in __attribute__((weak));
extern mkdeps *cpp_get_deps(cpp_reader *) __attribute__((weak));
extern void deps_add_dep(mkdeps *, const char *) __attribute__((weak));

namespace {
struct found_offer {
	core::offer *offer;
	/* Its file offers it even without the `routines` argument. */
	bool is_marked;
};

typedef std::map<std::string, found_offer> offer_map;

bool starts_with_any(const char *text, std::initializer_list<const char *> prefixes)
{
	return std::any_of(prefixes.begin(), prefixes.end(),
			   [&](const char *prefix) { return startswith(text, prefix); });
}

bool bears_on_meaning(const cl_decoded_option &option)
{
	if (option.opt_index >= cl_options_count)
		return false;

	const cl_option &kind = cl_options[option.opt_index];

	if (starts_with_any(kind.opt_text,
			    { "-M", "-W", "-o", "--output", "-aux-info", "-fdump", "-fdeps",
			      "-fopt-info", "-fmodule", "-fsave-", "-fprofile", "-fauto-profile",
			      "-fbranch-probabilities", "-fpreprocessed", "-fdirectives-only" }))
		return false;
	return kind.flags & (CL_C | CL_CXX | CL_TARGET | CL_OPTIMIZATION) ||
	       starts_with_any(kind.opt_text,
			       { "-O", "-g", "-fpic", "-fPIC", "-fpie", "-fPIE", "-fcommon",
				 "-fsanitize", "-fmerge", "-finstrument", "-imultiarch" });
}

std::vector<std::string> command_for(const char *file)
{
	std::vector<std::string> words = { save_decoded_options[0].arg, "-quiet", "-w",
					   "-o" HOST_BIT_BUCKET };

	for (unsigned i = 1; i < save_decoded_options_count; i++) {
		const cl_decoded_option &option = save_decoded_options[i];

		if (bears_on_meaning(option))
			words.insert(words.end(), option.canonical_option,
				     option.canonical_option +
					     option.canonical_option_num_elements);
	}
	words.push_back("-fplugin=" + std::string(plugin_identity->full_name));
	words.push_back("-fplugin-arg-" + std::string(plugin_identity->base_name) +
			"-print-offers");
	words.push_back(*file == '-' ? "./" + std::string(file) : file);
	return words;
}

/* Whether it ran to its end. A file that does not compile with these options offers nothing. */
bool print_offers(const char *file, FILE *out)
{
	std::vector<std::string> words = command_for(file);
	std::vector<char *> args;
	posix_spawn_file_actions_t actions;
	pid_t child;
	int status = 1;

	args.reserve(words.size() + 1);
	for (std::string &word : words)
		args.push_back(word.data());
	args.push_back(nullptr);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, HOST_BIT_BUCKET, O_WRONLY, 0);
	if (!posix_spawnp(&child, args[0], &actions, nullptr, args.data(), environ))
		waitpid(child, &status, 0);
	posix_spawn_file_actions_destroy(&actions);
	return !status;
}

const offer_map &offers_of(const char *file)
{
	static core::pool *pool = core::pool_new(lasting_arena);
	static std::map<std::string, offer_map> known;

	if (known.count(file))
		return known[file];

	offer_map &offers = known[file];
	FILE *printed = tmpfile();

	if (printed && print_offers(file, printed)) {
		rewind(printed);
		for (int is_marked; (is_marked = getc(printed)) != EOF;)
			if (core::offer *offer = core::read_offer(printed, pool)) {
				offer->file = file;
				offers[offer->self.symbol] = { offer, is_marked != 0 };
			}
	}
	if (printed)
		fclose(printed);
	return offers;
}

/* Null if no file that was found has an offer for it. */
const found_offer &search(const core::linkage &call)
{
	static core::source_finder finder = {
		lasting_arena, main_input_filename, lang_GNU_CXX(), {}
	};
	static offer_map known;

	if (known.count(call.symbol))
		return known[call.symbol];

	found_offer &found = known[call.symbol];
	core::name_list files = core::find_definitions(&finder, call.name, call.header);

	each (file, files)
		if (!found.offer && offers_of(*file).count(call.symbol))
			found = offers_of(*file).at(call.symbol);
	return found;
}

/* False if this file gives one of its symbols to something of its own. */
bool resolve(core::offer &offer)
{
	const core::listing &listing = offer.listing;

	offer.handles = make_many(lasting_arena, void *, listing.objects.count);
	for (int i = 0; i < listing.objects.count; i++) {
		const core::object &object = listing.objects.at[i];

		if (object.symbol &&
		    !(offer.handles[i] = weak_reference(object.symbol, object.is_function)))
			return false;
	}
	offer.record = weak_reference(record_name(offer).c_str(), false);
	/* With -MD, make then rebuilds this file when that one changes. */
	if (mkdeps *dependencies = cpp_get_deps(parse_in))
		deps_add_dep(dependencies, offer.file);
	return true;
}
} // namespace

bool would_be_offered(const core::linkage &call)
{
	return !plugin_options.routines && search(call).offer && !search(call).is_marked;
}

const core::offer *find_offer(const core::linkage *call)
{
	core::offer *offer = search(*call).offer;

	return offer && !would_be_offered(*call) && (offer->record || resolve(*offer)) ? offer
										       : nullptr;
}
