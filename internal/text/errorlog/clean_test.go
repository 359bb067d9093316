package errorlog_test

import (
	"testing"

	"agent-kernel/internal/text/errorlog"
)

func TestClean(t *testing.T) {
	tests := []struct{ name, log, want string }{
		{"colour", "\x1b[1;31merror\x1b[0m: \x1b[38;5;12mx\x1b[m\x1b[K\n", "error: x\n"},
		{"cursor and character set", "\x1b[?25l\x1b(Bok\x1b=\x1b[2A", "ok"},
		{"title and hyperlink", "\x1b]0;title\x07see \x1b]8;;file:///a\x1b\\docs\x1b]8;;\x1b\\", "see docs"},
		{"unfinished sequence", "a\x1b]0;title\nb\x1b[3\nc\x1b", "a\nb\nc"},
		{"remnants", "[0m[[31merror[0m] [1mbad[m[K\n", "[error] bad\n"},
		{"spelled escapes", `\u001b[31mred\u001b[0m ^[[1mbold^[[22m`, "red bold"},
		{
			"brackets in text",
			"rate(x[5m]) a[m] [main] [31ms] [30m] [2KB]",
			"rate(x[5m]) a[m] [main] [31ms] [30m] [2KB]",
		},
		{"brackets beside remnants", "[0m[main] took [31ms] or [2m30s], a[m]", "[main] took [31ms] or [2m30s], a[m]"},
		{"progress", "10%\r50%\r100%\ndone\r\n", "100%\ndone\n"},
		{"trailing returns", "error\r\r\nnext\r\x1b[0K\n", "error\nnext\n"},
		{"overwritten error", "10%\rerror: disk full\r20%\r30%\n", "error: disk full\n30%\n"},
		{"backspace", "é\bab\bc\n\bd", "ac\nd"},
		{"controls", "a\x00b\x07\tc\x7f\u0085d", "ab\tcd"},
		{"invalid UTF-8", "a\xffb\xc2", "a\uFFFDb\uFFFD"},
	}
	for _, test := range tests {
		if got := errorlog.StripANSI(test.log); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
