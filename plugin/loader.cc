/* All of stencil.so. It checks the compiler, and then loads the plugin's body, which lies beside it
   and could not even be loaded by another release of GCC.  */
#include "plugin.h"

#include "plugin-version.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#pragma GCC visibility push(default)
int plugin_is_GPL_compatible;
int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version);
#pragma GCC visibility pop

namespace {
/* Some compilers export an ISL of their own, whose functions must not mix with those of the body's.
   But the body's libraries include libc, so it cannot prefer them if malloc has been replaced.  */
int binding()
{
	void *libc = dlopen(LIBC_SO, RTLD_LAZY);

	return dlsym(libc, "malloc") == dlsym(RTLD_DEFAULT, "malloc") ? RTLD_DEEPBIND : 0;
}

/* Not by $ORIGIN, which a preloaded wrapper of dlopen would take for its own. */
std::string body_path()
{
	Dl_info self;

	dladdr(reinterpret_cast<void *>(body_path), &self);

	std::string path = self.dli_fname;

	return path.substr(0, path.rfind('/') + 1) + "stencil-body.so";
}
} // namespace

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
	/* The other parts of the version differ between builds that are compatible. */
	if (strcmp(version->basever, gcc_version.basever) != 0) {
		const char *driver = getenv("COLLECT_GCC");

		error("the stencil plugin was built for GCC %s, not %s; rebuild it with %<make CC=%s%>",
		      gcc_version.basever, version->basever, driver ? driver : "gcc");
		return 1;
	}

	void *body = dlopen(body_path().c_str(), RTLD_NOW | binding());

	if (!body) {
		error("cannot load the rest of the stencil plugin: %s", dlerror());
		return 1;
	}
	reinterpret_cast<decltype(&stencil_start)>(dlsym(body, "stencil_start"))(plugin);
	return 0;
}
