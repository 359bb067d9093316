package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// postponeFirstCollection lets a short command end before any garbage is collected, which saves a search a seventh
// of its time. A command that outgrows that is collected as usual from then on.
func postponeFirstCollection() {
	const firstAtSixteenMiB = 400 // Go's first goal is 4 MiB at 100 percent

	if os.Getenv("GOGC") != "" {
		return
	}

	usual := debug.SetGCPercent(firstAtSixteenMiB)
	garbage := new([64]byte) // its cleanup runs after the first collection
	runtime.AddCleanup(garbage, func(percent int) { debug.SetGCPercent(percent) }, usual)
}
