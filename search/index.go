package search

import "agent-kernel/db"

// Index is a disposable cache of the store's documents that finds candidates faster than FTS5.
type Index interface {
	// Open returns the latest generation, or an error if there is no usable one.
	Open() (Generation, error)
}

// Generation is one immutable state of an Index. It is safe for concurrent use.
type Generation interface {
	// Mark is the point in the store's history that it was built at.
	Mark() db.Mark
	// Slots returns a number above every slot. A slot stands for one document.
	Slots() int
	// Frequency returns how many documents of a kind hold a term.
	Frequency(kind db.Kind, term string) (int, error)
	// Postings visits the documents of a kind that hold a term.
	Postings(kind db.Kind, term string, visit func(slot, count, length int)) error
	// Seq returns the document in a slot.
	Seq(slot int) (int64, error)
	// Near returns the terms of a kind within a number of edits of a term.
	Near(kind db.Kind, term string, edits int) ([]string, error)
	Close() error
}
