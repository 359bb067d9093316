package likeness_test

import (
	"testing"

	"agent-kernel/internal/memory/likeness"
)

func TestCompare(t *testing.T) {
	for want, pairs := range map[likeness.Relation][][2]string{
		likeness.Conflict: {
			{"we deploy on Monday", "we deploy on Friday"},
			{"Deploys happen on Mondays.", "Our deploys happen every Friday."},
			{"Always squash commits before merging.", "Never squash commits before merging."},
			{"Commit the lock file.", "Don't commit the lock file."},
			{"The request timeout is 30 seconds.", "The request timeout is 60 seconds."},
			{"Reviews need one approval.", "Reviews need two approvals."},
			{"Pin the linter to v4.12.7.", "Pin the linter to v4.13.0."},
			{"Use pnpm, never npm.", "Use npm, never pnpm."},
			{"Prefer tabs over spaces.", "Prefer spaces over tabs."},
			{"Use pnpm in this repository.", "Use yarn in this repository."},
			{"Run migrations before the deploy.", "Run migrations after the deploy."},
			{"Le déploiement se fait le lundi.", "Le déploiement se fait le vendredi."},
		},
		likeness.Duplicate: {
			{"Run the tests before committing.", "Always run tests before you commit."},
			{"Never force-push to main.", "Do not force-push to main!"},
			{"Use pnpm for installing packages.", "Use pnpm for installing packages in CI."},
			{"Use pnpm, not npm.", "Use pnpm instead of npm."},
		},
		likeness.Unrelated: {
			{"Use pnpm.", "Use tabs."},
			{"Never commit secrets.", "Commit messages are written in English."},
			{"The API listens on port 8080.", "The cache keeps entries for 60 seconds."},
			{"Run the tests before committing.", "Never run the seed script in production."},
			{"", "anything"},
			{"???", "!!!"},
		},
	} {
		for _, pair := range pairs {
			for _, order := range [][2]string{pair, {pair[1], pair[0]}} {
				if got, why := likeness.Compare(order[0], order[1]); got != want {
					t.Errorf("Compare(%q, %q) = %q (%s), want %q", order[0], order[1], got, why, want)
				}
			}
		}
	}
}
