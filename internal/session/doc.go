// Package session records what agents do: sessions, their observations and episodes, and how long those are kept.
//
// It also holds Call, the work on one event of a host, which the hook steps of all features share.
package session
