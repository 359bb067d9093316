package kernel

import (
	"errors"
	"fmt"
	"testing"
)

func TestAFileThatWasPassedOverHidesNoFailure(t *testing.T) {
	passedOver := PassedOverError{Cause: errors.New("too long")}
	failure := errors.New("the store is locked")

	for err, want := range map[error]bool{
		passedOver: true,
		failure:    false,
		fmt.Errorf("at the prompt: %w", errors.Join(passedOver, passedOver)): true,
		errors.Join(passedOver, failure):                                     false,
	} {
		if got := OnlyPassedOver(err); got != want {
			t.Errorf("OnlyPassedOver(%q) = %v, want %v", err, got, want)
		}
	}
}
