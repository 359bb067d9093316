// Package errorlog reads the output of failed commands and decides whether two logs show the same failure. It uses
// the structure that tools' output has in common, not statistics, so a verdict depends on the two logs alone.
//
// # Reading a log
//
// [Clean] removes what a terminal would not have shown, and [Excerpt] cuts a long log down to the parts around its
// errors. [Parse] does both, then takes three steps.
//
// Each line loses the prefixes that loggers add, and any name that a task runner repeats before the lines it relays.
// It then becomes a list of words. What changes between occurrences is left out: numbers, times, addresses, generated
// ids, temporary names, folders, and the file and position where the error was seen. A word is prose, a code (KeyError,
// TS2322, an HTTP status, a well-known service's port) or a subject (a quoted word, an identifier, a file).
//
// Each line gets a kind, from its own shape and its neighbours': noise, quoted source, stack frame, summary ("make:
// *** Error 1", "2 tests failed"), plain text, warning, complaint (a word such as "cannot"), message (labelled as an
// error, or starting with a position) or the title of a failed test.
//
// The failure is then the first title and its message, or else the first of the most telling lines. An error that the
// command survived gives way to a later diagnostic, exception or crash. A message with no subject is completed by the
// lines that continue it and by the innermost function of the program's own in its stack trace. [Report.Signature]
// hashes the words of these lines and of the log's other errors, in any order.
//
// # Comparing two logs
//
// [Compare] seeks the stored failure in the query and the query's failure in the stored log, since either may have
// other output around it. Two lines agree if their words are equal, or if one is a telling part of the other: more
// than a few loose words, with no subject or negation left out. They conflict if they are the same sentence with a
// word replaced, which is how the same error about another module, symbol or file looks.
//
// The failures are the same if title and message agree and nothing that completes them conflicts. A message that says
// little also needs half of the lines around it to be shared. One test may fail an assertion with other values and
// still be the same failure; another test with the same message is only related. The score blends the similarity of
// the error lines, in both directions, with the share of the stored lines that the query has.
//
// # Limits
//
// The words that mark trouble are English. Two wordings of one cause, by different tools or versions, are only
// related. The same diagnostic in two source files is one failure, and so are two missing files of one name given by
// absolute paths. A log whose first failed test is new is another failure, even if the stored test fails later in it.
package errorlog
