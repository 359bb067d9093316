package tokens

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/tiktoken-go/tokenizer/codec"
)

var library = sync.OnceValue(codec.NewO200kBase)

const sample = "Don't run `rm -rf` in /srv/app — it's 12345 files.\n\n\tfunc main() { fmt.Println(\"héllo, 世界 🌍\") }\r\n"

func libraryCount(t testing.TB, text string) int {
	t.Helper()
	n, err := library().Count(text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func checkCount(t testing.TB, c *Counter, text string) {
	t.Helper()
	if got, want := c.Count(text), libraryCount(t, text); got != want {
		t.Fatalf("Count(%.200q) = %d, the library says %d", text, got, want)
	}
}

func TestMixedTextCountsAsInTheLibrary(t *testing.T) {
	fragments := []string{
		"the", " quick", "Brown", "HTTPServer", "snake_case", "ÉCOLE", "straße", "ǅ", "ʰ", "İ", "K", "A", "z",
		"'s", "'S", "'ſ", "'t", "'RE", "'ve", "'m", "'Ll", "'d", "'", "'l", "’s",
		"привет", "Ωμέγα", "世界", "こんにちは", "한국어", "مرحبا", "שלום", "नमस्ते", "สวัสดี",
		"\u0301", "\u20dd", "\u093e", "\u200d", "\ufe0f", "\ufeff", "🙂", "👩‍👩‍👧", "🇳🇴",
		"1", "2024", "3.14159", "٣", "Ⅷ", "½", "²",
		" ", "  ", "\t", "\n", "\r\n", "\r", "\n \n", "\v", "\f", "\u0085", "\u00a0", "\u2028", "\u3000",
		"/", "//", "{}", "=>", "();", "...", "\"", "\\", "<|endoftext|>", "https://example.com/a?b=c",
		"\x00", "\x1b[0m", "\x1c", "\x7f", "\xff", "\xe4\xb8", "\xed\xa0\x80", "\ufffd",
	}

	c := Open("")
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		var text strings.Builder
		for range random.IntN(12) {
			switch fragment := fragments[random.IntN(len(fragments))]; random.IntN(20) {
			case 0:
				text.WriteString(strings.Repeat(fragment, random.IntN(40)))
			case 1:
				text.WriteRune(random.Int32N(0x20000))
			case 2:
				text.WriteByte(byte(random.Uint32()))
			default:
				text.WriteString(fragment)
			}
		}

		checkCount(t, c, text.String())
	}
}

func TestEveryKindOfCharacterSplitsAsInTheLibrary(t *testing.T) {
	c := Open("")
	for r := rune(0); r <= unicode.MaxRune; r += 1 + r/1024 {
		checkCount(t, c, strings.ReplaceAll("_the_The_ THE_'s 12_34 (_) _ \n_", "_", string(r)))
	}
}

func TestLongRunsCountAsInTheLibrary(t *testing.T) {
	c := Open("")
	for _, unit := range []string{"a", "Z", "abcdefg", " ", "\n", "=", "世", "🙂", "7", "\u0301"} {
		checkCount(t, c, strings.Repeat(unit, 20_000/len(unit)))
	}
}

func FuzzCount(f *testing.F) {
	f.Add(sample)
	f.Add(" \u0301AB'ſ\x7f \n \n\xff")
	c := Open("")
	f.Fuzz(func(t *testing.T, text string) { checkCount(t, c, text) })
}

func BenchmarkCount(b *testing.B) {
	for name, unit := range map[string]string{"mixed": sample, "one run": "a", "blank lines": " \n"} {
		b.Run(name, func(b *testing.B) {
			c := Open("")
			text := strings.Repeat(unit, 1<<20/len(unit))
			c.Count(sample)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				c.Count(text)
			}
		})
	}
}
