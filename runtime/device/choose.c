#include "choose.h"

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <pthread.h>

extern const struct device cuda_device, csl_device;

static const struct device *const devices[STENCIL_TARGETS] = {
	[STENCIL_ON_CUDA] = &cuda_device, [STENCIL_ON_CSL] = &csl_device
};

/* The program's, which a driver's calls and a cost model's arithmetic would change. */
struct own_state {
	int error;
	fexcept_t flags;
};

static struct own_state save_own_state(void)
{
	struct own_state own = { .error = errno };

	fegetexceptflag(&own.flags, FE_ALL_EXCEPT);
	return own;
}

static void restore_own_state(const struct own_state *own)
{
	fesetexceptflag(&own->flags, FE_ALL_EXCEPT);
	errno = own->error;
}

static const char *open_device(enum stencil_target target)
{
	if (settings.forked)
		return "a forked child cannot use its parent's device";
	return devices[target]->open();
}

static void check_once(void)
{
	const char *name = target_names[settings.demanded];

	lock_replicas();

	const char *why = has_region_for(settings.demanded) ? open_device(settings.demanded) : NULL;

	unlock_replicas();
	if (why)
		quit("STENCIL_TARGET=%s, but %s", name, why);
	if (!has_region_for(settings.demanded))
		quit("STENCIL_TARGET=%s, but no region was compiled with target(%s)", name, name);
}

void check_demanded_device(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (settings.demanded)
		pthread_once(&once, check_once);
}

static bool flushes_to_zero(void)
{
	volatile float tiny = FLT_MIN;

	tiny /= 2;
	return tiny * 2 == 0;
}

static const char *why_not(struct context *context, struct batch batch)
{
	enum stencil_target target = (enum stencil_target)context->region->target;
	const struct device *device = devices[target];
	const char *why = NULL;

	if (settings.demanded ? settings.demanded != target : settings.stays_on_cpu)
		return "STENCIL_TARGET names another target";
	if (fegetround() != FE_TONEAREST)
		return "the device only rounds to nearest";
	if (!context->region->fast_math && flushes_to_zero())
		return "the device does not flush subnormal numbers to zero";
	lock_replicas();
	if (!settings.offloads && device->weigh)
		context->region->record->not_worth_moving = why = device->weigh(context, batch);
	if (!why)
		why = open_device(target);
	unlock_replicas();
	return why;
}

const struct device *choose_device(struct context *context, struct batch batch)
{
	if (batch.first == batch.end)
		return NULL;

	struct own_state own = save_own_state();
	const char *why = why_not(context, batch);

	restore_own_state(&own);
	if (why && why != context->region->record->not_worth_moving)
		note_passed_over(context->region->record, why);
	return why ? NULL : devices[context->region->target];
}

void note_cpu_time(struct stencil_record *record, int64_t work, int64_t nanoseconds)
{
	struct own_state own = save_own_state();
	double latest = 1e-9 * (double)nanoseconds / (double)work,
	       earlier = record->cpu_seconds_per_work.value;

	/* A batch can be held up, but not hurried. */
	revise_estimate(&record->cpu_seconds_per_work,
			earlier ? fmin(latest, 1.25 * earlier) : latest, (double)work);
	restore_own_state(&own);
}

const struct device *device_if_present(struct context *context)
{
	enum stencil_target target = (enum stencil_target)context->region->target;

	lock_replicas();

	const char *why = open_device(target);

	unlock_replicas();
	if (why && settings.demanded)
		quit("STENCIL_TARGET=%s, but on one of the ranks %s", target_names[target], why);
	return why ? NULL : devices[target];
}

void run_here(struct context *context, struct batch batch, const struct device *device)
{
	const struct stencil_region *region = context->region;

	for (bool failed = false; device && !failed && batch.first < batch.end;) {
		const struct stage *first = batch.first;

		lock_replicas();
		recall_operands(context, device->space);

		struct own_state own = save_own_state();
		const char *why = device->run(context, &batch, &failed);

		restore_own_state(&own);
		if (failed && settings.demanded)
			quit("%s:%lld: STENCIL_TARGET=%s, but %s", region->file,
			     (long long)region->line, target_names[settings.demanded], why);
		if (why)
			note_passed_over(region->record, why);
		unlock_replicas();
		if (batch.first > first && !failed)
			region->record->offloaded = first->region->record->offloaded = true;
		if (why && !failed) {
			run_on_cpu(context, (struct batch){ batch.first, batch.first + 1 });
			batch.first++;
		}
	}
	run_on_cpu(context, batch);
}
