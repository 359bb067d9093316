package memory

import (
	"context"
	"fmt"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/analysis"
)

// KindSynonym is the kind under which the audit table notes changes to synonyms.
const KindSynonym db.Kind = "synonym"

// Synonyms returns the user's synonyms.
func Synonyms(ctx context.Context, k *kernel.Kernel) ([]db.Synonym, error) {
	return kernel.View(ctx, k, (*db.Reader).Synonyms)
}

// AddSynonym makes a search for either side look for the other too.
func AddSynonym(ctx context.Context, k *kernel.Kernel, s db.Synonym) (db.Synonym, error) {
	k.Redact(&s.Word, &s.Meaning)
	if err := kernel.AtMost("synonym", 200, s.Word, s.Meaning); err != nil {
		return s, err
	}

	s = db.Synonym{Word: analysis.Fold(s.Word), Meaning: analysis.Fold(s.Meaning)}
	word := TermsOf(s.Word)
	meaning := TermsOf(s.Meaning)
	if len(word) == 0 || len(meaning) == 0 || slices.Equal(word, meaning) {
		return s, fault.Invalid("a synonym needs two different words or phrases, " +
			"as in `agent-kernel synonym add k8s kubernetes`")
	}

	return s, k.Write(ctx, func(tx *db.Tx) error {
		reversed := db.Synonym{Word: s.Meaning, Meaning: s.Word}
		if err := tx.DeleteSynonym(reversed); err != nil {
			return err
		}
		if err := tx.PutSynonym(s); err != nil {
			return err
		}
		return auditSynonym(tx, "add", s)
	})
}

func auditSynonym(tx *db.Tx, action string, s db.Synonym) error {
	return tx.Audit(db.Decision{Action: action, Kind: KindSynonym, RecordID: s.Word, Detail: s.Meaning})
}

// RemoveSynonyms removes a pair, or without a Meaning every pair that has the Word on either side.
func RemoveSynonyms(ctx context.Context, k *kernel.Kernel, which db.Synonym) (removed []db.Synonym, err error) {
	word := analysis.Fold(which.Word)
	meaning := analysis.Fold(which.Meaning)
	err = k.Write(ctx, func(tx *db.Tx) error {
		all, err := tx.Synonyms()
		if err != nil {
			return err
		}

		for _, s := range all {
			sides := []string{s.Word, s.Meaning}
			if !slices.Contains(sides, word) || (meaning != "" && !slices.Contains(sides, meaning)) {
				continue
			}

			removed = append(removed, s)
			if err := tx.DeleteSynonym(s); err != nil {
				return err
			}
			if err := auditSynonym(tx, "remove", s); err != nil {
				return err
			}
		}

		if len(removed) == 0 {
			return fmt.Errorf("synonym %q %w: `agent-kernel synonym list` shows them", which.Word, db.ErrNotFound)
		}
		return nil
	})

	return removed, err
}

// TermsOf returns the terms by which a text would be searched.
func TermsOf(text string) []string {
	analyser := analysis.Get()
	defer analyser.Release()
	return analyser.Words(text)
}
