package embedding

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nlpodyssey/gotokenizers/models"
	"github.com/nlpodyssey/gotokenizers/normalizedstring"
	"github.com/nlpodyssey/gotokenizers/normalizers/bertnormalizer"
	"github.com/nlpodyssey/gotokenizers/pretokenizedstring"
	"github.com/nlpodyssey/gotokenizers/pretokenizers/bertpretokenizer"
	"golang.org/x/text/unicode/norm"

	"agent-kernel/internal/text/visible"
)

const (
	// maxTokens is the longest text that the model was made for, with the marks at its two ends.
	maxTokens = 256
	// maxUnbroken is more characters than maxTokens take, and spares tokenizing the rest of a text without spaces.
	maxUnbroken = 8 * maxTokens
)

// tokenizer cuts text into the pieces of words that a BERT model has numbers for.
type tokenizer struct {
	normalizer  *bertnormalizer.BertNormalizer
	model       wordPieces
	symbols     *strings.Replacer
	first, last int64
}

// tokenizerFile is what is used of a tokenizer.json.
type tokenizerFile struct {
	Normalizer struct {
		Type      string
		Lowercase bool
	}
	Model wordPieces
}

// wordPieces is a vocabulary, with the rules for spelling a word from it.
type wordPieces struct {
	Type      string
	Unknown   string `json:"unk_token"`
	Prefix    string `json:"continuing_subword_prefix"`
	MaxLength int    `json:"max_input_chars_per_word"`
	Vocab     map[string]int
}

func readTokenizer(path string) (*tokenizer, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}

	var file tokenizerFile
	err = json.Unmarshal(text, &file)
	if file.Model.Type != "" && (file.Model.Type != "WordPiece" || !file.Normalizer.Lowercase) {
		return nil, fmt.Errorf("%s is not the lower-case WordPiece tokenizer of a BERT model, the only kind that is supported",
			path)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}

	for _, mark := range []string{"[CLS]", "[SEP]", file.Model.Unknown} {
		if _, isKnown := file.Model.Vocab[mark]; !isKnown {
			return nil, fmt.Errorf("%s has no vocabulary with %s in it", path, mark)
		}
	}

	// BERT counts these as punctuation, though Unicode, and with it the library, does not.
	var spaced []string
	for _, symbol := range strings.Split("$+<=>^`|~", "") {
		spaced = append(spaced, symbol, " "+symbol+" ")
	}

	const cleans, spacesChinese, stripsAccents, lowers = false, true, false, false // split does the other three
	return &tokenizer{
		normalizer: bertnormalizer.NewBertNormalizer(cleans, spacesChinese, stripsAccents, lowers),
		model:      file.Model,
		symbols:    strings.NewReplacer(spaced...),
		first:      int64(file.Model.Vocab["[CLS]"]),
		last:       int64(file.Model.Vocab["[SEP]"]),
	}, nil
}

// word is a word or a sign, with the pieces that the model reads it in.
type word struct {
	text   string
	pieces []models.Token
}

// words returns the start of a text, up to about as many tokens as the model reads.
func (t *tokenizer) words(text string) (words []word, err error) {
	tokens := 0
	for stretch := range strings.FieldsFuncSeq(text, isSpace) {
		split, err := t.split(visible.Shorten(stretch, maxUnbroken))
		if err != nil {
			return nil, err
		}

		for _, part := range split {
			w := word{part.NormalizedString.Get(), t.piecesOf(part.NormalizedString.Get())}
			words = append(words, w)
			if tokens += len(w.pieces); tokens >= maxTokens {
				return words, nil
			}
		}
	}
	return words, nil
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }

// split normalizes a text, and divides it into words and signs.
func (t *tokenizer) split(text string) ([]pretokenizedstring.Split, error) {
	// The library could drop these itself, but panics if a text starts with one, such as a byte order mark.
	text = strings.Map(func(r rune) rune {
		if r == unicode.ReplacementChar || unicode.In(r, unicode.Other, unicode.Mn) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))

	normalized := normalizedstring.FromString(t.symbols.Replace(text))
	if err := t.normalizer.Normalize(normalized); err != nil {
		return nil, err
	}

	split := pretokenizedstring.FromString(normalized.Get())
	err := bertpretokenizer.New().PreTokenize(split)
	return split.Splits(), err
}

// piecesOf spells a word with the longest pieces that the vocabulary has. The library's own WordPiece steps over the
// edges of three-byte characters, and so gives up on "build→test", and on most Japanese and Korean.
func (t *tokenizer) piecesOf(text string) (pieces []models.Token) {
	unknown := []models.Token{{ID: t.model.Vocab[t.model.Unknown], Value: t.model.Unknown}}
	if utf8.RuneCountInString(text) > t.model.MaxLength {
		return unknown
	}

	prefix := ""
	for text != "" {
		longest := text
		id, isKnown := t.model.Vocab[prefix+longest]
		for !isKnown {
			_, size := utf8.DecodeLastRuneInString(longest)
			if longest = longest[:len(longest)-size]; longest == "" {
				return unknown
			}
			id, isKnown = t.model.Vocab[prefix+longest]
		}

		pieces = append(pieces, models.Token{ID: id, Value: prefix + longest})
		text = text[len(longest):]
		prefix = t.model.Prefix
	}
	return pieces
}

func (t *tokenizer) ids(text string) ([]int64, error) {
	words, err := t.words(text)

	ids := []int64{t.first}
	for _, w := range words {
		for _, piece := range w.pieces {
			ids = append(ids, int64(piece.ID))
		}
	}
	return append(ids[:min(len(ids), maxTokens-1)], t.last), err
}
