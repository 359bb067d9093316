package main

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>

// glibc maps an arena for every thread and grows it a few pages at a time, which is a tenth of a hook's short life.
// This must run before Go starts its threads.
__attribute__((constructor)) static void use_one_arena(void) {
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TOP_PAD, 1 << 20);
}
#endif
*/
import "C"
