package fault

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestTheOutermostKindCountsThroughWrapping(t *testing.T) {
	missing := With(NotFound, io.EOF)

	for want, err := range map[Kind]error{
		Unknown:    fmt.Errorf("read: %w", io.EOF),
		NotFound:   errors.Join(io.ErrClosedPipe, fmt.Errorf("read: %w", missing)),
		BadRequest: Invalidf("the id: %w", missing),
		Refused:    Refusal(missing),
	} {
		if KindOf(err) != want || !errors.Is(err, io.EOF) {
			t.Errorf("%v has the kind %d, want %d and its cause", err, KindOf(err), want)
		}
	}
}

func TestAPanicBecomesAnErrorWithoutAKind(t *testing.T) {
	err := RecoverPanic(func() error { panic("out of range") })

	if err == nil || !strings.Contains(err.Error(), "out of range") || KindOf(err) != Unknown {
		t.Errorf("got %v", err)
	}
}
