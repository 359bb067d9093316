package search

// ItemQuery asks for the best among things that are not in the store, such as a project's functions.
type ItemQuery struct {
	Text  string
	Items []Item
	// Limit defaults to that of a search.
	Limit int
}

// Item is one such thing. Its Name counts for more than its Text.
type Item struct {
	Name, Text string
	// Weight scales the item's score. Zero leaves it as it is.
	Weight float64
}

// RankedItem is an item's place in the query's list, and its score.
type RankedItem struct {
	Index int
	// Score is between 0 and 1. A name that has all of the query scores about 0.75.
	Score float64
}
