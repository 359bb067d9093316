package jsonfile

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

// readInChunks makes the window end at every possible place.
func readInChunks(text string, chunk int) (Value, error) {
	r := NewReader("f", strings.NewReader(text))
	r.window.chunk = chunk
	return r.Document()
}

func wide(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = `{"a":["é // 🙂",-1.50e3,true,null],"b":{}}`
	for name, text := range map[string]string{
		"clean":            clean,
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16LE":         wide("\ufeff"+clean, false),
		"UTF-16BE":         wide("\ufeff"+clean, true),
		"CRLF":             "\r\n\r\n" + strings.ReplaceAll(clean, ",", ",\r\n") + "\r\n",
		"comments":         "// one\n/* \"two */" + strings.ReplaceAll(clean, ":", ": // three\n") + "// four",
		"trailing commas":  `{"a":["é // 🙂",-1.50e3,true,null,],"b":{},},`,
		"escaped as ASCII": `{"a":["\u00e9 \/\/ \ud83d\ude42",-1.50e3,true,null],"b":{}}`,
	} {
		for chunk := 4; chunk < 40; chunk++ {
			v, err := readInChunks(text, chunk)
			if got := string(v.AppendCompact(nil)); err != nil || got != clean {
				t.Fatalf("%s in chunks of %d: %s, %v", name, chunk, got, err)
			}
		}
	}
}

func TestFaultsNameTheirPlaceAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "f:1:1: the file is empty",
		" \n// nothing\n":                 "f:3:1: the file is empty",
		"[\n{\"é\": \"cut":                "f:2:11: the file is cut off",
		"[1, tr":                          "f:1:7: the file is cut off",
		"[\"\xc3":                         "f:1:4: the file is cut off",
		"[\n  1\n  2]":                    "f:3:3: invalid character '2' after array element",
		"{a: 1}":                          "f:1:2: invalid character 'a'",
		"{'a': 1}":                        "f:1:2: JSON puts text in straight double quotes",
		`["C:\Users"]`:                    "f:1:5: a backslash starts no valid escape",
		"[\"caf\xe9 noir\"]":              "f:1:6: byte 0xE9 is not UTF-8",
		"[\"a\nb\"]":                      "f:1:4: invalid character '\\n' in string",
		"[NaN]":                           "f:1:2: this is not a JSON value",
		"[01]":                            "f:1:3: invalid character '1'",
		"[,]":                             "f:1:2: invalid character ','",
		"[1,,]":                           "f:1:3: invalid character ','",
		"{1: 2}":                          "f:1:2: object member name must be a string",
		"/* é */ [1 2]":                   "f:1:12: invalid character '2'",
		"# note\n[]":                      "f:1:1: a comment starts with //",
		"[1,\u00a02]":                     "f:1:4: this is a no-break space",
		"[]\x1a":                          "f:1:3: this is a DOS end-of-file byte",
		wide("[]", false):                 "f:1:2: found a zero byte",
		"[\n<<<<<<< HEAD\n":               "f:2:1: this is a merge conflict marker",
		"```json\n[]\n```":                "f:1:1: this is a Markdown code fence",
		"\x00\x00\x00\x00":                "f:1:1: found a zero byte",
		"[] /* open":                      "f:1:4: this comment is never closed",
		"{} {}":                           "f:1:4: more text follows",
		strings.Repeat("[", MaxDepth+500): "f:1:101: values are nested deeper than the limit of 100",
	} {
		for _, chunk := range []int{4, 5, 7, 1000} {
			if _, err := readInChunks(text, chunk); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%.20q in chunks of %d: %v, want %s", text, chunk, err, want)
			}
		}
	}
}

func TestABrokenLineCostsNoOtherLine(t *testing.T) {
	// The stray quote makes the glob look like the start of a comment, which the last line would close.
	const text = `{"id":"a"},` + "\n" + `{"id":"in "src/*" only"}` + "\n" + `{"id":"b",} // é` + "\n" + `{"id":"*/"}`
	for chunk := 1; chunk < len(text); chunk++ {
		r := NewReader("f", strings.NewReader(text))
		r.window.chunk = chunk

		var got []string
		for more, _ := r.More(); more; more, _ = r.More() {
			at := r.Position()
			v, err := r.Value()
			if err != nil && !r.SkipToNextLine() {
				t.Fatal(err)
			}
			if id, found := v.Get("id"); found {
				got = append(got, at.String()+" "+id.Text)
			}
		}

		if want := []string{"f:1:1 a", "f:3:1 b", "f:4:1 */"}; !reflect.DeepEqual(got, want) {
			t.Fatalf("in chunks of %d: %q", chunk, got)
		}
	}
}

func TestALongListWithCommentsIsNotHeldWhole(t *testing.T) {
	const records = 50_000
	r := NewReader("f", strings.NewReader("["+strings.Repeat(`{"text":"a // b",}, // note`+"\n", records)+"]"))

	read := 0
	err := r.Each(func(string) error {
		read++
		_, err := r.Value()
		return err
	})
	if held := cap(r.window.text); err != nil || read != records || held > 2*chunkBytes {
		t.Errorf("read %d records, held %d bytes: %v", read, held, err)
	}
}

func TestHalfASurrogatePairIsReplaced(t *testing.T) {
	r := NewReader("f", strings.NewReader(`"a\ud83d\u0041\ude42\ud83d"`))
	if v, err := r.Document(); err != nil || v.Text != "a\uFFFDA\uFFFD\uFFFD" || !r.Repaired() {
		t.Errorf("%q, %v", v.Text, err)
	}
}

type endless string

func (e endless) Read(into []byte) (int, error) {
	return copy(into, strings.Repeat(string(e), len(into)/len(e)+1)), nil
}

func TestEndlessValuesAreRefused(t *testing.T) {
	for want, from := range map[string]io.Reader{
		"larger than the limit of 64 MiB":       io.MultiReader(strings.NewReader(`"`), endless("a")),
		"more than the limit of 1000000 values": strings.NewReader("[" + strings.Repeat("0,", MaxItems+1)),
	} {
		if _, err := NewReader("f", from).Value(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
}

func TestWriterIndentsAsAWholeValueDoes(t *testing.T) {
	var out bytes.Buffer
	w := NewWriter(&out)
	w.Begin("", Object)
	w.Begin("none", Array)
	w.End()
	w.Begin("some", Array)
	w.Add(Value{Kind: Object, Items: []Value{Text("<\x01\n>").Named("a")}})
	const want = "{\n  \"none\": [],\n  \"some\": [\n    {\n      \"a\": \"<\\u0001\\n>\"\n    }\n  ]\n}\n"

	if err := w.Close(); err != nil || out.String() != want {
		t.Errorf("%s, %v", &out, err)
	}
}

// FuzzReader holds the reader to encoding/json, and to itself at any window size.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+7,"\ud83d\ude42\n",null],"b":{}}`,
		"[1,/*c*/2,]//",
		"\xff\xfe[\x00]\x00",
		`"\ud83d"`,
		"[tru",
	} {
		f.Add(seed, uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, chunk uint8) {
		whole, wholeErr := readInChunks(text, chunkBytes)
		parts, partsErr := readInChunks(text, 4+int(chunk))
		if (wholeErr == nil) != (partsErr == nil) || (wholeErr == nil && !whole.Equal(parts)) {
			t.Fatalf("whole: %v, in parts: %v", wholeErr, partsErr)
		}

		written := whole.AppendIndented(nil, 0)
		if wholeErr == nil && !json.Valid(written) {
			t.Fatalf("wrote %s", written)
		}

		var want, got any
		if !utf8.ValidString(text) || json.Unmarshal([]byte(text), &want) != nil ||
			strings.Count(text, "[")+strings.Count(text, "{") > MaxDepth {
			return
		}
		if wholeErr != nil || json.Unmarshal(written, &got) != nil || !reflect.DeepEqual(want, got) {
			t.Fatalf("read %s, %v", written, wholeErr)
		}
	})
}

func BenchmarkReader(b *testing.B) {
	record := `{"id": "m1", "level": "standard", "tags": ["a", "b"], "text": "` +
		strings.Repeat("Use pnpm. ", 30) + `\n"}`
	text := "[" + strings.Repeat(record+",\n", 10_000) + record + "]"
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()

	for b.Loop() {
		r := NewReader("f", strings.NewReader(text))
		err := r.Each(func(string) error {
			_, err := r.Value()
			r.Position()
			return err
		})
		if err != nil {
			b.Fatal(err)
		}
	}
}
