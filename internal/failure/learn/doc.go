// Package learn finds out what ended a failure, and what the recoveries from one mistake have in common.
// It touches no store and no file, so live hooks and past transcripts feed it alike.
//
//	failure -> recovery -> remedy
//
// A [Trail] follows one session. Each failed command is a [Mistake]: its error, without the names that the agent chose.
// The failure is over when the same job runs without that error, under whatever spelling. What the session itself did in
// between is its recovery. [RemedyOf] then keeps what the recoveries of several sessions share.
package learn
