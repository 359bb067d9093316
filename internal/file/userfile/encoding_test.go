package userfile

import "testing"

func TestDecodeGivesTheSameBytesBackOrRefuses(t *testing.T) {
	for data, want := range map[string]string{
		"":                         "",
		"caf\xe9":                  "caf\xe9",
		"\xef\xbb\xbf":             "",
		"\xef\xbb\xbfcaf\xe9":      "caf\xe9",
		"\ufeff\ufeffa":            "\ufeffa",
		"\xff\xfe":                 "",
		"\xff\xfea\x00":            "a",
		"\xfe\xff\xd8\x3d\xde\x42": "🙂",
	} {
		text, e, err := decode([]byte(data))
		if err != nil || text != want || string(e.encode(text)) != data {
			t.Errorf("%q gave %q, %v", data, text, err)
		}
	}

	for name, data := range map[string]string{
		"UTF-16 without a mark": "a\x00",
		"half a character":      "\xff\xfea\x00b",
		"half a surrogate pair": "\xfe\xff\xd8\x3d\x00a",
	} {
		if text, _, err := decode([]byte(data)); err == nil {
			t.Errorf("%s was read as %q", name, text)
		}
	}
}
