package tokens

import (
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"
)

func TestTableHoldsTheWholeVocabulary(t *testing.T) {
	if got := len(builtTable()); got != tableSize {
		t.Fatalf("the table has %d bytes, but a cache file must have %d", got, tableSize)
	}

	library := codec.NewO200kBase()
	v := newVocabulary(builtTable())
	for rank := range uint(tokenCount) {
		token, _ := library.Decode([]uint{rank})
		if got := v.rank(token); got != uint32(rank) {
			t.Fatalf("rank(%q) = %d, want %d", token, got, rank)
		}
	}

	if token, err := library.Decode([]uint{tokenCount}); err == nil {
		t.Errorf("the library has a further token, %q", token)
	}
}
