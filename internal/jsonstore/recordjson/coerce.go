package recordjson

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/text/redact"
)

// assign sets a field that is no struct from however a file spells it. If v
// cannot be understood it leaves the field alone, and says what was wanted.
func assign(field reflect.Value, v jsonfile.Value) (wanted string) {
	if field.Kind() == reflect.Pointer {
		fresh := reflect.New(field.Type().Elem())
		wanted = assign(fresh.Elem(), v)
		if wanted == "" {
			field.Set(fresh)
		}
		return wanted
	}

	ok := true
	switch to := field.Addr().Interface().(type) {
	case *string:
		*to, ok = asText(v)
		wanted = "text"
	case *[]string:
		*to, ok = asList(v)
		wanted = "a list of texts"
	case *int:
		var n float64
		n, ok = asNumber(v)
		if ok {
			ok = n == math.Trunc(n) && math.Abs(n) < 1<<53
			if ok {
				*to = int(n)
			}
		}
		wanted = "a whole number"
	case *float64:
		*to, ok = asNumber(v)
		wanted = "a number"
	case *bool:
		*to, ok = asBool(v)
		wanted = "true or false"
	case *db.Time:
		*to, ok = ParseTime(v.Text)
		wanted = "an unambiguous date, such as 2026-01-31T12:00:00Z"
	case *json.RawMessage:
		*to = v.AppendCompact(nil)
	}

	if ok {
		return ""
	}
	return wanted
}

func asText(v jsonfile.Value) (string, bool) {
	if v.Kind == jsonfile.Array {
		lines, ok := asList(v)
		return strings.Join(lines, "\n"), ok
	}
	return v.Text, v.Kind.Scalar()
}

func asList(v jsonfile.Value) (list []string, ok bool) {
	if v.Kind.Scalar() {
		whole, _ := redact.Text(v.Text) // a secret or a private span may hold commas
		for item := range strings.SplitSeq(whole, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				list = append(list, item)
			}
		}
		return list, true
	}

	if v.Kind == jsonfile.Object {
		return nil, false
	}

	list = make([]string, 0, len(v.Items))
	ok = true
	for _, item := range v.Items {
		if !item.Kind.Scalar() {
			ok = false
		} else if item.Kind != jsonfile.Null {
			list = append(list, item.Text)
		}
	}

	return list, ok
}

func asNumber(v jsonfile.Value) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(v.Text), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, false
	}
	return n, true
}

func asBool(v jsonfile.Value) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(v.Text)) {
	case "true", "yes", "y", "on", "1":
		return true, true
	case "false", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}
