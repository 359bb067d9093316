package errorlog_test

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"agent-kernel/internal/text/errorlog"
)

// A sample is one tool's output for one class of error, with blanks for what varies. See testdata/samples.txt.
type sample struct {
	name     string
	subjects []string
	template string
}

// TestMain seeds the property tests, unless -rapid.seed says otherwise.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func loadSamples(t testing.TB) []sample {
	t.Helper()
	data, err := os.ReadFile("testdata/samples.txt")
	if err != nil {
		t.Fatal(err)
	}

	var samples []sample
	for _, block := range strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n%% ")[1:] {
		head, template, _ := strings.Cut(block, "\n")
		name, subjects, _ := strings.Cut(head, ":")
		samples = append(samples, sample{name, strings.Split(strings.TrimSpace(subjects), " | "), template + "\n"})
	}

	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	return samples
}

// A run holds what changes from one occurrence of a failure to the next.
type run struct {
	folder, file string
	number       int
	id           uint64
	at           time.Time
}

func firstRun() run {
	return run{"/home/dev/work/billing", "server", 41, 0x7f3a9c01d2e4, time.Date(2026, 3, 9, 8, 5, 1, 0, time.UTC)}
}

func secondRun() run {
	return run{
		"/builds/9f31c2/shop-v2/api",
		"jobs",
		7,
		0xc0001a2b3c88,
		time.Date(2027, 11, 23, 17, 45, 59, 0, time.UTC),
	}
}

func (s sample) render(subject string, r run) string {
	return strings.NewReplacer(
		"{subject}", subject,
		"{dir}", r.folder,
		"{file}", r.file,
		"{File}", strings.ToUpper(r.file[:1])+r.file[1:],
		"{n}", strconv.Itoa(r.number),
		"{pid}", strconv.Itoa(32768+r.number*13),
		"{hex}", fmt.Sprintf("%012x", r.id),
		"{uuid}", fmt.Sprintf("%08x-%04x-4abc-beef-%012x", uint32(r.id), uint16(r.id>>8), r.id),
		"{time}", r.at.Format(time.RFC3339),
		"{date}", r.at.Format(time.UnixDate),
	).Replace(s.template)
}

type surrounding struct {
	name string
	wrap func(string) string
}

func surroundings() []surrounding {
	return []surrounding{
		{"alone", func(log string) string { return log }},
		{"under make", underMake},
		{"in CI", inCI},
		{"in colour", func(log string) string { return eachLine(log, "\x1b[1;31m", "\x1b[0m\r") }},
		{"in colour without ESC", func(log string) string { return eachLine(log, "[31m", "[0m") }},
		{"with time stamps", func(log string) string { return eachLine(log, "2026-03-09T08:05:01.1234567Z ", "") }},
		{"under Compose", func(log string) string { return eachLine(log, "web-1  | ", "") }},
	}
}

func eachLine(log, before, after string) string {
	return before + strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n", after+"\n"+before) + after + "\n"
}

func underMake(log string) string {
	return "make: Entering directory '/src/app'\n./scripts/check --all\n" + log +
		"make: *** [Makefile:12: check] Error 2\nmake: Leaving directory '/src/app'\n"
}

func inCI(log string) string {
	return "> shop@1.4.0 ci\n> bash ci.sh\n\nNo cache found, skipping restore\nDownloading 10%\rDownloading 100%\n" +
		"test_error_page (smoke.Smoke.test_error_page) ... ok\n--- PASS: TestFailedLogin (0.00s)\n" +
		"Tests: 0 failed, 12 passed\n" + log + "\nreal\t0m0.282s\n##[error]Process completed with exit code 1.\n"
}

func signature(log string) string { return errorlog.Parse(log).Signature() }
