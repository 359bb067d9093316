package redact

import "strings"

const (
	// clauseStarts are the words before which a passphrase ends.
	clauseStarts = " and so but if then please because since which when while or for thanks "
	// prepositions start a remark on where a password is.
	prepositions = " in on at under with from by about like as behind inside within of to not too no "
	// remarkWords are common in what is said about a password.
	remarkWords = " the a an my your our their it its this that i you we is are be been very quite rather" +
		" really pretty more less than much only also again now still just here today anymore already never" +
		" always all some any one" +
		" way enough up out last next due least most characters chars letters digits words "
)

// passphraseEnd returns the end of the clause at start, if that reads as several words which somebody chose, as
// "correct horse battery staple" does and "stored in the vault" does not. Otherwise it returns 0.
func passphraseEnd(text string, start int) int {
	var words []string
	end := start
	for {
		next := blank.skip(text, end)
		token := text[next:(^space).skip(text, next)]
		word := token
		if stop := strings.IndexAny(token, ".,;:?!()\"`\\"); stop >= 0 {
			word = token[:stop]
		}
		if word == "" || listed(word, clauseStarts) || oneOf(word[0], "[<$-|&") {
			break
		}

		words = append(words, word)
		end = next + len(word)
		if word != token {
			break
		}
	}
	if len(words) < 2 || listed(words[0], prepositions) {
		return 0
	}

	chosen := 0
	for _, word := range words {
		if !describesPassword(word) && !listed(word, prepositions) && !listed(word, remarkWords) {
			chosen++
		}
	}
	if 2*chosen <= len(words) {
		return 0
	}
	return end
}
