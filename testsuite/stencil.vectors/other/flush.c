/* A file of its own, since one that reads the floating-point flags gets no vectors. */

/* Bit 0: subnormal operands count as zero. Bit 1: subnormal results become zero. */
void set_flushing(int bits)
{
#ifdef __x86_64__
	__builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~0x8040U) | (bits & 1 ? 0x40 : 0) |
			       (bits & 2 ? 0x8000 : 0));
#else
	(void)bits;
#endif
}
