package embedding

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/nlpodyssey/gotokenizers/models"
	"github.com/nlpodyssey/gotokenizers/models/wordpiecemodel"
	"github.com/nlpodyssey/gotokenizers/normalizedstring"
	"github.com/nlpodyssey/gotokenizers/normalizers/bertnormalizer"
	"github.com/nlpodyssey/gotokenizers/pretokenizedstring"
	"github.com/nlpodyssey/gotokenizers/pretokenizers/bertpretokenizer"
	"github.com/nlpodyssey/gotokenizers/vocabulary"
	"golang.org/x/text/unicode/norm"

	"agent-kernel/internal/text/visible"
)

const (
	// maxTokens is the longest text that the model was made for, with the marks at its two ends.
	maxTokens = 256
	// maxTextBytes is more than maxTokens take, and spares tokenizing the rest of a long text.
	maxTextBytes = 8 * maxTokens
)

// tokenizer cuts text into the pieces of words that a BERT model has numbers for.
type tokenizer struct {
	normalizer  *bertnormalizer.BertNormalizer
	pieces      *wordpiecemodel.WordPieceModel
	symbols     *strings.Replacer
	first, last int64
}

// tokenizerFile is what is used of a tokenizer.json.
type tokenizerFile struct {
	Normalizer struct {
		Type      string
		Lowercase bool
	}
	Model struct {
		Type      string
		Unknown   string `json:"unk_token"`
		Prefix    string `json:"continuing_subword_prefix"`
		MaxLength int    `json:"max_input_chars_per_word"`
		Vocab     map[string]int
	}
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

	inOrder := make([]string, len(file.Model.Vocab))
	for piece, id := range file.Model.Vocab {
		if id < 0 || id >= len(inOrder) {
			return nil, fmt.Errorf("%s has gaps in its vocabulary", path)
		}
		inOrder[id] = piece
	}
	known := vocabulary.NewVocabulary()
	for _, piece := range inOrder {
		known.AddTerm(piece)
	}

	// BERT counts these as punctuation, though Unicode, and with it the library, does not.
	var spaced []string
	for _, symbol := range strings.Split("$+<=>^`|~", "") {
		spaced = append(spaced, symbol, " "+symbol+" ")
	}

	return &tokenizer{
		normalizer: bertnormalizer.DefaultBertNormalizer(),
		pieces:     wordpiecemodel.New(known, file.Model.Unknown, file.Model.Prefix, file.Model.MaxLength),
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

func (t *tokenizer) words(text string) ([]word, error) {
	text = strings.ToValidUTF8(visible.Shorten(text, maxTextBytes), "")

	// The library strips only those accents that stand apart from their letters.
	normalized := normalizedstring.FromString(norm.NFD.String(t.symbols.Replace(text)))
	if err := t.normalizer.Normalize(normalized); err != nil {
		return nil, err
	}

	split := pretokenizedstring.FromString(normalized.Get())
	if err := bertpretokenizer.New().PreTokenize(split); err != nil {
		return nil, err
	}

	var words []word
	for _, part := range split.Splits() {
		pieces, err := t.pieces.Tokenize(part.NormalizedString.Get())
		if err != nil {
			return nil, err
		}
		words = append(words, word{part.NormalizedString.Get(), pieces})
	}
	return words, nil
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
