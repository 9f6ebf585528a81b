/* The checks that make the compiler's model true. A thread's checked buffers share no memory that
   any of them writes. That stays known from one nest, step and region to the next, so a nest that
   uses known buffers costs only a look-up for each.  */
#ifndef STENCIL_CLAIMS_H
#define STENCIL_CLAIMS_H

#include "base/mappings.h"
#include "coherence/context.h"

/* A buffer on record. */
struct claim {
	struct buffer buffer;
	/* It is not known to lie apart from the others. */
	bool unchecked;
	/* Its number among the operands, or -1. */
	int32_t operand;
	/* The submission and the epoch that last claimed it; and whether that one writes it. */
	int64_t submission, epoch;
	bool written_by_claimant;
	/* The one in which its row tables were last walked. */
	int64_t table_epoch;
	/* Under STENCIL_VERIFY: the copy that the kernels work on. */
	struct shadow *shadow;
};

/* Bytes that a nest keeps in a register. */
struct cell {
	struct span span;
	bool written;
};

struct claims {
	struct claim **at;
	int64_t count, capacity;
	/* It lists those that queued work uses. */
	struct context *context;
	int64_t operand_capacity;
	int64_t submissions;
	/* Counts the times when a claim was freed, or lost some of its box. */
	int64_t generation;
	/* Counts the times when the program may have freed or mapped memory. */
	int64_t epoch;
	/* Holds every row table on record; and counts the times when the host may have changed one.
	 */
	struct span tables;
	int64_t table_epoch;
	/* They are read again only after enough work. */
	struct mappings mappings;
	bool has_current_mappings;
	int64_t work_to_mappings;
};

/* A nest that has just been bound. */
struct submission {
	const struct stencil_region *region;
	const struct stencil_nest *nest;
	/* As a stage's. With one, its fields may share a buffer that it writes. */
	const struct chart *chart;
	stencil_word *args;
	struct stencil_binding *binding;
	struct cell *cells;
	int64_t cell_count;
};

static inline size_t binding_bytes_for(const struct stencil_nest *nest)
{
	return sizeof(struct stencil_binding) +
	       (size_t)nest->field_count * sizeof(struct stencil_view);
}

/* What claim_memory made of one field. CLAIM is null if it needs none. */
struct holding {
	struct claim *claim;
	int32_t cell_bytes;
};

struct objection {
	/* Null if there is none. */
	const char *reason, *subject;
};

/* The reason when an operand shares the memory. */
extern const char clash[];
/* The same, between two fields of the nest itself. Forgetting other nests would not help. */
extern const char own_clash[];

static inline struct claim *claim_of(const struct operand *operand)
{
	return (struct claim *)operand->buffer;
}

/* Makes operands of the buffers that the nest uses, and fills in USES. */
struct objection claim_memory(struct claims *claims, const struct submission *submission,
			      struct use *uses);
/* Whether HOLDINGS, which an equal submission got in this generation, need no new check. */
bool renew_holdings(struct claims *claims, const struct submission *submission,
		    const struct holding *holdings);
/* Stands for claim_memory, once they have been renewed. */
void use_holdings(struct claims *claims, const struct submission *submission,
		  const struct holding *holdings, struct use *uses);
/* The rows that claim_memory would have to list and sort. Sets *NAME to a field that has some. */
int64_t rows_to_list(const struct claims *claims, const struct submission *submission,
		     const char **name);
/* All but the first KEPT. */
void release_operands(struct claims *claims, int64_t kept);
/* Whether CLAIM, which is checked, may be used before the work on the first COUNT operands. */
bool may_overtake(struct claims *claims, const struct claim *claim, int64_t count, bool writes);
/* There must be no operands. */
void forget_claims(struct claims *claims);
/* Only those that SUBMISSION would use. */
void forget_claims_of(struct claims *claims, const struct submission *submission);
/* Whether touching SPAN must wait for some of the work on the operands. */
bool awaits_work(struct claims *claims, struct span span, bool writes);
/* Whether SPAN may be another view of a grid, or a flag that tells another process to look. */
bool may_reveal_work(struct claims *claims, struct span span);
/* Whether another process or mapping may see SPAN. */
bool may_be_shared(struct claims *claims, struct span span);
/* Whether another process or mapping may see an operand. In doubt it may, if the caller IS_WARY. */
bool shares_operands(struct claims *claims, bool is_wary);
struct span hull_of_data(const struct buffer *buffer);

#endif
