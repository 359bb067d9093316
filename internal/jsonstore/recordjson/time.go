package recordjson

import (
	"strconv"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/text/visible"
)

// ParseTime reads a date as programs and people spell it. Without a zone it is
// UTC. It refuses what has two readings, such as 01/02/2026 or a zone called CST.
func ParseTime(text string) (db.Time, bool) {
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return inRange(t)
	}

	text = strings.TrimSpace(text)
	if len(text) > 100 {
		return 0, false
	}

	if n, err := strconv.ParseFloat(text, 64); err == nil && len(text) != len("20060102") &&
		len(text) != len("20060102150405") {
		// Each unit gives the years 1973 to 5138 a range of its own.
		for _, perMilli := range []float64{1e-3, 1, 1e3, 1e6} {
			if millis := n / perMilli; millis >= 1e11 && millis < 1e14 {
				return db.Time(millis + 0.5), true
			}
		}
		return 0, false
	}

	text, _, _ = strings.Cut(text, " (") // JavaScript names the zone after its offset
	text = strings.NewReplacer(",", " ", "GMT+", "+", "GMT-", "-", "UTC+", "+", "UTC-", "-", "UTC", "Z", "GMT", "Z",
		" AT ", " ").Replace(strings.ToUpper(text))
	text = visible.Flat(text)

	for _, dates := range [][]string{
		{"2006-1-2"}, {"2006/1/2"}, {"2006.1.2"}, {"20060102"}, {"2.1.2006"}, {"2/1/2006", "1/2/2006"},
		{"2-1-2006", "1-2-2006"},
		{"Jan 2 2006"}, {"January 2 2006"}, {"2 Jan 2006"}, {"2 January 2006"}, {"2-Jan-2006"},
		{"Mon 2 Jan 2006"}, {"Mon Jan 2 2006"}, {"Monday January 2 2006"}, {"Monday 2 January 2006"},
	} {
		var readings []time.Time
		for _, date := range dates {
			if t, ok := parseWithDate(date, text); ok {
				readings = append(readings, t)
			}
		}
		if len(readings) > 0 && readings[0].Equal(readings[len(readings)-1]) {
			return inRange(readings[0])
		}
	}

	for _, layout := range []string{
		"Mon Jan 2 15:04:05 2006",
		"Mon Jan 2 15:04:05 Z 2006",
		"Mon Jan 2 15:04:05 2006 -0700",
		"20060102150405",
	} {
		if t, err := time.Parse(layout, text); err == nil {
			return inRange(t)
		}
	}

	return 0, false
}

func parseWithDate(date, text string) (time.Time, bool) {
	t, err := time.Parse(date, text)
	if err == nil || !strings.Contains(err.Error(), "extra text") {
		return t, err == nil
	}

	for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", "T150405"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " -0700 Z"} {
			if t, err := time.Parse(date+clock+zone, text); err == nil {
				return t, true
			}
		}
	}
	return t, false
}

// inRange refuses years that ISO 8601 cannot spell in four digits.
func inRange(t time.Time) (db.Time, bool) {
	if year := t.UTC().Year(); year < 1 || year > 9999 {
		return 0, false
	}
	return db.TimeOf(t), true
}
