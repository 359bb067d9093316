package recordjson

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
)

func parse(t testing.TB, text string) jsonfile.Value {
	t.Helper()
	v, err := jsonfile.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func decode(t testing.TB, item Item) db.Record {
	t.Helper()
	record, err := Decode(item, Options{})
	if err == nil {
		_, err = db.Prepare(record)
	}
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func encoded(record db.Record) string { return string(Encode(record).Value.AppendCompact(nil)) }

func TestLooseSpellingsAreUnderstoodAndEditsReplaceThem(t *testing.T) {
	const text = `{"Text":"Old.","ID":7,"Type":"Project_Note","tags":"a, b","version":"2","created_at":"2026-01-31 13:00+01:00","source":{"x":[1.0]},"reason":""}`

	m := decode(t, Item{Kind: db.KindMemory, Value: parse(t, text)}).(*db.Memory)
	if m.ID != "7" || m.Type != db.TypeProjectNote || !reflect.DeepEqual(m.Tags, []string{"a", "b"}) ||
		m.Version != 2 ||
		m.CreatedAt.String() != "2026-01-31T12:00:00.000Z" || m.Status != db.StatusApproved {
		t.Errorf("%+v", m)
	}

	if got := encoded(m); got != text {
		t.Errorf("untouched: %s", got)
	}
	if strings.Contains(m.Carried, "Old.") {
		t.Errorf("the residual copies the text: %s", m.Carried)
	}

	m.Text = "New."
	m.Tags = []string{"c"}
	m.Level = db.LevelCritical
	const edited = `{"Text":"New.","ID":7,"Type":"Project_Note","tags":["c"],"version":"2","created_at":"2026-01-31 13:00+01:00","source":{"x":[1.0]},"reason":"","level":"critical"}`

	if got := encoded(m); got != edited {
		t.Errorf("edited: %s", got)
	}
}

func TestBindingShowsOnlyAfterAnEdit(t *testing.T) {
	l := decode(t, Item{
		Kind:  db.KindLesson,
		Value: parse(t, `{"id":"l","project":"shop","errorSignature":"E"}`),
	}).(*db.Lesson)
	before := Digest(l)
	l.ProjectID = "shop"
	if Digest(l) != before || strings.Contains(encoded(l), "projectId") {
		t.Errorf("binding counted as an edit: %s", encoded(l))
	}

	l.Version++
	if !strings.Contains(encoded(l), `"projectId":"shop"`) {
		t.Errorf("the project is missing: %s", encoded(l))
	}
}

func TestParseTime(t *testing.T) {
	const noon = "2026-01-31T12:00:00.000Z"
	for text, want := range map[string]string{
		"2026-01-31T12:00:00Z": noon, "2026-01-31T13:00:00+0100": noon, "2026-01-31 12:00:00": noon,
		"2026-01-31t12:00z":       noon,
		"2026-01-31 12:00:00 UTC": noon, "1769860800": noon,
		"1769860800000": noon, "20260131T120000Z": noon, "20260131120000": noon,
		"Sat, 31 Jan 2026 12:00:00 GMT":                             noon,
		"Sat Jan 31 2026 07:00:00 GMT-0500 (Eastern Standard Time)": noon,
		"January 31, 2026 12:00 PM":                                 noon, "31/01/2026 12:00": noon,
		"1/31/2026, 12:00:00 PM":  noon,
		"31.01.2026 12:00":        noon,
		"2026-01-31":              "2026-01-31T00:00:00.000Z",
		"01/02/2026":              "",
		"2026-01-31 12:00:00 CST": "", "2026-02-30": "", "yesterday": "", "42": "", "NaN": "",
	} {
		if got, ok := ParseTime(text); got.String() != want || ok != (want != "") {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}

func randomValue(random *rand.Rand, depth int) jsonfile.Value {
	samples := []string{`null`, `true`, `false`, `0`, `3`, `-2.50`, `1e3`, `""`, `" "`, `"a,b"`, `"project"`,
		`"Critical"`, `"猫 \" \n"`,
		`"2026-01-31T12:00:00.000Z"`, `"2026-01-31"`, `[]`, `["x"]`, `["x",null,1]`, `[{"k":1}]`, `{}`}
	if depth < 2 && random.IntN(6) == 0 {
		return randomObject(random, []string{
			"cwd", "channel", "exitCode", "agentId", "promptContext", "filesTouched",
		}, depth+1)
	}
	v, _ := jsonfile.Parse(samples[random.IntN(len(samples))])
	return v
}

func randomObject(random *rand.Rand, keys []string, depth int) jsonfile.Value {
	object := jsonfile.Value{Kind: jsonfile.Object}
	keys = append([]string{"extra", "", "signature", "Tags", "CWD", "created_at"}, keys...)
	for _, i := range random.Perm(len(keys))[:random.IntN(len(keys)+1)] {
		object.Items = append(object.Items, randomValue(random, depth).Named(keys[i]))
	}
	return object
}

// Whatever a file puts under whichever key, the record comes back as it went in.
func TestAnyRecordRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	for i := range 6000 {
		kind := db.Kinds()[i%len(db.Kinds())]
		_, l := open(kind.New())
		var keys []string
		for _, f := range l.fields {
			keys = append(keys, f.key)
		}

		item := Item{Kind: kind, Value: randomObject(random, keys, 0), Place: db.StatusRejected}
		if item.ownID() == "" {
			item.Value = item.Value.Without(keys[0])
			item.Value.Items = append(item.Value.Items, jsonfile.Text("id").Named(keys[0]))
		}

		if _, err := Decode(item, Options{}); err != nil {
			continue
		}

		accepted++
		record := decode(t, item)
		if back := Encode(record); !back.Value.Equal(item.Value) {
			t.Fatalf("%s\n in: %s\nout: %s", kind, item.Value.AppendCompact(nil), encoded(record))
		}

		item.Foreign = true
		completed := decode(t, item)
		if again := decode(t, Encode(completed)); Digest(again) != Digest(completed) {
			t.Fatalf("%s means something else once completed\n in: %s\nout: %s", kind, item.Value.AppendCompact(nil),
				encoded(completed))
		}
	}

	if accepted < 3000 {
		t.Errorf("only %d records were accepted", accepted)
	}
}
