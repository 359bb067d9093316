package analysis_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"agent-kernel/internal/text/analysis"
)

func terms(text string) []string {
	a := analysis.Get()
	defer a.Release()
	stream, _ := a.Stream(text)
	return strings.Fields(stream)
}

func TestEveryTermOfTheQueryIsInTheText(t *testing.T) {
	for text, queries := range map[string][]string{
		"The cache expires hourly": {"caches", "expiring", "EXPIRE"},
		"call parseConfigFile first": {
			"config file",
			"parse_config_file",
			"parse-config-file",
			"PARSECONFIGFILE",
		},
		"HTTPServer serves URLs": {"http server", "url"},
		"pin v4.12.7":            {"4.12.7", "v4.12.7"},
		"see src/billing/invoice.ts:14": {
			"invoice.ts",
			"billing",
			"src/billing/invoice.ts",
			`src\billing\invoice.ts`,
		},
		"@acme/ui std::vec OPS-42":         {"@acme/ui", "std::vec", "ops-42", "OPS42"},
		"Le déploiement, Straße, żółw":     {"DEPLOIEMENT", "de\u0301ploiement", "strasse", "zolw"},
		"明日は設定ファイルを直す":                     {"設定", "ファイル", "直", "ﾌｧｲﾙ"},
		"배포를 시작합니다":                        {"배포"},
		"ＡＰＩ in C++ and C#":                {"api", "c++", "cpp", "C#"},
		"she wrote the children's program": {"write", "child", "children’s"},
		"Развёртывание":                    {"развертывание"},
	} {
		have := terms(text)
		for _, query := range queries {
			wanted := terms(query)
			if len(wanted) == 0 || slices.ContainsFunc(wanted, func(term string) bool {
				return !slices.Contains(have, term)
			}) {
				t.Errorf("%q gives %q, which is not within %q", query, wanted, have)
			}
		}
	}
}

func TestDifferentThingsStayApart(t *testing.T) {
	for _, pair := range [][2]string{
		{"4.12.7", "41.2.7"},
		{"C++", "C#"},
		{"will", "willing"},
		{"can", "can't"},
		{"काम", "कम"},
	} {
		a := terms(pair[0])
		b := terms(pair[1])
		if a[len(a)-1] == b[len(b)-1] {
			t.Errorf("%q and %q both end as %q", pair[0], pair[1], a[len(a)-1])
		}
	}
}

func TestHashIsOneTerm(t *testing.T) {
	if got := terms("9f86d081884c7d65"); len(got) != 1 {
		t.Errorf("got %q", got)
	}
}

func TestLengthCountsWordsThatCarryMeaning(t *testing.T) {
	a := analysis.Get()
	defer a.Release()
	if _, length := a.Stream("the go_build of it"); length != 2 {
		t.Errorf("length %d, want 2", length)
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{
		"a_b.c/d::e", "C++'s", "ｶﾞ猫\u0301x", "\xff\xfe", "½ ﬁ ⑴ ﷺ", "v1.2", "x'", "ͺ ゛a",
		strings.Repeat("é", 99),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a := analysis.Get()
		defer a.Release()

		a.Scan(text, func(token analysis.Token) {
			term := a.Term(token)
			// FTS5 splits at any ASCII that is not a letter, a digit or "_".
			splits := strings.ContainsFunc(term, func(r rune) bool {
				return r < utf8.RuneSelf && r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9')
			})
			if term == "" || splits || !utf8.ValidString(term) || term[0] != token.Folded[0] {
				t.Fatalf("bad term %q for %q", term, token.Folded)
			}
			if token.Start < 0 || token.Start >= token.End || token.End > len(text) {
				t.Fatalf("bad offsets %d to %d", token.Start, token.End)
			}
		})
	})
}

func BenchmarkStream(b *testing.B) {
	text := strings.Repeat("The worker retries parseConfigFile twice, then logs to var/log/app.log and gives up.\n",
		100)
	a := analysis.Get()
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		a.Stream(text)
	}
}
