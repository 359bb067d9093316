package fault

import (
	"fmt"
	"runtime/debug"
)

// RecoverPanic runs work, and turns a panic in it into an error.
func RecoverPanic(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
