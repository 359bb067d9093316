// Package fault gives errors a kind, so that each front end can answer in its own way, and turns panics into errors.
package fault

import (
	"errors"
	"fmt"
)

// Kind says whose move it is after an error.
type Kind int

const (
	// Unknown is the kind of an error that nobody gave one: a fault of this program or of the machine.
	Unknown Kind = iota
	// BadRequest means that what was asked is wrong, and asking again will not help.
	BadRequest
	// NotFound means that a record which was named is not there.
	NotFound
	// Unavailable means that the store is locked, damaged or read-only.
	Unavailable
	// Refused means that a guard, a gate or a validator did its work and said no.
	Refused
)

// String returns the kind's name for programs.
func (k Kind) String() string {
	return [...]string{"internal", "bad-request", "not-found", "unavailable", "refused"}[k]
}

type kindedError struct {
	error
	kind Kind
}

func (e *kindedError) Unwrap() error { return e.error }

// With gives an error a kind, and leaves its message as it is.
func With(kind Kind, err error) error { return &kindedError{err, kind} }

// KindOf returns the kind of an error, or of the first one that it wraps and that has one.
func KindOf(err error) Kind {
	kinded, found := errors.AsType[*kindedError](err)
	if !found {
		return Unknown
	}
	return kinded.kind
}

// Invalid returns an error of the kind BadRequest.
func Invalid(message string) error { return With(BadRequest, errors.New(message)) }

// Invalidf is Invalid with a format.
func Invalidf(format string, args ...any) error { return With(BadRequest, fmt.Errorf(format, args...)) }

// Refusal gives an error the kind Refused.
func Refusal(err error) error { return With(Refused, err) }

// Refusef returns an error of the kind Refused.
func Refusef(format string, args ...any) error { return Refusal(fmt.Errorf(format, args...)) }
