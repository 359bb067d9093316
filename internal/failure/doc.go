// Package failure turns failures into lessons. It records an occurrence, watches for what ends it, answers the error
// when it comes back, and proposes a fix that keeps working.
package failure
