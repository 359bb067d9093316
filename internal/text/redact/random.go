package redact

import (
	"math/bits"
	"strings"
)

// followers lists, for each letter from a to z, the letters that commonly follow it in the English of programs.
// They make two in five of all possible pairs, and 97 in 100 of the pairs in words.
var followers = [26]string{
	"bcdfgiklmnprstuvy", "aeilorsu", "acehiklorstuy", "adeilorsu", "acdefgilmnpqrstvwxy", "aefilortuy", "aeghilnorsu",
	"aeiortu", "abcdefglmnoprstvxz", "e", "aeis", "adeilostuy", "abeimopsu", "acdefgiklmnostuvy",
	"abcdefgiklmnoprstuvw", "aeiloprstu", "u", "acdefgiklmnorstuvy", "acehiklopstuwy", "acehiloprstuwy",
	"abcefgilmnprst", "aeio", "aehinors", "aeipt", "inpst", "e",
}

// oddShare returns the share of a value's neighbouring letters and digits that words would not put side by side.
// It is about 0.6 for random letters, more with digits, and below 0.25 for names. It is 0 if there are too few to tell.
func oddShare(value string) float64 {
	const fewestPairs = 7

	var pairs, odd int
	for i := 1; i < len(value); i++ {
		first, second := value[i-1], value[i]
		if !alnum.has(first) || !alnum.has(second) || (digit.has(first) && digit.has(second)) {
			continue
		}

		pairs++
		if digit.has(first) || digit.has(second) || strings.IndexByte(followers[first|0x20-'a'], second|0x20) < 0 {
			odd++
		}
	}

	if pairs < fewestPairs {
		return 0
	}
	return float64(odd) / float64(pairs)
}

// isScrambled reports whether a value that has no digit to give it away is random all the same.
func isScrambled(value string) bool {
	return kindsIn(value)&digit == 0 && oddShare(value) >= 0.36 && !isPhrase(value) && isVaried(value)
}

// isVaried tells a random value from filler, such as one letter many times over.
func isVaried(value string) bool {
	const fewestLetters = 8

	var seen uint32
	for i := range len(value) {
		if letter.has(value[i]) {
			seen |= 1 << (value[i] | 0x20 - 'a')
		}
	}
	return bits.OnesCount32(seen) >= fewestLetters
}
