package db

// Synonym says that a query for Word also looks for Meaning, and the other way round.
type Synonym struct {
	Word    string `json:"word"`
	Meaning string `json:"meaning"`
}

// Synonyms returns the user's synonyms, by word.
func (r *Reader) Synonyms() ([]Synonym, error) {
	return collect(r, func(s *Synonym) []any {
		return []any{&s.Word, &s.Meaning}
	}, "SELECT word, meaning FROM synonyms ORDER BY word, meaning")
}

// PutSynonym saves a synonym. Saving it again changes nothing.
func (tx *Tx) PutSynonym(s Synonym) error {
	secrets, err := tx.redactor()
	if err != nil {
		return err
	}

	word := secrets.text(s.Word)
	meaning := secrets.text(s.Meaning)
	err = tx.exec("INSERT OR IGNORE INTO synonyms (word, meaning) VALUES (?, ?)", word, meaning)
	tx.redacted = append(tx.redacted, secrets.rules...)
	return err
}

// DeleteSynonym removes a synonym.
func (tx *Tx) DeleteSynonym(s Synonym) error {
	return tx.exec("DELETE FROM synonyms WHERE word = ? AND meaning = ?", s.Word, s.Meaning)
}
