package errorlog_test

import (
	"fmt"
	"strings"
	"testing"

	"agent-kernel/internal/text/errorlog"
)

func renderSamples(b *testing.B) (logs []string, size int) {
	for _, s := range loadSamples(b) {
		logs = append(logs, underMake(s.render(s.subjects[0], firstRun())))
		size += len(logs[len(logs)-1])
	}
	return logs, size
}

func BenchmarkSignature(b *testing.B) {
	logs, size := renderSamples(b)
	b.SetBytes(int64(size / len(logs)))
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		signature(logs[i%len(logs)])
	}
}

// BenchmarkSearch is the work of one search: a pasted log against 50 candidates.
func BenchmarkSearch(b *testing.B) {
	logs, _ := renderSamples(b)
	pasted := buildOutput(4000) + inCI(logs[0])
	for b.Loop() {
		query := errorlog.Parse(pasted)
		for _, log := range logs[:50] {
			errorlog.Compare(query, errorlog.Parse(log))
		}
	}
}

func BenchmarkHugeLog(b *testing.B) {
	half := buildOutput(5 << 19)
	log := half + "error: no space left on device\n" + half
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		errorlog.Parse(log)
	}
}

// BenchmarkCompareWorstCase has hundreds of long errors on each side, all nearly alike.
func BenchmarkCompareWorstCase(b *testing.B) {
	errorsAbout := func(name string) *errorlog.Report {
		var log strings.Builder
		for i := range 200 {
			fmt.Fprintf(&log, "error: %s %s_%d\n", strings.Repeat("cannot read a row ", 8), name, i)
		}
		return errorlog.Parse(log.String())
	}

	query := errorsAbout("left")
	stored := errorsAbout("right")
	for b.Loop() {
		errorlog.Compare(query, stored)
	}
}
