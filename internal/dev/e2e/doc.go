// Package e2e runs the real agent clients against a scripted model, with no
// account and no network. Its tests need the e2e build tag: run `make e2e`.
package e2e
