package scan

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

// The generator fills every field, so one that the codec forgets fails here.
func TestCodecKeepsEverySource(t *testing.T) {
	t.Parallel()
	sources := rapid.Make[Source]()
	for seed := range 200 {
		want := sources.Example(seed)
		var writer codec
		writer.source(&want)
		var got Source
		reader := codec{reading: true, in: string(writer.out)}
		reader.source(&got)
		if reader.damaged || reader.in != "" || fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
			t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
		}

		cut := codec{reading: true, in: string(writer.out[:seed%len(writer.out)])}
		cut.source(new(Source))
		if !cut.damaged {
			t.Fatalf("seed %d: a cut entry was accepted", seed)
		}
	}
}
