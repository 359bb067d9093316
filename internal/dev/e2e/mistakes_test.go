//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

const recurringHeading = "Mistakes That Recur Here"

func TestAMistakeMendedTwiceIsToldAtTheStartOnEveryHost(t *testing.T) {
	const check, mend, failure = "sh check.sh", "sh prepare-ledger.sh", "error: the ledger has not been prepared"

	all := clients()
	for i, first := range all {
		second := all[(i+1)%len(all)]
		t.Run(first.name+" to "+second.name, func(t *testing.T) {
			m := newMachine(t)
			m.write(m.path("check.sh"), "[ -f ../ledger ] || { echo '"+failure+"' >&2; exit 3; }\n")
			m.write(m.path("prepare-ledger.sh"), "touch ../ledger\n")
			m.commit()
			m.kernel("enforce", "install")

			for _, task := range []string{"Add refunds.", "Add coupons."} {
				start, _ := firstAndLast(m.session(first, task, first.shell(check), first.shell(mend), first.shell(check)))
				if strings.Contains(start, recurringHeading) {
					t.Errorf("%s: the mistake was told before two sessions had made it", task)
				}
				m.run("rm", "../ledger")
			}

			start, _ := firstAndLast(m.session(second, "Say hello."))
			_, told, _ := strings.Cut(start, recurringHeading)
			wantIn(t, "the list", start, recurringHeading)
			wantIn(t, "the error", told, failure)
			wantIn(t, "the remedy", told, mend)
		})
	}
}
