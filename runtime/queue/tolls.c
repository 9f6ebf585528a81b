#include "tolls.h"

#include <stdlib.h>

enum {
	/* A millisecond or so. */
	NOTICEABLE_TOLL = 5000000,
	/* Tolls may be these parts of a routine's own work, or of the region's. */
	OWN_PART = 2,
	REGION_PART = 8,
	TELLING_CALLS = 3,
};

/* That of FUNCTION, or the free place for it; or null. */
static struct account *place_of(const struct tolls *tolls, const void *function)
{
	for (uintptr_t i = 0; tolls->accounts && i < MOST_ACCOUNTS; i++) {
		struct account *account =
			&tolls->accounts[((uintptr_t)function / 16 + i) % MOST_ACCOUNTS];

		if (account->function == function || !account->function)
			return account;
	}
	return NULL;
}

bool costs_too_much(const struct tolls *tolls, const void *function)
{
	const struct account *account = place_of(tolls, function);

	return account && account->toll > NOTICEABLE_TOLL &&
	       account->toll > max(account->work / OWN_PART, tolls->total.work / REGION_PART);
}

int64_t nests_in_call(const struct tolls *tolls, const void *function)
{
	const struct account *account = place_of(tolls, function);

	return account && account->calls >= TELLING_CALLS ? max(account->most_nests, 1) : 0;
}

static void settle(const struct tolls *tolls, struct open_call *call)
{
	struct account *account = call->account;

	if (!account)
		return;
	account->toll += tolls->total.toll - call->before.toll;
	account->work = min(account->work + tolls->total.work - call->before.work, STENCIL_FAR);
	account->calls++;
	account->most_nests = max(account->most_nests, tolls->total.nests - call->before.nests);
	call->account = NULL;
}

void open_call(struct tolls *tolls, const void *function, bool is_leaf)
{
	if (!tolls->accounts)
		tolls->accounts = calloc(MOST_ACCOUNTS, sizeof *tolls->accounts);

	struct open_call call = { place_of(tolls, function), tolls->total };

	if (call.account)
		call.account->function = function;
	if (is_leaf)
		tolls->leaf = call;
	else if (tolls->depth++ < MOST_OPEN_CALLS)
		tolls->calls[tolls->depth - 1] = call;
}

void close_call(struct tolls *tolls)
{
	close_leaf(tolls);
	if (tolls->depth && --tolls->depth < MOST_OPEN_CALLS)
		settle(tolls, &tolls->calls[tolls->depth]);
}

void close_leaf(struct tolls *tolls)
{
	settle(tolls, &tolls->leaf);
}
