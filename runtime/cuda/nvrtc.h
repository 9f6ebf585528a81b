/* NVRTC, opened at run time, and compilations that run beside the program. */
#ifndef STENCIL_CUDA_NVRTC_H
#define STENCIL_CUDA_NVRTC_H

#include <pthread.h>

#include "driver.h"

struct compilation {
	char *text;
	bool contracts;
	/* One of these is set once it IS_DONE. */
	char *image, *error;
	size_t bytes;
	atomic_bool is_done, has_thread;
	pthread_t thread;
};

/* For the open card. On false the card's error is set. */
bool find_nvrtc(void);
/* All that decides the image. The caller frees it. */
char *key_of(const struct compilation *compilation);
/* COMPILATION must never move, or be freed. Its image goes to the disk cache. */
void start_compilation(struct compilation *compilation);
void finish_compilation(struct compilation *compilation);

#endif
