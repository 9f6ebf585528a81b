/* Bytes and shorts are computed in narrow lanes only where that is exact. The data span each type.
 */
#include "harness.h"

DEFINE_RANDOM_ARRAY(random_chars, signed char, -129, 128)
DEFINE_RANDOM_ARRAY(random_shorts, short, -32769, 32768)

enum { N = 1 << 16 };

#define SWEEP(out, value)               \
	for (int i = 1; i < N - 1; i++) \
	(out)[i] = (value)

int main(void)
{
	unsigned char *u = random_bytes(N), (*bytes)[N] = calloc(8, N);
	signed char *s = random_chars(N);
	short *h = random_shorts(N), (*shorts)[N] = calloc(4, sizeof *shorts);

#pragma stencil
	{
		SWEEP(bytes[0], (u[i - 1] + 2 * u[i] + u[i + 1] + 2) >> 2);
		SWEEP(bytes[1], u[i - 1] * u[i + 1] - s[i] * 77);
		SWEEP(bytes[2], (s[i - 1] + s[i] - u[i + 1]) / 3);
		SWEEP(bytes[3], u[i - 1] + u[i + 1] > 255 ? 255 : u[i - 1] + u[i + 1]);
		SWEEP(bytes[4], abs(s[i - 1] - u[i + 1]) < abs(s[i]));
		SWEEP(bytes[5], -s[i] > s[i - 1] ? u[i + 1] : s[i] >> 3);
		SWEEP(bytes[6], (u[i - 1] * u[i] * s[i + 1]) >> 7);
		SWEEP(bytes[7], (unsigned)s[i - 1] / 5u + ((unsigned)s[i] < u[i + 1]));
		SWEEP(shorts[0], (h[i - 1] + h[i + 1]) / 2);
		SWEEP(shorts[1], h[i - 1] * 3 - h[i + 1] * s[i]);
		SWEEP(shorts[2],
		      (unsigned short)s[i - 1] > u[i] * u[i + 1] ? -h[i] : u[i] * 200 / 7);
		SWEEP(shorts[3], (signed char)(u[i - 1] + u[i + 1]) * (unsigned char)h[i] >> 1);
	}
	for (int k = 0; k < 8; k++)
		PRINT_ARRAY(bytes[k], N);
	for (int k = 0; k < 4; k++)
		PRINT_ARRAY(shorts[k], N);
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
/* { dg-final { scan-dump kernels {min\(\w+, \(u16x16\)255\)} } } */
