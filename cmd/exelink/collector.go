package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// quietHeap is how large the heap may grow before the first collection. Most runs
// end below it, and nearly all that they allocate is still live when they do.
const quietHeap = 32 << 20

// relaxCollector delays the first collection, unless the user has tuned it.
func relaxCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const runtimeMinimum = 4 << 20 // the first heap goal at GOGC=100
	usual := debug.SetGCPercent(100 * quietHeap / runtimeMinimum)
	runtime.AddCleanup(new([32]byte), func(int) { debug.SetGCPercent(usual) }, 0)
}
