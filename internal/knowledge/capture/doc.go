// Package capture asks a command of the user's, usually a small model, what a session's changes teach.
// It proposes the answers, and keeps a diff that got no usable one for another try.
package capture
