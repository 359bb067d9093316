package errorlog_test

import (
	"math/rand/v2"
	"testing"
)

func TestRelayedOutputKeepsItsSignature(t *testing.T) {
	logs := []string{
		"--- FAIL: TestRefund (0.00s)\n    refund_test.go:9: ledger is locked\nFAIL\n",
		"Traceback (most recent call last):\n  File \"job.py\", line 3, in run\n    rates[zone]\nKeyError: 'north'\n",
		"deploy.sh: line 4: BUCKET: unbound variable\n",
	}
	tags := []string{
		"[worker] ", "     [java] ", "remote: ", "@acme/site:test: ", "apps/site test: ",
		"lint\tCheck style\t2027-01-05T10:00:01.0000001Z ", "Jan  5 10:00:01 node3 deploy[77]: ",
	}

	for _, log := range logs {
		for _, tag := range tags {
			if relayed := eachLine(log, tag, ""); signature(relayed) != signature(log) {
				t.Errorf("another signature for:\n%s", relayed)
			}
		}
	}
}

// The lines around a failure are the same on every run of a job, so they must neither hide nor identify it.
func TestJobOutputDoesNotDecide(t *testing.T) {
	before := []string{
		"HEAD is now at 9c1d2e3 Handle a missing invoice\n",
		"ERROR: the mirror is slow to answer, continuing with the origin\n",
		"Error: No such volume: scratch\ncreated the volume\n",
		"mkdir: cannot create directory 'logs': File exists\nworkspace is ready\n",
		"ERROR: helper image is stale\nExecuting \"step_script\" stage of the job script\n",
	}
	after := []string{
		"ERROR: failed to solve: process \"/bin/sh -c ./check\" did not complete successfully: exit code: 2\n",
		"______ summary ______\nERROR:   lint: commands failed\n",
		"Uploading artifacts for failed job\nERROR: No files to upload\n",
		"Error: Stage verify exited with status 3\n",
	}
	failures := []string{
		"./tax.go:4:2: undefined: rate\n",
		"./tax.go:4:2: undefined: total\n",
		"KeyError: 'north'\n",
		"make: *** No rule to make target 'schema.h', needed by 'all'.  Stop.\n",
		"CONFLICT (content): Merge conflict in tax.go\n",
	}

	random := rand.New(rand.NewPCG(1, 2))
	inJob := func(failure string) string {
		return before[random.IntN(len(before))] + failure + after[random.IntN(len(after))]
	}

	for range 500 {
		first := failures[random.IntN(len(failures))]
		second := failures[random.IntN(len(failures))]
		query := inJob(first)
		stored := inJob(second)
		if m := compare(query, stored); m.Same != (first == second) {
			t.Fatalf("%+v for:\n%s\nagainst:\n%s", m, query, stored)
		}
	}
}

func TestCauseBehindSharedLinesTellsFailuresApart(t *testing.T) {
	tests := []struct{ name, before, one, other, after string }{
		{"speaker's own name", "", "db: connection lost\ndb: giving up", "mail: connection lost\nmail: giving up", ""},
		{
			"complaint after a survived error", "Error: No such volume: scratch\ncreated the volume\n",
			"cp: cannot stat 'site.css'", "tar: archive is corrupt", "",
		},
		{
			"complaint above the summary", "rm: cannot remove 'logs'\nworkspace is ready\n",
			"make: flex: No such file or directory", "make: yacc: No such file or directory",
			"\nmake: *** [Makefile:3: all] Error 127",
		},
		{
			"wrapped exception", "java.lang.RuntimeException: the service could not be started\n\tat App.run(App.java:4)\n",
			"Caused by: java.io.IOException: volume is read-only", "Caused by: java.sql.SQLException: login expired", "",
		},
		{
			"test that logs first", "--- FAIL: TestSync (0.00s)\n    sync_test.go:5: seeding accounts\n",
			"    sync_test.go:9: quota reached", "    sync_test.go:9: clock went backwards", "",
		},
		{
			"import during collection", "____ ERROR collecting test_tax.py ____\nTraceback:\ntest_tax.py:1: in <module>\n",
			"E   ModuleNotFoundError: No module named 'rates'", "E   ModuleNotFoundError: No module named 'zones'", "",
		},
		{
			"refused push", "To origin.git\n",
			" ! [rejected]  main -> main (non-fast-forward)", " ! [remote rejected] main -> main (hook declined)",
			"\nerror: failed to push some refs to 'origin.git'",
		},
	}

	for _, test := range tests {
		stored := test.before + test.one + test.after
		if m := compare(test.before+test.other+test.after, stored); m.Same {
			t.Errorf("%s, another cause: %+v", test.name, m)
		}
		if m := compare(underMake(stored+"\n"), stored); !m.Same {
			t.Errorf("%s, the same cause: %+v", test.name, m)
		}
	}
}
