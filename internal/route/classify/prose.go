package classify

import (
	"regexp"
	"strings"
	"sync"
)

// maxEnd is how many bytes are read at each end of a long prompt's prose. What lies between was pasted.
const maxEnd = 4 << 10

// lazily compiles a pattern at its first use, so that a program that classifies nothing pays nothing.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	listMark      = lazily(`^(?:[-*+•]|\d+[.)])\s+(?:\[.\]\s+)?`)
	reproduction  = lazily(`^\W*(?:(?:steps|how) to repro|to repro|repro(?:duction|duce|ducer)?(?: steps)?\W*$)`)
	ordersToRun   = lazily(`^(?:please |now |can you )*(?:run|execute|apply)\b.*:$`)
	quotedCommand = lazily("\\b(run|execute|do an?) [`\"']([^`\"'\n]+)[`\"']")
	// A quotation of one word is a name. One of several is somebody else's text, or code.
	quotation = lazily("(?s:<!--.*?-->)|https?://\\S+|`[^`\n]*`|\"[^\"\n]*\"|\\B'[^'\n]*'\\B")
	token     = lazily(`[$€£]?[\pL\pN_]+(?:(?:[.']|,\d\d)[\pL\pN_]+)*|[.!?;\n]|[,:(—–]| -+ |&&`)
)

// proseOf returns what the user says in their own voice, in lower case: no code, logs, quotations or steps that
// reproduce a fault. A block of commands that they ask to have run counts as their own words.
func proseOf(prompt string) string {
	prompt = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "\r\n", "\n", "\r", "\n").Replace(prompt)
	prompt = strings.ToLower(strings.TrimSpace(prompt))
	if strings.Count(prompt, `"`) == 2 && prompt[0] == '"' && prompt[len(prompt)-1] == '"' {
		prompt = strings.Trim(prompt, `"`) // some hosts pass a prompt on in quotes
	}

	prose := ownLines(prompt)
	if len(prose) > 2*maxEnd {
		head, tail := prose[:maxEnd], prose[len(prose)-maxEnd:]
		prose = head + "\nthe " + tail // the article keeps half a sentence from reading as an order
	}

	prose = strings.ReplaceAll(prose, " .env", " dotenv") // its dot would end the sentence
	prose = quotedCommand().ReplaceAllString(prose, "run $2")
	return quotation().ReplaceAllStringFunc(prose, func(quoted string) string {
		if strings.ContainsAny(quoted, " (:") {
			return " that_text "
		}
		return " the " + quoted
	})
}

// ownLines drops the lines that were pasted, and the marks of lists.
func ownLines(prompt string) string {
	var prose strings.Builder
	var fenced, toBeRun, reproducing, inList bool

	for raw := range strings.Lines(prompt) {
		line := strings.TrimSpace(raw)
		item := listMark().ReplaceAllString(line, "")
		isItem := item != line
		isIndented := strings.HasPrefix(raw, "    ") || strings.HasPrefix(raw, "\t")

		switch {
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			fenced = fenced != (strings.Count(line, line[:3]) == 1)
		case fenced && toBeRun:
			prose.WriteString("run " + line + "\n")
		case line == "":
			reproducing = reproducing && !inList
		case fenced, line[0] == '>', strings.HasPrefix(line, "$ "), isIndented && !isItem:
		case reproduction().MatchString(line):
			reproducing, inList, toBeRun = true, false, false
		case reproducing && (isItem || !inList):
			inList = true
		default:
			reproducing = false
			toBeRun = ordersToRun().MatchString(item)
			prose.WriteString(item + "\n")
		}
	}
	return prose.String()
}

// sentencesOf splits prose into sentences. Within one, every pause is the word ",".
func sentencesOf(prose string) (sentences []words) {
	var sentence words
	for _, word := range token().FindAllString(prose+"\n", -1) {
		switch strings.Trim(word, " -") {
		case ".", "!", "?", ";", "\n":
			if len(sentence) > 0 {
				sentences = append(sentences, sentence)
			}
			sentence = nil
		case ",", ":", "(", "—", "–", "&&", "":
			sentence = append(sentence, ",")
		default:
			sentence = append(sentence, kindOf(strings.ReplaceAll(word, "'", "")))
		}
	}
	return sentences
}
