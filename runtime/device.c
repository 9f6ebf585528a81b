/* Chooses between a region's device and the CPU, and takes over where a device stops. */
#include "device.h"

#include <fenv.h>
#include <float.h>
#include <pthread.h>

const char *const target_names[STENCIL_TARGETS] = { "cpu", "cuda", "csl" };

static const struct device *const devices[STENCIL_TARGETS] = {
	[STENCIL_ON_CUDA] = &cuda_device, [STENCIL_ON_CSL] = &csl_device
};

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

static const char *why_not(struct stencil_frame *frame, struct batch batch)
{
	enum stencil_target target = (enum stencil_target)frame->region->target;
	const struct device *device = devices[target];
	const char *why = NULL;

	if (settings.demanded ? settings.demanded != target : settings.forced && !settings.offloads)
		return "STENCIL_TARGET names another target";
	if (fegetround() != FE_TONEAREST)
		return "the device only rounds to nearest";
	if (!frame->region->fast_math && flushes_to_zero())
		return "the device does not flush subnormal numbers to zero";
	lock_replicas();
	if (!settings.offloads && device->weigh)
		why = device->weigh(frame, batch);
	if (!why)
		why = open_device(target);
	unlock_replicas();
	return why;
}

const struct device *choose_device(struct stencil_frame *frame, struct batch batch)
{
	if (batch.first == batch.end)
		return NULL;

	const char *why = why_not(frame, batch);

	if (why)
		note_passed_over(frame->region->record, why);
	return why ? NULL : devices[frame->region->target];
}

const struct device *device_if_present(struct stencil_frame *frame)
{
	enum stencil_target target = (enum stencil_target)frame->region->target;

	lock_replicas();

	const char *why = open_device(target);

	unlock_replicas();
	if (why && settings.demanded)
		quit("STENCIL_TARGET=%s, but on one of the ranks %s", target_names[target], why);
	return why ? NULL : devices[target];
}

void run_here(struct stencil_frame *frame, struct batch batch, const struct device *device)
{
	const struct stencil_region *region = frame->region;

	for (bool failed = false; device && !failed && batch.first < batch.end;) {
		const struct stage *first = batch.first;

		lock_replicas();
		recall_buffers(frame, device->keeper);

		const char *why = device->run(frame, &batch, &failed);

		if (failed && settings.demanded)
			quit("%s:%lld: STENCIL_TARGET=%s, but %s", region->file,
			     (long long)region->line, target_names[settings.demanded], why);
		if (why)
			note_passed_over(region->record, why);
		unlock_replicas();
		if (batch.first > first && !failed)
			region->record->offloaded = true;
		if (why && !failed) {
			run_on_cpu(frame, (struct batch){ batch.first, batch.first + 1 });
			batch.first++;
		}
	}
	run_on_cpu(frame, batch);
}
