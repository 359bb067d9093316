package search

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"agent-kernel/db"
)

const (
	day = 24 * time.Hour
	// Only a question is read for dates. In a longer text they are a log's timestamps.
	maxDatedQueryBytes = 600
)

// period is a stretch of time that a query names.
type period struct {
	from, until time.Time
	// anyYear is set for "in May" or "on 8 May". from and until are then the latest such time.
	anyYear bool
}

// periodsIn finds dates written as 2026-05-08, 8 May 2026, May 8th, May 2026,
// in May, in 2026, yesterday, last week and the like.
func periodsIn(text string, now time.Time) []period {
	if len(text) > maxDatedQueryBytes || strings.Count(text, "\n") > 1 {
		return nil
	}

	words := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '.'
	})
	for i, word := range words {
		words[i] = strings.ToLower(strings.Trim(word, ".-"))
	}

	at := func(i int) string {
		if i < 0 || i >= len(words) {
			return ""
		}
		return words[i]
	}

	var found []period
	for i := 0; i < len(words); i++ {
		if p, ok := relativePeriod(at(i-1), at(i), now); ok {
			found = append(found, p)
		} else if p, ok := numericDate(at(i)); ok {
			found = append(found, p)
		} else if p, used, ok := spelledDate(func(offset int) string { return at(i + offset) }, now); ok {
			found = append(found, p)
			i += used
		} else if year := yearOf(at(i)); year != 0 && introducesTime(at(i-1)) {
			from := date(year, time.January, 1)
			found = append(found, period{from: from, until: from.AddDate(1, 0, 0)})
		}
	}

	return found
}

func date(year int, month time.Month, dayOfMonth int) time.Time {
	return time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC)
}

func relativePeriod(before, word string, now time.Time) (period, bool) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	// People use "last week" loosely, for the calendar week as for the past seven days.
	for _, known := range []struct {
		words       string
		from, until int
	}{
		{"today", 0, 1}, {"yesterday", -1, 0},
		{"this week", -7, 1}, {"last week", -14, 0},
		{"this month", -31, 1}, {"last month", -62, 0},
	} {
		if known.words == word || known.words == before+" "+word {
			return period{from: today.AddDate(0, 0, known.from), until: today.AddDate(0, 0, known.until)}, true
		}
	}

	return period{}, false
}

func numericDate(word string) (period, bool) {
	for _, layout := range []string{"2006-01-02", "2.1.2006"} {
		if from, err := time.Parse(layout, word); err == nil {
			return period{from: from, until: from.Add(day)}, true
		}
	}
	from, err := time.Parse("2006-01", word)
	return period{from: from, until: from.AddDate(0, 1, 0)}, err == nil
}

// spelledDate reads a date around a month's name at offset 0, and says how many words after it it took.
func spelledDate(word func(offset int) string, now time.Time) (p period, used int, ok bool) {
	month := monthOf(word(0))
	if month == 0 {
		return p, 0, false
	}

	dayOfMonth := dayOf(word(-1))
	if word(-1) == "of" {
		dayOfMonth = dayOf(word(-2))
	}

	if after := dayOf(word(1)); after != 0 {
		dayOfMonth = after
		used = 1
	}

	year := yearOf(word(used + 1))
	p.anyYear = year == 0
	if p.anyYear {
		year = now.Year()
		if month > now.Month() {
			year--
		}
	} else {
		used++
	}

	if dayOfMonth != 0 {
		p.from = date(year, month, dayOfMonth)
		p.until = p.from.Add(day)
		return p, used, true
	}

	p.from = date(year, month, 1)
	p.until = p.from.AddDate(0, 1, 0)
	return p, used, !p.anyYear || introducesTime(word(-1)) // "may" and "march" are verbs too
}

func introducesTime(word string) bool {
	switch word {
	case "in", "during", "of", "last", "since", "early", "late", "mid", "around", "from", "until", "between", "and",
		"on":
		return true
	}
	return false
}

func monthOf(word string) time.Month {
	for month := time.January; month <= time.December && len(word) >= 3; month++ {
		name := strings.ToLower(month.String())
		if word == name || word == name[:3] || (word == "sept" && month == time.September) {
			return month
		}
	}
	return 0
}

func dayOf(word string) int {
	for _, ending := range []string{"st", "nd", "rd", "th"} {
		word = strings.TrimSuffix(word, ending)
	}
	return numberBetween(word, 1, 31)
}

func yearOf(word string) int { return numberBetween(word, 1970, 2200) }

func numberBetween(word string, least, most int) int {
	if n, err := strconv.Atoi(word); err == nil && n >= least && n <= most {
		return n
	}
	return 0
}

// closeness is 1 for a record made in the period, and falls towards 0 outside it.
// It falls more slowly afterwards, because things are written down after they happen.
func (p period) closeness(when db.Time) float64 {
	t := when.UTC()
	if p.anyYear {
		years := t.Year() - p.from.Year()
		p.from = p.from.AddDate(years, 0, 0)
		p.until = p.until.AddDate(years, 0, 0)
	}

	switch {
	case when == 0:
		return 0
	case t.Before(p.from):
		return math.Exp(-p.from.Sub(t).Hours() / 24 / daysBefore)
	case t.After(p.until):
		return math.Exp(-t.Sub(p.until).Hours() / 24 / daysAfter)
	}
	return 1
}
