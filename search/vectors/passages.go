package vectors

import (
	"strings"
	"unicode"

	"agent-kernel/db"
)

// How many words get one vector. A statement is about one thing, and is read whole if the model can take it.
// A conversation wanders, and one vector for much of it would stand for nothing.
const statementWords, episodeWords = 180, 70

// passage is a text that gets a vector. It starts at this byte of its document.
type passage struct {
	text  string
	start int
}

func passagesOf(d db.Document) []passage {
	switch record := d.Record.(type) {
	case *db.Episode:
		return cut(d.Text, episodeWords)
	case *db.Lesson:
		// The rest of a log is paths and stack frames, which make all failures look alike.
		passages := []passage{{text: db.Headline(record)}}
		written := record.RootCause + "\n" + strings.Join(record.FixRecipe, "\n") + "\n" + record.PreventionRule
		if strings.TrimSpace(written) != "" {
			passages = append(passages, passage{text: written})
		}
		return passages
	}
	return cut(d.Text, statementWords)
}

// cut divides a text into passages of at most so many words, at the end of a sentence or a line where one is near.
func cut(text string, words int) (passages []passage) {
	// A long run of signs, such as a path or a hash, takes as many tokens as several words.
	const bytesPerWord = 12

	var start, count, sentenceEnd, countAtSentenceEnd, end int
	for field := range strings.FieldsSeq(text) {
		gap := strings.Index(text[end:], field)
		endsLine := strings.Contains(text[end:end+gap], "\n")
		if count > 0 && (endsLine || strings.ContainsAny(text[end-1:end], ".?!")) {
			sentenceEnd, countAtSentenceEnd = end, count
		}

		if count >= words {
			if countAtSentenceEnd < words*2/3 {
				sentenceEnd, countAtSentenceEnd = end, count
			}
			passages = append(passages, passage{text[start:sentenceEnd], start})
			start = sentenceEnd
			count -= countAtSentenceEnd
			countAtSentenceEnd = 0
		}

		end += gap + len(field)
		count += 1 + len(field)/bytesPerWord
	}

	// A few last words would get a vector that matches by chance, so they join the passage before.
	if last := len(passages) - 1; last >= 0 && count < words/4 {
		passages[last].text = text[passages[last].start:end]
	} else if strings.ContainsFunc(text[start:end], unicode.IsLetter) {
		passages = append(passages, passage{text[start:end], start})
	}
	return passages
}
